#include "base/real_view.hpp"

#include <cmath>

namespace tenon::reference {
namespace {

RealView::Parameters parameters_of(Tensor tensor) {
  const tenon_quantization* given = tensor ? tensor.type().quantization() : nullptr;
  if (!given) return {};
  return {given->count > 1 ? Granularity(tensor.type().dims(), given->axis, given->block_size)
                           : Granularity(),
          {TENON_FLOAT32, given->scales},
          {TENON_INT32, given->zero_points}};
}

}  // namespace

Granularity::Granularity(DimsView dims, size_t axis, int64_t block_size)
    : extent_(dims[axis]),
      inner_(std::max<int64_t>(element_count(dims.subspan(axis + 1)), 1)),
      block_size_(std::min(block_size, extent_)) {}

int64_t Granularity::index_of(int64_t offset) const {
  if (extent_ == 0) return 0;
  const int64_t line = offset / inner_;
  if (block_size_ == 0) return line % extent_;
  const int64_t blocks = (extent_ + block_size_ - 1) / block_size_;
  return (line / extent_ * blocks + line % extent_ / block_size_) * inner_ + offset % inner_;
}

Range Granularity::uniform_prefix(Range range) const {
  if (extent_ == 0) return range;
  if (block_size_ > 0) {
    const int64_t along = range.start / inner_ % extent_;
    const int64_t left = std::min(block_size_ - along % block_size_, extent_ - along);
    return range.part(0, range.step == inner_ ? left : 1);
  }
  if (range.step % (inner_ * extent_) == 0) return range;
  return range.part(
      0, range.step > 0 ? (inner_ - range.start % inner_ + range.step - 1) / range.step : 1);
}

RealView::RealView(Tensor tensor) : RealView(tensor, parameters_of(tensor)) {}

RealView::RealView(Tensor tensor, const Parameters& parameters)
    : element_(tensor ? tensor.type().element() : TENON_UNDEFINED),
      elements_(tensor.data<void>()),
      read_(reader_of<double>(element_)),
      write_(writer_of<double>(element_)),
      parameters_(parameters) {}

// Replaces each item with `change(item, the item's entry in parameters)`.
template <class Change>
void RealView::apply(const NumberArray& parameters, Range range, double* items,
                     const Change& change) const {
  for (int64_t done = 0; done < range.count;) {
    const Range prefix = parameters_.granularity.uniform_prefix(range.part(done, range.count));
    const double parameter = parameters[parameters_.granularity.index_of(prefix.start)];
    for (const int64_t end = done + prefix.count; done < end; ++done)
      items[done] = change(items[done], parameter);
  }
}

void RealView::read_unscaled(Range range, double* unscaled) const {
  read_(elements_, range, unscaled);
  if (parameters_.zero_points) apply(parameters_.zero_points, range, unscaled, std::minus());
}

void RealView::read(Range range, double* reals) const {
  read_unscaled(range, reals);
  if (is_quantized()) apply(parameters_.scales, range, reals, rescaled);
}

void RealView::write_unscaled(Range range, double* unscaled) const {
  apply(parameters_.zero_points, range, unscaled, [](double value, double zero_point) {
    return std::isnan(value) ? zero_point : std::nearbyint(value) + zero_point;
  });
  // The 4-bit writers wrap around instead of saturating, so clamp here.
  if (tenon_element_bits(element_) == 4) {
    const double lowest = element_ == TENON_INT4 ? -8 : 0;
    for (double& item : Span(unscaled, range.count)) item = std::clamp(item, lowest, lowest + 15);
  }
  write_(elements_, range, unscaled);
}

void RealView::write(Range range, double* reals) const {
  if (!is_quantized()) {
    write_(elements_, range, reals);
    return;
  }
  apply(parameters_.scales, range, reals, [](double real, double scale) {
    return static_cast<float>(real) / static_cast<float>(scale);
  });
  write_unscaled(range, reals);
}

void convert(const RealView& from, const RealView& to, int64_t count, int64_t from_start,
             int64_t to_start) {
  std::array<double, block_size> block;
  for (int64_t done = 0; done < count; done += block_size) {
    const int64_t length = std::min(block_size, count - done);
    from.read({from_start + done, length}, block.data());
    to.write({to_start + done, length}, block.data());
  }
}

}  // namespace tenon::reference
