#pragma once

#include "plan/plan.hpp"

namespace tenon::core {

/// Gives memory to an output of the graph, by position, once its kernel has said how much.
using OutputSizer = std::function<Result<std::byte*>(size_t output, const TensorType& type)>;

/// Serves `size_output` during one run of a kernel that sizes its outputs.
class LateOutputs : NonCopyable {
 public:
  LateOutputs(Plan& plan, const Launch& launch, const OutputSizer& size);

  const tenon_run_args& args() const { return args_; }
  /// Fails if the kernel left an output open.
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
