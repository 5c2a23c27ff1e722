#pragma once

#include <map>

#include "passes/decoder.hpp"

namespace tenon::core {

/// The part of a decoder that computes its attention masks, which costs little to probe at further
/// lengths. It has the decoder's inputs. What each layer repeats is computed once, and the shape of
/// an activation is taken from `steps`, without the layers before it.
class MaskGraph {
 public:
  MaskGraph(const Graph& graph, std::span<const Decoder::Step> steps,
            std::span<const ValueId> masks);

  /// The copy of one of the masks. Masks that are computed alike have the same copy.
  ValueId mapped(ValueId mask) const { return copies_[mask]; }

  /// The graph, with the activations' shapes in a step. Those of the inputs are left open.
  Graph for_step(int64_t past, int64_t tokens) const;

 private:
  /// A dimension: a constant, or the number of past tokens, of new ones, or of both.
  struct Extent {
    int64_t constant = 0;
    bool has_past = false;
    bool has_tokens = false;

    int64_t at(int64_t past, int64_t tokens) const {
      return constant + (has_past ? past : 0) + (has_tokens ? tokens : 0);
    }
    bool operator==(const Extent&) const = default;
  };
  using Extents = std::vector<Extent>;

  /// The shape that a Shape node reads. Nullopt for other nodes, or if the steps leave it in doubt.
  static std::optional<Extents> shape_read_by(const Node& node,
                                              std::span<const Decoder::Step> steps);
  ValueId add_value(Value value);
  ValueId add_activation(tenon_element element, Extents shape);
  ValueId copy_of(const Graph& graph, ValueId old);
  void add_node(const Graph& graph, const Node& old, std::vector<ValueId> inputs);

  Graph graph_;
  IndexedVector<ValueId, ValueId> copies_;
  std::vector<std::pair<Extents, ValueId>> activations_;
  std::multimap<uint64_t, ValueId> constants_;           ///< By a hash of their first bytes.
  std::multimap<std::vector<ValueId>, NodeId> readers_;  ///< The nodes, by their inputs.
};

}  // namespace tenon::core
