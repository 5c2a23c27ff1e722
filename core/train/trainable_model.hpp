// A model with its parameters taken out, before any pass has touched them.
#pragma once

#include "passes/constant_folding.hpp"
#include "train/options.hpp"

namespace tenon::core::train {

struct Parameter {
  std::string name;
  TensorType type;
  AlignedBytes items;
};

struct TrainableModel {
  [[nodiscard]] static Result<TrainableModel> create(const Graph& model,
                                                     const TrainerOptions& options,
                                                     const Evaluator& evaluate);

  size_t input_count() const { return graph.inputs.size() - parameters.size(); }

  /// Its inputs are those of a batch and then the parameters. Its outputs are those that have
  /// targets; for cross-entropy, without their Softmax.
  Graph graph;
  std::vector<Parameter> parameters;
  /// For each output, which axis counts the classes if several might. Negative, from the end.
  std::vector<int64_t> class_axes;
  /// The values of the model that a new number of classes has changed, besides parameters.
  std::vector<Value> reshaped;
};

}  // namespace tenon::core::train
