#include "data/array_column.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "tensors/conversion.hpp"

namespace tenon::cli {
namespace {

class ArrayColumn : public Column {
 public:
  ArrayColumn(const std::string& source, Array array, const ElementFormat& format, Dims sample_dims)
      : Column({source, array.size(), &format, std::move(sample_dims)}), array_(std::move(array)) {}

  Status read(Samples samples, char* into) override {
    const ElementFormat& format = *info().format;
    if (&array_.format() == &format) return array_.read(samples, into).context(info().source);
    TENON_TRY_ASSIGN(const std::string_view bytes, read_stored(samples));
    const std::array dims{static_cast<int64_t>(samples.size() * sample_items())};
    const TensorView stored{&array_.format(), dims, bytes};
    if (const std::optional<size_t> index = convert_into(stored, format, into))
      return invalid(info().source, ": sample ", samples[*index / sample_items()],
                     " has the value ", number_text(stored.at(*index), array_.format()), ", which ",
                     format.name(), " cannot hold");
    return {};
  }

  Result<uint32_t> fingerprint(uint32_t crc) const override {
    return array_.fingerprint(crc).context(info().source);
  }

 protected:
  /// The result is valid until the next call.
  Result<std::string_view> read_stored(Samples samples) {
    stored_.resize(samples.size() * array_.sample_bytes());
    TENON_TRY(array_.read(samples, stored_.data()).context(info().source));
    return std::string_view(stored_);
  }

 private:
  Array array_;
  std::string stored_;
};

/// Where the channels of a sample are, in the file and in the input.
struct Channels {
  size_t count = 1;
  Layout stored = Layout::nchw;
  Layout wanted = Layout::nchw;
};

class PixelColumn : public ArrayColumn {
 public:
  PixelColumn(const std::string& source, Array array, const ElementFormat& format, Dims sample_dims,
              Channels channels, const ImageSettings& image)
      : ArrayColumn(source, std::move(array), format, std::move(sample_dims)),
        channels_(channels),
        values_(channels.count * levels * format.bits() / 8) {
    const auto of = [](const std::vector<double>& values, size_t channel) {
      return values[channel % values.size()];
    };
    for (size_t channel = 0; channel < channels.count; ++channel)
      for (size_t level = 0; level < levels; ++level)
        format.store(values_.data(), channel * levels + level,
                     (static_cast<double>(level) * image.scale.value_or(1.0 / 255) -
                      of(image.mean, channel)) /
                         of(image.deviation, channel));
  }

  Status read(Samples samples, char* into) override {
    TENON_TRY_ASSIGN(const std::string_view pixels, read_stored(samples));
    const size_t bits = info().format->bits();
    const auto scale = bits == 16   ? &PixelColumn::look_up<2>
                       : bits == 32 ? &PixelColumn::look_up<4>
                                    : &PixelColumn::look_up<8>;
    for (size_t index = 0; index < samples.size(); ++index)
      (this->*scale)(&pixels[index * sample_items()], into + index * sample_bytes());
    return {};
  }

 private:
  static constexpr size_t levels = 256;

  template <size_t Width>
  void look_up(const char* pixels, char* into) const {
    const size_t area = sample_items() / channels_.count;
    for (size_t channel = 0; channel < channels_.count; ++channel) {
      const auto walk = [&](Layout layout) {
        return layout == Layout::nchw ? std::pair(channel * area, size_t{1})
                                      : std::pair(channel, channels_.count);
      };
      const auto [from, from_step] = walk(channels_.stored);
      const auto [to, to_step] = walk(channels_.wanted);
      const char* values = &values_[channel * levels * Width];
      for (size_t pixel = 0; pixel < area; ++pixel) {
        const auto level = static_cast<uint8_t>(pixels[from + pixel * from_step]);
        std::memcpy(into + (to + pixel * to_step) * Width, values + level * Width, Width);
      }
    }
  }

