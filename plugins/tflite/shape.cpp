// Operators that read, change or make shapes, and those that join and split tensors.
#include <algorithm>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

// For an operator that ONNX has too, whose second input is a list of indices.
Translation with_list(Operation& op, const char* name) {
  return NewNode{name, {op.input(0), op.index_list(1)}};
}

// Older files keep the shape in the options, where [0] stands for a scalar's.
Translation reshape_tensor(Operation& op) {
  const auto shape_rank = op.rank(op.input(1));
  if (op.input(1) && (!shape_rank || *shape_rank == 1))
    return reshape(op.input(0), op.index_list(1));
  const auto* listed = op.options<format::Reshape>().shape();
  const Dims shape = listed ? dims_of(listed) : op.output_type().dims;
  return reshape(op.input(0), op.list(shape == Dims{0} ? Dims() : shape));
}

Translation squeeze(Operation& op) {
  const Dims axes = dims_of(op.options<format::Squeeze>().axes());
  return NewNode{"Squeeze", {op.input(0), axes.empty() ? ValueId() : op.list(axes)}};
}

Translation permute(Operation& op) {
  TENON_TRY_ASSIGN(Dims permutation, op.constant_list(1, "permutation"));
  for (int64_t& axis : permutation) {
    TENON_TRY_ASSIGN(axis, resolve_axis(axis, std::ssize(permutation)));
  }
  return transpose(op.input(0), permutation);
}

Translation shape(Operation& op) {
  return cast(op.add({"Shape", {op.input(0)}}), op.output_type().element);
}

Translation rank(Operation& op) {
  return cast(op.add({"Size", {op.add({"Shape", {op.input(0)}})}}), op.output_type().element);
}

Translation fill(Operation& op) { return NewNode{"Expand", {op.input(1), op.index_list(0)}}; }

Translation zeros_like(Operation& op) {
  return NewNode{"Expand", {op.scalar(0), op.add({"Shape", {op.input(0)}})}};
}

Translation concatenation(Operation& op) {
  const auto& options = op.options<format::Concatenation>();
  return op.activated(join(op.inputs(), options.axis()), options.activation());
}

Translation pack(Operation& op) {
  const int64_t axis = op.options<format::Pack>().axis();
  const ValueId axes = op.list({axis});
  std::vector<ValueId> parts = op.inputs();
  for (ValueId& part : parts) part = op.add({"Unsqueeze", {part, axes}});
  return join(parts, axis);
}

Translation unpack(Operation& op) {
  const auto part = [&](size_t index) {
    return NewNode{"Gather",
                   {op.input(0), op.number(static_cast<int64_t>(index))},
                   {{"axis", int64_t{op.options<format::Unpack>().axis()}}}};
  };
  while (op.output_count() > 1) op.split_off_last_output(part(op.output_count() - 1));
  return part(0);
}

Translation split(Operation& op) {
  TENON_TRY_ASSIGN(const int64_t axis, op.constant_number(0, "axis"));
  const auto count = static_cast<int64_t>(op.output_count());
  return NewNode{"Split", {op.input(1)}, {{"axis", axis}, {"num_outputs", count}}};
}

// One size may be -1, for what the others leave.
Translation split_by_sizes(Operation& op) {
  TENON_TRY_ASSIGN(const int64_t axis, op.constant_number(2, "axis"));
  ValueId sizes = op.index_list(1);
  if (const auto known = op.known(sizes); known && std::ranges::count(*known, -1) == 1) {
    Dims is_rest;
    int64_t sum = 0;
    for (const int64_t size : *known) {
      is_rest.push_back(size == -1 ? 1 : 0);
      if (__builtin_add_overflow(sum, size, &sum)) return invalid("its sizes are too large");
    }
    const ValueId extent = op.add({"Gather", {op.add({"Shape", {op.input(0)}}), op.list({axis})}});
    const ValueId shortfall = op.add({"Sub", {extent, op.list({sum})}});
    sizes = op.add({"Add", {sizes, op.add({"Mul", {op.list(is_rest), shortfall}})}});
  }
  return NewNode{"Split", {op.input(0), sizes}, {{"axis", axis}}};
}

}  // namespace

Rules shape_rules() {
  return {
      {Builtin::BROADCAST_TO, with(with_list, "Expand")},
      {Builtin::CONCATENATION, concatenation},
      {Builtin::EXPAND_DIMS, with(with_list, "Unsqueeze")},
      {Builtin::FILL, fill},
      {Builtin::PACK, pack},
      {Builtin::RANGE, same_as("Range")},
      {Builtin::RANK, rank},
      {Builtin::RESHAPE, reshape_tensor},
      {Builtin::SHAPE, shape},
      {Builtin::SPLIT, split},
      {Builtin::SPLIT_V, split_by_sizes},
      {Builtin::SQUEEZE, squeeze},
      {Builtin::TILE, with(with_list, "Tile")},
      {Builtin::TRANSPOSE, permute},
      {Builtin::UNPACK, unpack},
      {Builtin::ZEROS_LIKE, zeros_like},
  };
}

}  // namespace tenon::tflite
