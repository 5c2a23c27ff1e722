#include "workload/stream.hpp"

#include <algorithm>

namespace tenon::cli {

TensorView step_of(const TensorView& steps, size_t step) {
  const size_t size = steps.bytes.size() / static_cast<size_t>(steps.dims[0]);
  return {steps.format, steps.dims.subspan(1), steps.bytes.substr(step * size, size)};
}

Status check_whole_bytes(const TensorView& step) {
  if (step.count() * step.format->bits() % 8 == 0) return {};
  return unsupported("steps of ", step.type_text(), " do not fill whole bytes");
}

Status Stack::push(const TensorView& tensor) {
  if (!format_) {
    TENON_TRY(check_whole_bytes(tensor));
    format_ = tensor.format;
    dims_.push_back(0);
    for (const int64_t dim : tensor.dims) dims_.push_back(dim);
  } else if (const TensorView first = step_of(view(), 0);
             tensor.format != format_ || !std::ranges::equal(tensor.dims, first.dims)) {
    return invalid("it is ", tensor.type_text(), " in step ", dims_[0], " but ", first.type_text(),
                   " before, so its steps cannot be stacked");
  }
  ++dims_[0];
  bytes_.insert(bytes_.end(), tensor.bytes.begin(), tensor.bytes.end());
  return {};
}

}  // namespace tenon::cli
