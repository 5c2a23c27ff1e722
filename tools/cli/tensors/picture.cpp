#include "tensors/picture.hpp"

#include <algorithm>
#include <cmath>

// Show the static analyser only stb's declarations, so that it does not report on stb's code.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#endif
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
// Damaged files and extreme scales trip stb's assertions, but stb handles both without them.
#define STBI_ASSERT(condition) static_cast<void>(sizeof(condition))
#define STBIR_ASSERT(condition) static_cast<void>(sizeof(condition))
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

namespace tenon::cli {
namespace {

/// A reader for stb that detects a truncated file, which stb itself would pad with zeros.
struct StbSource {
  std::string_view rest;
  bool overrun = false;

  static int read(void* self, char* into, int size) {
    auto& source = *static_cast<StbSource*>(self);
    const size_t count = source.rest.copy(into, static_cast<size_t>(size));
    source.rest.remove_prefix(count);
    source.overrun = source.overrun || (count == 0 && size > 0);
    return static_cast<int>(count);
  }
  static void skip(void* self, int size) {
    std::string_view& rest = static_cast<StbSource*>(self)->rest;
    rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(size)));
  }
  static int at_end(void* self) { return static_cast<StbSource*>(self)->rest.empty() ? 1 : 0; }
};

constexpr stbi_io_callbacks stb_callbacks{StbSource::read, StbSource::skip, StbSource::at_end};

Error undecodable(const StbSource& source) {
  if (source.overrun) return invalid("the picture is cut short");
  const char* reason = stbi_failure_reason();
  return invalid("the picture is damaged, cut short or of an unsupported kind",
                 reason ? concat(" (", reason, ")") : "");
}

/// Resamples with zero padding outside the picture.
Result<Picture> resample_on_black(const Picture& from, Size scaled, Size kept, Filter filter) {
  const auto scale = [](int to, int of) { return static_cast<float>(to) / static_cast<float>(of); };
  const auto margin = [](int of, int inner) {
    return std::nearbyint(static_cast<float>(of - inner) / 2);
  };
  const stbir_filter kernel =
      filter == Filter::bicubic ? STBIR_FILTER_CATMULLROM : STBIR_FILTER_TRIANGLE;
  Picture to{kept, from.channels,
             std::vector<float>(kept.area() * static_cast<size_t>(from.channels))};
  const int done = stbir_resize_subpixel(
      from.samples.data(), from.size.width, from.size.height, 0, to.samples.data(), kept.width,
      kept.height, 0, STBIR_TYPE_FLOAT, from.channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_ZERO,
      STBIR_EDGE_ZERO, kernel, kernel, STBIR_COLORSPACE_LINEAR, nullptr,
      scale(scaled.width, from.size.width), scale(scaled.height, from.size.height),
      margin(scaled.width, kept.width), margin(scaled.height, kept.height));
  if (done == 0) return fail(TENON_OUT_OF_MEMORY, "out of memory while resizing the picture");
  return to;
}

}  // namespace

bool is_picture(std::string_view file) {
  using namespace std::string_view_literals;
  // "BM" alone is too weak a signature, so also require the reserved bytes to be zero.
  const bool is_bmp =
      file.size() > 26 && file.starts_with("BM") && file.substr(6, 4) == "\0\0\0\0"sv;
  return file.starts_with("\x89PNG\r\n\x1A\n") || file.starts_with("\xFF\xD8\xFF") || is_bmp;
}

Result<Picture> decode_picture(std::string_view file, int channels) {
  Size size;
  StbSource header{file};
  if (stbi_info_from_callbacks(&stb_callbacks, &header, &size.width, &size.height, nullptr) != 0 &&
      std::abs(int64_t{size.width} * size.height) > max_pixels)
    return unsupported("the picture is too large: ", size.width, 'x', size.height, " pixels");

  const int decoded_channels = std::max(channels, 3);
  StbSource source{file};
  const std::unique_ptr<stbi_us, void (*)(void*)> decoded(
      stbi_load_16_from_callbacks(&stb_callbacks, &source, &size.width, &size.height, nullptr,
                                  decoded_channels),
      stbi_image_free);
  if (!decoded || source.overrun) return undecodable(source);
  if (size.area() == 0) return invalid("the picture has no pixels");

  constexpr double levels_per_step = 65535.0 / 255;
  Picture picture{size, channels, std::vector<float>(size.area() * static_cast<size_t>(channels))};
  for (size_t index = 0; index < picture.samples.size(); ++index) {
    const stbi_us* at = decoded.get() + (channels == 1 ? 3 * index : index);
    // Luma by ITU-R BT.601, in thousandths so that a grey pixel keeps its value exactly.
    const double level = channels == 1 ? (299 * at[0] + 587 * at[1] + 114 * at[2]) / 1000.0 : *at;
    picture.samples[index] = static_cast<float>(level / levels_per_step);
  }
  return picture;
}

Result<Picture> resample(const Picture& picture, Size scaled, Size kept, Filter filter) {
  // Near an edge, some taps fall on the padding. Dividing by a resampled all-ones picture fixes it.
  const Picture ones{picture.size, 1, std::vector<float>(picture.size.area(), 1)};
  TENON_TRY_ASSIGN(const Picture weights, resample_on_black(ones, scaled, kept, filter));
  TENON_TRY_ASSIGN(Picture result, resample_on_black(picture, scaled, kept, filter));
  for (size_t index = 0; index < result.samples.size(); ++index) {
    const float weight = weights.samples[index / static_cast<size_t>(result.channels)];
    if (!(weight > 0)) return unsupported("the picture's proportions are too extreme to resize it");
    result.samples[index] = std::clamp(result.samples[index] / weight, 0.0F, 255.0F);
  }
  return result;
}

}  // namespace tenon::cli
