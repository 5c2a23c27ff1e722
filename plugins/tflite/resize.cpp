// Bilinear and nearest-neighbour resizing.
#include <algorithm>
#include <cmath>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

struct Mapping {
  bool aligns_corners, has_half_pixels;
};

template <class Options>
Mapping mapping_of(const Operation& op) {
  return {op.options<Options>().aligns_corners(), op.options<Options>().has_half_pixels()};
}

Translation resize(Operation& op, Mapping mapping, const char* mode) {
  const auto [aligns, shifts] = mapping;
  if (aligns && shifts) return unsupported("it both aligns corners and uses half-pixel centres");
  const char* uncentered = aligns ? "align_corners" : "asymmetric";
  return NewNode{"Resize",
                 {op.input(0), {}, {}, op.index_list(1)},
                 {{"axes", Dims{1, 2}},
                  {"mode", mode},
                  {"coordinate_transformation_mode", shifts ? "half_pixel" : uncentered},
                  {"nearest_mode", aligns || shifts ? "round_prefer_ceil" : "floor"}}};
}

Translation bilinear(Operation& op) {
  return resize(op, mapping_of<format::ResizeBilinear>(op), "linear");
}

// The pixels that TFLite picks along one axis.
struct Picks {
  Dims pixels;
  bool is_exact = true;  // Whether Resize picks the same.
};

// TFLite multiplies by a rounded ratio, so on a border between pixels it may fall on either side.
Picks nearest_pixels(int64_t from, int64_t to, Mapping mapping) {
  constexpr int64_t max_listed = 1 << 16;
  Picks picks;
  if (std::min(from, to) < 1 || std::max(from, to) > max_listed) return picks;
  const int64_t inset = mapping.aligns_corners && to > 1 ? 1 : 0;
  const float ratio = static_cast<float>(from - inset) / static_cast<float>(to - inset);
  const int64_t shift = mapping.has_half_pixels ? 1 : 0;  // In half pixels.
  for (int64_t x = 0; x < to; ++x) {
    const float place = static_cast<float>(2 * x + shift) / 2 * ratio;
    const auto pixel = static_cast<int64_t>(mapping.aligns_corners ? std::round(place) : place);
    const int64_t exact =
        ((2 * x + shift) * (from - inset) + inset * (to - inset)) / (2 * (to - inset));
    picks.pixels.push_back(std::min(pixel, from - 1));
    picks.is_exact = picks.is_exact && pixel == exact;
  }
  return picks;
}

Translation nearest(Operation& op) {
  const Mapping mapping = mapping_of<format::ResizeNearest>(op);
  const Dims size = op.known(op.input(1)).value_or(Dims());
  if (size.size() != 2) return resize(op, mapping, "nearest");
  const Picks rows = nearest_pixels(op.extent(op.input(0), 1), size[0], mapping);
  const Picks columns = nearest_pixels(op.extent(op.input(0), 2), size[1], mapping);
  if ((rows.is_exact && columns.is_exact) || rows.pixels.empty() || columns.pixels.empty())
    return resize(op, mapping, "nearest");
  const ValueId tall =
      op.add({"Gather", {op.input(0), op.list(rows.pixels)}, {{"axis", int64_t{1}}}});
  return NewNode{"Gather", {tall, op.list(columns.pixels)}, {{"axis", int64_t{2}}}};
}

}  // namespace

Rules resize_rules() {
  return {{Builtin::RESIZE_BILINEAR, bilinear}, {Builtin::RESIZE_NEAREST_NEIGHBOR, nearest}};
}

}  // namespace tenon::tflite
