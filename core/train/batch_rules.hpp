// Per-operator batching rules, as in JAX's vmap: each makes a node process several copies at once.
//
// A batched value holds the copies' tensors one after another, in one of two shapes: merged,
// [copies * d0, d1, ...], or stacked, [copies, d0, d1, ...]. An operator that treats the slices
// along its first axis independently takes merged values and is left unchanged, so fusion and
// layout passes see the model's own graph. Other operators take stacked values, with their axis
// attributes shifted by one.
#pragma once

#include "ops/inference_context.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core::train {

Dims merged_dims(Dims dims, int64_t copies);

/// What a batching rule works on: it reads a node of the old graph and edits its copy in the new.
class Batching : public NodeReader {
 public:
  /// `is_batched` is indexed by the old graph's values. Their new counterparts are merged.
  Batching(const Graph& old, const Node& node, Rewriter& rewriter,
           const IndexedVector<ValueId, bool>& is_batched, int64_t copies);

  int64_t copies() const { return copies_; }
  const Dims& output_dims() const { return old_->values[node().outputs[0]].type.dims; }
  bool is_batched(size_t input) const {
    return has_input(input) && (*is_batched_)[node().inputs[input]];
  }
  /// Whether this input, and no other, is batched.
  bool is_only_batched(size_t input) const;
  template <class T>
  const T& canonical(std::string_view name) const {
    return *node().canonical<T>(name);
  }

  /// Reshapes an input to stacked form, padding each copy's shape with leading 1s up to `rank`.
  void stack(size_t input, size_t rank = 0);
  /// Batches an unbatched input by repeating it for each copy.
  void repeat(size_t input);
  void set_list(size_t input, const Dims& items);
  Node& changed() { return changed_; }

  /// Adds the edited node to the new graph, and reshapes its outputs to merged form.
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

/// Returns false if it cannot batch this node.
using BatchRule = bool (*)(Batching& node);
/// Returns null if the operator has no rule.
BatchRule find_batch_rule(const Operator& op);

}  // namespace tenon::core::train
