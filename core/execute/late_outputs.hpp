#pragma once

#include "plan/plan.hpp"

namespace tenon::core {

/// Allocates a graph output, given by its index, once the kernel has reported its shape.
using OutputSizer = std::function<Result<std::byte*>(size_t output, const TensorType& type)>;

/// Implements tenon_run_args.size_output for one run of a kernel with data-dependent output shapes.
class LateOutputs : NonCopyable {
 public:
  LateOutputs(Plan& plan, const Launch& launch, const OutputSizer& size);

  const tenon_run_args& args() const { return args_; }
  [[nodiscard]] Result<> check_all_sized() const;

 private:
  Result<> size_output(const tenon_size_args& args);
  const TensorType& planned_type(SlotId slot) const;

  Plan* plan_;
  const KernelStep* step_;
  const OutputSizer* size_;
  tenon_run_args args_;
};

}  // namespace tenon::core
