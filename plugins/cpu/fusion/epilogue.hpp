#pragma once

#include <memory>

#include "base/binary_pass.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// A pattern's residual and activation. The head's kernel applies them as it stores its results,
/// unless open dimensions hid that the Add broadcasts: then they are a pass of their own.
class Epilogue {
 public:
  static Result<Epilogue> create(const Request& request);

  /// The activation that the head's kernel applies.
  const Activation& activation() const { return activation_; }

  /// For a head that takes a mask, given what `run` passes to it.
  Results results(const RunArgs& args, const float* residual, float* out) const {
    return {out, residual, args.input<float>(mask_), activation_.clamp()};
  }

  /// Calls `head(residual, out)`, where `residual` is laid out as `out`, or null.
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
