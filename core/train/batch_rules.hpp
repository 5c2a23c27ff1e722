// How each operator works on several runs' data at once.
//
// A batched value holds the runs' tensors one after another. It is shown either joined, with a
// longer first axis, or stacked, with a new one. An operator that treats the slices along its first
// axis alike takes joined values and stays as it is, so fusion and layout see the model's own
// graph. Any other takes stacked ones, with its axes moved up by one.
#pragma once

#include "ops/inference_context.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core::train {

Dims merged_dims(Dims dims, int64_t copies);

/// Reads a node of the old graph, and changes its counterpart in the new one.
class Batching : public NodeReader {
 public:
  /// `is_batched` is for the old values. Their new ones are joined.
  Batching(const Graph& old, const Node& node, Rewriter& rewriter,
           const IndexedVector<ValueId, bool>& is_batched, int64_t copies);

  int64_t copies() const { return copies_; }
  const Dims& output_dims() const { return old_->values[node().outputs[0]].type.dims; }
  bool is_batched(size_t input) const {
    return has_input(input) && (*is_batched_)[node().inputs[input]];
  }
  /// Whether no other input is batched.
  bool is_only_batched(size_t input) const;
  template <class T>
  const T& settled(std::string_view name) const {
    return std::get<T>(*find_attribute(node().settled, name));
  }

  /// Stacks an input, adding axes of 1 until each run's part has `rank`.
  void stack(size_t input, size_t rank = 0);
  /// Gives every run a copy of an input that is not batched.
  void repeat(size_t input);
  void set_list(size_t input, const Dims& items);
  Node& changed() { return changed_; }

  /// Adds the changed node, and joins its outputs.
  [[nodiscard]] Result<> finish() &&;

 private:
  ValueId shaped(std::string_view op, ValueId value, const Dims& dims);

  const Graph* old_;
  Rewriter* rewriter_;
  const IndexedVector<ValueId, bool>* is_batched_;
  int64_t copies_;
  Node changed_;
  std::optional<Error> error_;
};

/// False if it cannot batch this node.
using BatchRule = bool (*)(Batching& node);
/// Null for an operator without one.
BatchRule find_batch_rule(const Operator& op);

}  // namespace tenon::core::train
