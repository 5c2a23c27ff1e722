#pragma once

#include "train/gradients/differentiate.hpp"
#include "train/step_graph.hpp"

namespace tenon::core::train {

/// One output's loss. Its prediction is arranged before the graph is differentiated, so that the
/// gradient finds its own way back, and compared with its target afterwards.
class LossTerm {
 public:
  /// Refuses a target that does not fit the output. Replaces the output by what `add` takes.
  [[nodiscard]] static Result<LossTerm> prepare(GraphBuilder& builder, GraphOutput& output,
                                                const TensorType& target,
                                                std::optional<int64_t> class_axis);

  struct Values {
    ValueId loss;
    ValueId correct;  ///< False without classes.
    Seed seed;        ///< Its gradient is false unless it was asked for.
  };
  struct Operands {
    ValueId prediction;
    ValueId target;
    ValueId sample_weight;
  };
  /// If it `averages`, a sample's loss is the mean over its predictions, and otherwise their sum.
  [[nodiscard]] Result<Values> add(GraphBuilder& builder, const Operands& operands, bool averages,
                                   bool with_gradient) const;

  const TargetInfo& target_info() const { return target_info_; }

 private:
  Result<ValueId> as_rows(GraphBuilder& builder, ValueId value) const;

  Dims dims_;  ///< The output's own.
  std::optional<size_t> class_axis_;
  TargetInfo target_info_;
};

}  // namespace tenon::core::train
