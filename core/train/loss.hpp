#pragma once

#include "train/gradients/differentiate.hpp"
#include "train/step_graph.hpp"

namespace tenon::core::train {

/// The loss for one model output, built in two steps. `prepare` reshapes the output before the
/// graph is made differentiable, so those nodes get gradients like any others. `add` then appends
/// the comparison with the target.
class LossTerm {
 public:
  /// Checks the target's type against the output, and replaces the output by the prediction that
  /// `add` takes. `class_axis` is set only for cross-entropy.
  [[nodiscard]] static Result<LossTerm> prepare(GraphBuilder& builder, GraphOutput& output,
                                                const TensorType& target,
                                                std::optional<int64_t> class_axis);

  struct Values {
    ValueId loss;
    ValueId correct;  ///< Unset for mean squared error.
    Seed seed;        ///< Its gradient is set only if `with_gradient`.
  };
  struct Operands {
    ValueId prediction;
    ValueId target;
    ValueId sample_weight;
  };
  /// A sample's loss is the mean over its predictions if `averages`, and otherwise their sum.
  [[nodiscard]] Result<Values> add(GraphBuilder& builder, const Operands& operands, bool averages,
                                   bool with_gradient) const;

  const TargetInfo& target_info() const { return target_info_; }

 private:
  Result<ValueId> as_rows(GraphBuilder& builder, ValueId value) const;

  Dims dims_;  ///< The output's original shape.
  std::optional<size_t> class_axis_;
  TargetInfo target_info_;
};

}  // namespace tenon::core::train
