#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// For an operator that ONNX has too, whose second input is a list of indices.
Translation with_list(OpContext& op, const char* name) {
  return NewNode{name, {op.input(0), op.index_list(1)}};
}

// Older files store the shape in the options, where [0] means a scalar.
Translation reshape_tensor(OpContext& op) {
  const auto shape_rank = op.rank(op.input(1));
  if (op.input(1) && (!shape_rank || *shape_rank == 1))
    return reshape(op.input(0), op.index_list(1));
  const auto* listed = op.options<format::Reshape>().shape();
  const Dims shape = listed ? dims_of(listed) : op.output_type().dims;
  return reshape(op.input(0), op.list(shape == Dims{0} ? Dims() : shape));
}

Translation squeeze(OpContext& op) {
  const Dims axes = dims_of(op.options<format::Squeeze>().axes());
  return NewNode{"Squeeze", {op.input(0), axes.empty() ? ValueId() : op.list(axes)}};
}

// Transpose's perm is an attribute, so a non-constant one becomes a Gather of flat indices.
Translation permute_by_gather(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  if (rank == 0) return identity(op.input(0));
  const ValueId shape = op.shape(op.input(0));
  Values strides(static_cast<size_t>(rank), op.list({1}));
  for (int64_t axis = rank - 1; axis > 0; --axis)
    strides[axis - 1] = op.add({"Mul", {strides[axis], op.item(shape, axis)}});
  const ValueId order = op.index_list(1);
  const ValueId sizes = op.add(gather(shape, order));
  const ValueId steps = op.add(gather(op.add(join(strides)), order));
  ValueId indices = op.number(0);
  for (int64_t axis = 0; axis < rank; ++axis) {
    const ValueId along =
        op.add({"Mul", {op.range_to(op.item(sizes, axis)), op.item(steps, axis)}});
    indices = op.add({"Add", {op.add(op.unsqueeze(indices, {-1})), along}});
  }
  return gather(op.add_like_input(reshape(op.input(0), op.list({-1}))), indices);
}

Translation permute(OpContext& op) {
  std::optional<Dims> permutation = op.known_ints(op.input(1));
  if (!permutation) return permute_by_gather(op);
  for (int64_t& axis : *permutation) {
    TENON_TRY_ASSIGN(axis, resolve_axis(axis, std::ssize(*permutation)));
  }
  return transpose(op.input(0), *permutation);
}

Translation shape(OpContext& op) { return cast(op.shape(op.input(0)), op.output_type().element); }

Translation rank(OpContext& op) {
  return cast(op.add({"Size", {op.shape(op.input(0))}}), op.output_type().element);
}

Translation broadcast_shapes(OpContext& op) {
  const ValueId a = op.index_list(0);
  const ValueId b = op.index_list(1);
  const ValueId length = op.add({"Max", {op.shape(a), op.shape(b)}});
  const auto lengthened = [&](ValueId shape) {
    const ValueId ones =
        op.add({"Expand", {op.number(1), op.add({"Sub", {length, op.shape(shape)}})}});
    return op.add(join({ones, shape}));
  };
  const ValueId first = lengthened(a);
  const ValueId is_one = op.add({"Equal", {first, op.number(1)}});
  return cast(op.add({"Where", {is_one, lengthened(b), first}}), op.output_type().element);
}

Translation fill(OpContext& op) { return NewNode{"Expand", {op.input(1), op.index_list(0)}}; }

Translation zeros_like(OpContext& op) {
  return NewNode{"Expand", {op.scalar(0), op.shape(op.input(0))}};
}

Translation concatenation(OpContext& op) {
  const auto& options = op.options<format::Concatenation>();
  return op.activated(join(op.inputs(), options.axis()), options.activation());
}

Translation pack(OpContext& op) {
  const int64_t axis = op.options<format::Pack>().axis();
  const ValueId axes = op.list({axis});
  Values parts = op.inputs();
  for (ValueId& part : parts) part = op.add_like_input({"Unsqueeze", {part, axes}});
  return join(parts, axis);
}

}  // namespace

Translators shape_translators() {
  return {
      {Builtin::BROADCAST_ARGS, broadcast_shapes},
      {Builtin::BROADCAST_TO, with(with_list, "Expand")},
      {Builtin::CONCATENATION, concatenation},
      {Builtin::EXPAND_DIMS, with(with_list, "Unsqueeze")},
      {Builtin::FILL, fill},
      {Builtin::PACK, pack},
      {Builtin::RANGE, same_as("Range")},
      {Builtin::RANK, rank},
      {Builtin::RESHAPE, reshape_tensor},
      {Builtin::SHAPE, shape},
      {Builtin::SQUEEZE, squeeze},
      {Builtin::TILE, with(with_list, "Tile")},
      {Builtin::TRANSPOSE, permute},
      {Builtin::ZEROS_LIKE, zeros_like},
  };
}

}  // namespace tenon::tflite
