#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// The base of most passes: a pass visits the old graph in order and builds a new one, so every
/// node that it changes is validated again. Inputs are copied up front, and constants on first use.
class Rewriter {
 public:
  /// `input_types`, if given, replace those of the inputs, and then every node is inferred again.
  explicit Rewriter(const Graph& old, std::span<const TensorType> input_types = {});

  GraphBuilder& builder() { return builder_; }

  /// The new value that replaces an old one.
  ValueId mapped(ValueId old);
  void replace(ValueId old, ValueId replacement) { map_[old] = replacement; }

  /// Returns the node with its inputs changed from old values to new ones.
  Node with_mapped_inputs(Node node);
  /// Adds a node whose inputs are new values. Its outputs are old values, whose names and declared
  /// types the new outputs take. Does not call replace().
  [[nodiscard]] Result<std::vector<ValueId>> emit(Node node) {
    return builder_.add_copy(std::move(node), *old_);
  }
  /// Copies an old node unchanged, and maps its outputs.
  [[nodiscard]] Result<> keep(const Node& node);

  [[nodiscard]] Result<Graph> finish() &&;

 private:
  bool is_unaffected(const Node& node);

  const Graph* old_;
  bool infers_all_;
  GraphBuilder builder_;
  IndexedVector<ValueId, ValueId> map_;
};

}  // namespace tenon::core
