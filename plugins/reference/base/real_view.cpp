#include "base/real_view.hpp"

#include <cmath>

namespace tenon::reference {
namespace {

Reals::Parameters parameters_of(Tensor tensor) {
  const tenon_quantization* given = tensor ? tensor.type().quantization() : nullptr;
  if (!given) return {};
  return {
      given->count > 1 ? Spread(tensor.type().dims(), given->axis, given->block_size) : Spread(),
      {TENON_FLOAT32, given->scales},
      {TENON_INT32, given->zero_points}};
}

}  // namespace

Spread::Spread(DimsView dims, size_t axis, int64_t block_size)
    : extent_(dims[axis]),
      inner_(std::max<int64_t>(element_count(dims.subspan(axis + 1)), 1)),
      block_size_(std::min(block_size, extent_)) {}

int64_t Spread::index_of(int64_t offset) const {
  if (extent_ == 0) return 0;
  const int64_t line = offset / inner_;
  if (block_size_ == 0) return line % extent_;
  const int64_t blocks = (extent_ + block_size_ - 1) / block_size_;
  return (line / extent_ * blocks + line % extent_ / block_size_) * inner_ + offset % inner_;
}

Run Spread::first_stretch(Run run) const {
  if (extent_ == 0) return run;
  if (block_size_ > 0) {
    const int64_t along = run.start / inner_ % extent_;
    const int64_t left = std::min(block_size_ - along % block_size_, extent_ - along);
    return run.part(0, run.step == inner_ ? left : 1);
  }
  if (run.step % (inner_ * extent_) == 0) return run;
  return run.part(0, run.step > 0 ? (inner_ - run.start % inner_ + run.step - 1) / run.step : 1);
}

Reals::Reals(Tensor tensor) : Reals(tensor, parameters_of(tensor)) {}

Reals::Reals(Tensor tensor, const Parameters& parameters)
    : element_(tensor ? tensor.type().element() : TENON_UNDEFINED),
      elements_(tensor.data<void>()),
      read_(reader_of<double>(element_)),
      write_(writer_of<double>(element_)),
      parameters_(parameters) {}

// Replaces each item by `change(item, its parameter)`.
template <class Change>
void Reals::apply(const Numbers& parameters, Run run, double* items, const Change& change) const {
  for (int64_t done = 0; done < run.count;) {
    const Run stretch = parameters_.spread.first_stretch(run.part(done, run.count));
    const double parameter = parameters[parameters_.spread.index_of(stretch.start)];
    for (const int64_t end = done + stretch.count; done < end; ++done)
      items[done] = change(items[done], parameter);
  }
}

void Reals::read_steps(Run run, double* steps) const {
  read_(elements_, run, steps);
  if (parameters_.zero_points) apply(parameters_.zero_points, run, steps, std::minus());
}

void Reals::read(Run run, double* reals) const {
  read_steps(run, reals);
  if (is_quantized()) apply(parameters_.scales, run, reals, rescaled);
}

void Reals::write_steps(Run run, double* steps) const {
  apply(parameters_.zero_points, run, steps, [](double step, double zero_point) {
    return std::isnan(step) ? zero_point : std::nearbyint(step) + zero_point;
  });
  // Only the writers of whole bytes saturate.
  if (tenon_element_bits(element_) == 4) {
    const double lowest = element_ == TENON_INT4 ? -8 : 0;
    for (double& item : Span(steps, run.count)) item = std::clamp(item, lowest, lowest + 15);
  }
  write_(elements_, run, steps);
}

void Reals::write(Run run, double* reals) const {
  if (!is_quantized()) {
    write_(elements_, run, reals);
    return;
  }
  apply(parameters_.scales, run, reals, [](double real, double scale) {
    return static_cast<float>(real) / static_cast<float>(scale);
  });
  write_steps(run, reals);
}

void convert(const Reals& from, const Reals& to, int64_t count, int64_t from_start,
             int64_t to_start) {
  std::array<double, block_size> block;
  for (int64_t done = 0; done < count; done += block_size) {
    const int64_t length = std::min(block_size, count - done);
    from.read({from_start + done, length}, block.data());
    to.write({to_start + done, length}, block.data());
  }
}

}  // namespace tenon::reference
