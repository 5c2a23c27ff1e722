// The graph of one run: some of the forward pass, the loss, the backward pass and the update.
#pragma once

#include "train/trainable_model.hpp"

namespace tenon::core::train {

enum class Work {
  evaluate,
  step,        ///< All of it, with the gradients in the arena.
  accumulate,  ///< Adds the gradients to the accumulators.
  update,      ///< Applies the accumulators.
};

/// What an input or output is bound to.
struct Role {
  enum Kind {
    data,  ///< A batch's inputs and then its targets.
    parameter,
    state,  ///< The optimiser's tensors, those of each parameter together.
    accumulator,
    scalar,  ///< Its index is a Scalar.
  };
  Kind kind = data;
  size_t index = 0;

  auto operator<=>(const Role&) const = default;
};

namespace scalar {
enum Scalar : size_t {
  sample_weight,  ///< What a sample's loss counts for.
  learning_rate,
  step_number,  ///< From 1.
  loss,
  scale,    ///< Of the gradients. NaN if they were not applied.
  correct,  ///< An int64. All the others are float32.
};
}  // namespace scalar

/// What a target's shape has been found to mean.
struct TargetInfo {
  int64_t classes = 0;                 ///< 0 unless it holds class indices.
  int64_t predictions_per_sample = 0;  ///< For each sample. 0 unless the loss is cross-entropy.
};

struct StepGraph {
  /// `data` has the fixed types of a batch's inputs and targets. It is empty for Work::update.
  [[nodiscard]] static Result<StepGraph> create(const TrainableModel& model,
                                                const TrainerOptions& options, Work work,
                                                std::span<const TensorType> data,
                                                const Evaluator& evaluate);

  Graph graph;
  /// An output with an input's role is that input's next value.
  std::vector<Role> inputs;
  std::vector<Role> outputs;
  std::vector<TargetInfo> targets;
};

}  // namespace tenon::core::train
