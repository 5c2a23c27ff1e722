#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core {

/// A graph with sample input shapes. It shows what the graph's shape computations and masks do,
/// however an exporter wrote them. Values and nodes have the same ids as in the original.
class Probe {
 public:
  /// Infers every shape of `graph`, whose inputs have the sample shapes, and may have contents.
  [[nodiscard]] static Result<Probe> create(Graph graph, const Evaluator& evaluate);

  const Graph& graph() const { return graph_; }
  const Dims& dims(ValueId value) const { return graph_.values[value].type.dims; }

  /// Evaluates the value. Nullopt if that fails, or needs the contents of an input that has none.
  std::optional<std::vector<float>> numbers(ValueId value);
  /// The same for a value with one element.
  std::optional<float> number(ValueId value);

 private:
  Probe(Graph graph, const Evaluator& evaluate) : graph_(std::move(graph)), evaluate_(&evaluate) {}
  Result<> compute(ValueId value);

  Graph graph_;
  const Evaluator* evaluate_;
};

}  // namespace tenon::core
