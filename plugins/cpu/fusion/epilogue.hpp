#pragma once

#include <memory>

#include "base/binary_pass.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The residual Add and the activation fused after a GEMM, which normally applies them as it
/// stores. If dynamic dimensions turn out to make the Add broadcast, they run as a separate pass.
class Epilogue {
 public:
  static Result<Epilogue> create(const Request& request);

  /// The activation that the GEMM itself must apply.
  const Activation& activation() const { return activation_; }

  /// For a kernel that supports a fused ClipGradient. Pass the arguments that `run` gave it.
  Results results(const RunArgs& args, const float* residual, float* out) const {
    return {out, residual, args.input<float>(mask_), activation_.clamp()};
  }

  /// Calls `head(residual, out)` to run the GEMM. `residual` is null or has the layout of `out`.
  template <class Head>
  Status run(const RunArgs& args, const Head& head) const {
    const auto* residual = args.input<float>(residual_);
    if (separate_add_) {
      head(nullptr, args.scratch<float>(scratch_));
      separate_add_->run(machine_, args.scratch<float>(scratch_), residual, args.output<float>());
    } else {
      head(residual, args.output<float>());
    }
    return {};
  }

 private:
  explicit Epilogue(const Request& request);

  Machine machine_;
  size_t residual_;
  size_t mask_;
  Activation activation_;
  std::shared_ptr<const BinaryPass> separate_add_;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
