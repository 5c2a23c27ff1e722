#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// A pass reads the old graph in order and builds a new one, so what it returns has been checked
/// node by node. Inputs are copied at once; constants only when something reads them.
class Rewriter {
 public:
  /// `input_types`, if given, replace those of the inputs.
  explicit Rewriter(const Graph& old, std::span<const TensorType> input_types = {});

  GraphBuilder& builder() { return builder_; }

  /// The new value that stands for an old one.
  ValueId mapped(ValueId old);
  void replace(ValueId old, ValueId replacement) { map_[old] = replacement; }

  /// An old node that reads new values.
  Node with_mapped_inputs(Node node);
  /// Adds a node that reads new values, declaring its outputs like the old values that it lists.
  [[nodiscard]] Result<std::vector<ValueId>> emit(Node node);
  /// Copies an old node.
  [[nodiscard]] Result<> keep(const Node& node);

  [[nodiscard]] Result<Graph> finish() &&;

 private:
  const Graph* old_;
  GraphBuilder builder_;
  IndexedVector<ValueId, ValueId> map_;
};

}  // namespace tenon::core