  Channels channels_;
  std::vector<char> values_;  ///< Lookup table of normalised values, 256 for each channel.
};

bool admits(DimsView wanted, DimsView given) {
  return ExpectedType{.dims = wanted.to_vector()}.admits(given);
}

/// The channel axis matters only for a per-channel mean or deviation, or an HWC to CHW transpose.
Result<Channels> channels_of(DimsView sample, bool is_transposed, const ImageSettings& image) {
  const size_t count = is_transposed ? static_cast<size_t>(sample[0])
                                     : std::max(image.mean.size(), image.deviation.size());
  if (count == 1) return Channels{};
  const auto has_them = [&](Layout layout) {
    return !sample.empty() && image.layout.value_or(layout) == layout &&
           std::cmp_equal(layout == Layout::nchw ? sample.front() : sample.back(), count);
  };
  const auto fits = [count](const std::vector<double>& values) {
    return values.size() == 1 || values.size() == count;
  };
  if (!fits(image.mean) || !fits(image.deviation) ||
      (!has_them(Layout::nchw) && !has_them(Layout::nhwc)))
    return invalid("image.mean and image.std need one value, or one for each channel of ", sample);
  const Layout layout = has_them(Layout::nchw) ? Layout::nchw : Layout::nhwc;
  return Channels{count, is_transposed ? Layout::nhwc : layout, layout};
}

}  // namespace

Dims without_ones(DimsView dims) {
  Dims rest = dims.to_vector();
  std::erase(rest, 1);
  return rest;
}

std::optional<Dims> fit_sample(DimsView sample, DimsView wanted) {
  if (admits(wanted, sample)) return sample.to_vector();
  const Dims needed = without_ones(wanted);
  const bool is_flat = needed.size() == 1 && needed[0] != TENON_OPEN_DIM;
  const Dims given = is_flat ? Dims{element_count(sample)} : without_ones(sample);
  if (!admits(needed, given)) return std::nullopt;
  Dims dims = wanted.to_vector();
  auto next = given.begin();
  for (int64_t& dim : dims)
    if (dim != 1) dim = *next++;
  return dims;
}

ColumnPointer converted_column(const std::string& source, Array array, const ElementFormat& format,
                               Dims sample_dims) {
  return std::make_unique<ArrayColumn>(source, std::move(array), format, std::move(sample_dims));
}

Result<ColumnPointer> input_column(const std::string& source, Array array,
                                   const ExpectedType& wanted, const ImageSettings& image,
                                   Strings& notes) {
  const ElementFormat& from = array.format();
  const ElementFormat& to = *wanted.format;
  if ((from.kind == Kind::real && to.kind != Kind::real) || to.bits() < 8)
    return invalid("it holds ", from.name(), " values, but the input takes ", to.name());
  const bool is_pixels = from.element == TENON_UINT8 && to.kind == Kind::real;
  const DimsView sample = array.sample_dims();
  if (wanted.dims && wanted.dims->empty()) return unsupported("the input has no axis for samples");
  const DimsView wanted_sample = wanted.dims ? DimsView(*wanted.dims).subspan(1) : sample;

  std::optional<Dims> dims = fit_sample(sample, wanted_sample);
  const bool is_transposed = !dims && is_pixels && sample.size() == 3 && sample[2] <= 4;
  if (is_transposed) dims = fit_sample(Dims{sample[2], sample[0], sample[1]}, wanted_sample);
  if (!dims)
    return invalid("it is ", array.type_text(), ", so a sample is ", sample,
                   ", but the input takes ", wanted.text);

  if (is_pixels) {
    TENON_TRY_ASSIGN(const Channels channels, channels_of(*dims, is_transposed, image));
    if (!image.scale)
      notes.push_back(concat("the bytes of ", source,
                             " are taken for pixels, and divided by 255 (image.scale sets that)"));
    return std::make_unique<PixelColumn>(source, std::move(array), to, *dims, channels, image);
  }
  if (&from != &to)
    notes.push_back(concat(source,
                           to.bits() < from.bits() ? " is narrowed from " : " is converted from ",
                           from.name(), " to ", to.name()));
  return converted_column(source, std::move(array), to, *dims);
}

}  // namespace tenon::cli
