// Padding, and moving pixels into the channels or the batch.
#include "rules.hpp"

namespace tenon::tflite {
namespace {

// From an input with a pair for each of `count` axes, the beginnings (0) or the ends (1).
ValueId side_of(Operation& op, ValueId pairs, int64_t count, int64_t side) {
  Dims places = axes_from(0, count);
  for (int64_t& place : places) place = 2 * place + side;
  return op.add({"Gather", {pairs, op.list(places)}});
}

ValueId onnx_pads(Operation& op, size_t index, int64_t count) {
  const ValueId pairs = op.index_list(index);
  return op.add(join({side_of(op, pairs, count, 0), side_of(op, pairs, count, 1)}));
}

Translation pad(Operation& op, const char* mode) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const ValueId filler = op.input(2) ? op.add(reshape(op.input(2), op.list({}))) : ValueId();
  return NewNode{"Pad", {op.input(0), onnx_pads(op, 1, rank), filler}, {{"mode", mode}}};
}

// ONNX has no mode that repeats the edge, so the margins are reversed slices.
Translation symmetric_pad(Operation& op) {
  TENON_TRY_ASSIGN(const Dims pairs, op.constant_list(1, "paddings"));
  NewNode padded{"Identity", {op.input(0)}};
  for (size_t axis = 0; axis < pairs.size() / 2; ++axis) {
    const int64_t before = pairs[2 * axis];
    const int64_t after = pairs[2 * axis + 1];
    if (before == 0 && after == 0) continue;
    const int64_t extent = op.extent(op.input(0), axis);
    if (before < 0 || after < 0 || (extent != TENON_OPEN_DIM && std::max(before, after) > extent))
      return invalid("its paddings ", pairs, " do not fit the input");
    const ValueId data = op.add(padded);
    const auto along = static_cast<int64_t>(axis);
    const auto backwards = [&](int64_t first, int64_t end) {
      return op.add(
          {"Slice", {data, op.list({first}), op.list({end}), op.list({along}), op.list({-1})}});
    };
    padded = join({data}, along);
    if (before > 0) padded.inputs.insert(padded.inputs.begin(), backwards(before - 1, INT64_MIN));
    if (after > 0) padded.inputs.push_back(backwards(-1, -1 - after));
  }
  return padded;
}

Translation mirror_pad(Operation& op) {
  const bool reflects = op.options<format::MirrorPad>().mode() == format::Mirror::REFLECT;
  return reflects ? pad(op, "reflect") : symmetric_pad(op);
}

template <class Options>
Translation move_blocks(Operation& op, const char* name) {
  const ValueId moved = op.add({name,
                                {op.add(transpose(op.input(0), {0, 3, 1, 2}))},
                                {{"blocksize", int64_t{op.options<Options>().block_size()}}}});
  return transpose(moved, {0, 2, 3, 1});
}

// What SPACE_TO_BATCH_ND and its inverse share. A shape is [batch, spatial..., rest...].
struct Blocks {
  int64_t count = 0;    // Of spatial axes.
  Dims sizes;           // For each spatial axis.
  Dims in_space;        // Factors for a shape: the sizes, with 1 for the other axes.
  Dims in_batch;        // Likewise: their product for the batch.
  Dims batch_to_space;  // Turns [sizes..., batch, spatial..., rest...] into
                        // [batch, spatial 0, size 0, spatial 1, size 1..., rest...].
};

Result<Blocks> blocks_of(const Operation& op) {
  TENON_TRY_ASSIGN(const Dims sizes, op.constant_list(1, "block shape"));
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const int64_t count = std::ssize(sizes);
  if (count >= rank) return invalid("rank ", rank, " has too few axes for blocks of ", sizes);
  const Dims ones(static_cast<size_t>(rank), 1);
  Blocks blocks{count, sizes, ones, ones, {count}};
  for (int64_t axis = 0; axis < count; ++axis) {
    const int64_t size = sizes[axis];
    if (size < 1 || __builtin_mul_overflow(blocks.in_batch[0], size, blocks.in_batch.data()))
      return invalid("there are no blocks of ", sizes);
    blocks.in_space[axis + 1] = size;
    blocks.batch_to_space.insert(blocks.batch_to_space.end(), {count + 1 + axis, axis});
  }
  for (const int64_t axis : axes_from(2 * count + 1, count + rank))
    blocks.batch_to_space.push_back(axis);
  return blocks;
}

Translation space_to_batch(Operation& op) {
  TENON_TRY_ASSIGN(const Blocks blocks, blocks_of(op));
  const ValueId axes = op.list(axes_from(1, blocks.count + 1));
  const ValueId padded = op.add({"Pad", {op.input(0), onnx_pads(op, 2, blocks.count), {}, axes}});
  const ValueId outer = op.add({"Div", {op.add({"Shape", {padded}}), op.list(blocks.in_space)}});
  const ValueId split_shape = op.add(
      {"Gather", {op.add(join({op.list(blocks.sizes), outer})), op.list(blocks.batch_to_space)}});
  Dims inverse(blocks.batch_to_space.size());
  for (int64_t axis = 0; axis < std::ssize(inverse); ++axis)
    inverse[blocks.batch_to_space[axis]] = axis;
  const ValueId moved = op.add(transpose(op.add(reshape(padded, split_shape)), inverse));
  return reshape(moved, op.add({"Mul", {outer, op.list(blocks.in_batch)}}));
}

Translation batch_to_space(Operation& op) {
  TENON_TRY_ASSIGN(const Blocks blocks, blocks_of(op));
  const ValueId outer =
      op.add({"Div", {op.add({"Shape", {op.input(0)}}), op.list(blocks.in_batch)}});
  const ValueId split = op.add(reshape(op.input(0), op.add(join({op.list(blocks.sizes), outer}))));
  const ValueId shape = op.add({"Mul", {outer, op.list(blocks.in_space)}});
  const ValueId whole = op.add(reshape(op.add(transpose(split, blocks.batch_to_space)), shape));
  const ValueId axes = op.list(axes_from(1, blocks.count + 1));
  const ValueId crops = op.index_list(2);
  const ValueId ends =
      op.add({"Sub", {op.add({"Gather", {shape, axes}}), side_of(op, crops, blocks.count, 1)}});
  return NewNode{"Slice", {whole, side_of(op, crops, blocks.count, 0), ends, axes}};
}

}  // namespace

Rules image_rules() {
  return {
      {Builtin::BATCH_TO_SPACE_ND, batch_to_space},
      {Builtin::DEPTH_TO_SPACE, with(move_blocks<format::DepthToSpace>, "DepthToSpace")},
      {Builtin::MIRROR_PAD, mirror_pad},
      {Builtin::PAD, with(pad, "constant")},
      {Builtin::PADV2, with(pad, "constant")},
      {Builtin::SPACE_TO_BATCH_ND, space_to_batch},
      {Builtin::SPACE_TO_DEPTH, with(move_blocks<format::SpaceToDepth>, "SpaceToDepth")},
  };
}

}  // namespace tenon::tflite
