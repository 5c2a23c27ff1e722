#include <algorithm>

#include "ops/translators.hpp"
#include "ops/weights.hpp"

namespace tenon::tflite {
namespace {

// A permutation of `rank` axes that moves axes [middle, end) forward to position `first`.
Dims rotated(int64_t rank, int64_t first, int64_t middle, int64_t end) {
  Dims axes = axes_from(0, rank);
  std::rotate(axes.begin() + first, axes.begin() + middle, axes.begin() + end);
  return axes;
}

// GatherND has batch_dims, but gathers only along the next axis, so `axis` is transposed there.
Translation gather_in_batches(OpContext& op, const format::Gather& options) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t index_rank, op.rank(op.input(1)));
  TENON_TRY_ASSIGN(const int64_t axis, resolve_axis(options.axis(), rank));
  const int64_t batches = options.batch_dims() + (options.batch_dims() < 0 ? index_rank : 0);
  if (batches < 0 || batches > std::min(axis, index_rank))
    return invalid("it cannot have ", options.batch_dims(), " batch axes");
  NewNode gathered{"GatherND",
                   {op.input(0), op.add(op.unsqueeze(op.indices(1), {-1}))},
                   {{"batch_dims", batches}}};
  if (axis == batches) return gathered;
  gathered.inputs[0] =
      op.add_like_input(transpose(op.input(0), rotated(rank, batches, axis, axis + 1)));
  return transpose(op.add_like_input(gathered), rotated(rank - 1 + index_rank - batches, batches,
                                                        index_rank, index_rank + axis - batches));
}

Translation gather_along_axis(OpContext& op) {
  const auto& options = op.options<format::Gather>();
  if (options.batch_dims() != 0) return gather_in_batches(op, options);
  const bool takes_as_is = op.element(op.input(1)) == TENON_INT32 && !op.known_ints(op.input(1));
  return gather(op.input(0), takes_as_is ? op.input(1) : op.indices(1), options.axis());
}

Translation gather_nd(OpContext& op) { return NewNode{"GatherND", {op.input(0), op.indices(1)}}; }

Translation embedding_lookup(OpContext& op) {
  const bool widens = op.output_type().element == TENON_FLOAT32;
  return gather(widens ? as_float_layer_weights(op, op.input(1)) : op.input(1), op.input(0));
}

// The inputs are indices, depth, on_value and off_value.
Translation one_hot(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t axis, resolve_axis(op.options<format::OneHot>().axis(), rank + 1));
  Dims column(static_cast<size_t>(rank - axis + 1), 1);
  column[0] = -1;
  const ValueId classes = op.range_to(op.index(1));
  const ValueId indices = op.add(op.unsqueeze(op.indices(0), {axis}));
  const ValueId matches = op.add({"Equal", {indices, op.add(reshape(classes, op.list(column)))}});
  return NewNode{"Where", {matches, op.as_scalar(op.input(2)), op.as_scalar(op.input(3))}};
}

// Returns output 0 of `search`, and its output `index` cast to the declared index type.
Translation with_indices(OpContext& op, NewNode search, size_t count, size_t index) {
  if (op.output_type().quantization) search.outputs = {{"", op.output_type()}};
  const Values found = op.add_with_outputs(count, std::move(search));
  return std::vector{identity(found[0]), cast(found[index], op.output_type(1).element)};
}

Translation top_k(OpContext& op) {
  return with_indices(op, {"TopK", {op.input(0), op.index_list(1)}}, 2, 1);
}

Translation unique(OpContext& op) {
  return with_indices(op, {"Unique", {op.input(0)}, {{"sorted", int64_t{0}}}}, 3, 2);
}

Translation where(OpContext& op) { return transpose(op.add({"NonZero", {op.input(0)}}), {1, 0}); }

// ONNX's ReverseSequence needs the time and batch axes to be the first two.
Translation reverse_sequence(OpContext& op) {
  const auto& options = op.options<format::ReverseSequence>();
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t time, resolve_axis(options.time_axis(), rank));
  TENON_TRY_ASSIGN(const int64_t batch, resolve_axis(options.batch_axis(), rank));
  if (time == batch) return invalid("axis ", time, " is both its batch and its sequence");
  Dims order = axes_from(0, rank);
  std::erase_if(order, [&](int64_t axis) { return axis == time || axis == batch; });
  order.insert(order.begin(), {time, batch});
  const ValueId data = op.add_like_input(transpose(op.input(0), order));
  return transpose(op.add_like_input({"ReverseSequence", {data, op.index_list(1)}}),
                   inverse_of(order));
}

}  // namespace

Translators gather_translators() {
  return {
      {Builtin::EMBEDDING_LOOKUP, embedding_lookup},
      {Builtin::GATHER, gather_along_axis},
      {Builtin::GATHER_ND, gather_nd},
      {Builtin::ONE_HOT, one_hot},
      {Builtin::REVERSE_SEQUENCE, reverse_sequence},
      {Builtin::TOPK_V2, top_k},
      {Builtin::UNIQUE, unique},
      {Builtin::WHERE, where},
  };
}

}  // namespace tenon::tflite
