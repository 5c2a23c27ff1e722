// Padding, and the space-to-depth and space-to-batch operators.
#include <algorithm>
#include <array>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// From `count` flattened (before, after) pairs, picks all befores (`side` 0) or all afters (1).
ValueId side_of(OpContext& op, ValueId pairs, int64_t count, int64_t side) {
  Dims indices = axes_from(0, count);
  for (int64_t& index : indices) index = 2 * index + side;
  return op.add({"Gather", {pairs, op.list(indices)}});
}

ValueId onnx_pads(OpContext& op, size_t index, int64_t count) {
  if (const auto known = op.known_ints(op.input(index)); known && std::ssize(*known) == 2 * count) {
    Dims pads(known->size());
    for (int64_t i = 0; i < 2 * count; ++i) pads[i % 2 * count + i / 2] = (*known)[i];
    return op.list(pads);
  }
  const ValueId pairs = op.index_list(index);
  return op.add(join({side_of(op, pairs, count, 0), side_of(op, pairs, count, 1)}));
}

Translation pad(OpContext& op, const char* mode) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const ValueId filler = op.input(2) ? op.as_scalar(op.input(2)) : ValueId();
  return NewNode{"Pad", {op.input(0), onnx_pads(op, 1, rank), filler}, {{"mode", mode}}};
}

// The source index of each position of a symmetrically padded axis.
ValueId mirrored_indices(OpContext& op, ValueId pairs, int64_t axis) {
  const ValueId dim = op.item(op.shape(op.input(0)), axis);
  const ValueId first = op.add({"Sub", {op.number(0), op.item(pairs, 2 * axis)}});
  const ValueId end = op.add({"Add", {dim, op.item(pairs, 2 * axis + 1)}});
  const ValueId indices = op.add({"Range", {first, end, op.number(1)}});
  const ValueId below = op.add({"Sub", {op.number(-1), indices}});
  const ValueId above = op.add({"Add", {below, op.add({"Add", {dim, dim}})}});
  return op.add({"Min", {op.add({"Max", {indices, below}}), above}});
}

// ONNX's Pad has no symmetric mode (reflection that includes the edge), so this uses Gather.
Translation symmetric_pad(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const ValueId pairs = op.index_list(1);
  const Dims known = op.known_ints(pairs).value_or(Dims());
  std::optional<NewNode> padded;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (std::ssize(known) == 2 * rank) {
      const auto [least, most] = std::minmax(known[2 * axis], known[2 * axis + 1]);
      const int64_t dim = op.dim(op.input(0), axis);
      if (least < 0 || (dim != TENON_OPEN_DIM && most > dim))
        return invalid("its paddings ", known, " do not fit the input");
      if (most == 0) continue;
    }
    const ValueId data = padded ? op.add_like_input(*padded) : op.input(0);
    padded = gather(data, mirrored_indices(op, pairs, axis), axis);
  }
  return padded.value_or(identity(op.input(0)));
}

// Pads each element into its own block, merges the blocks, and slices off the trailing padding.
Translation dilate(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  if (rank == 0) return identity(op.input(0));
  Dims inner = axes_from(0, rank);
  for (int64_t& axis : inner) axis = 2 * axis + 1;
  const ValueId zeros = op.list(Dims(inner.size(), 0));
  const ValueId gaps = op.add({"Sub", {op.index_list(1), op.number(1)}});
  const ValueId blocks =
      op.add_like_input({"Pad",
                         {op.add_like_input(op.unsqueeze(op.input(0), inner)),
                          op.add(join({zeros, gaps})), op.as_scalar(op.input(2)), op.list(inner)}});
  const ValueId shape = op.add({"Mul", {op.shape(op.input(0)), op.index_list(1)}});
  return NewNode{
      "Slice", {op.add_like_input(reshape(blocks, shape)), zeros, op.add({"Sub", {shape, gaps}})}};
}

Translation mirror_pad(OpContext& op) {
  const bool reflects = op.options<format::MirrorPad>().mode() == format::Mirror::REFLECT;
  return reflects ? pad(op, "reflect") : symmetric_pad(op);
}

// With channels last, either operator only exchanges the columns with the rows of a block. Returns
// nullopt unless the image's shape is known and fits the block.
std::optional<NewNode> exchange_blocks(OpContext& op, int64_t block, bool is_to_space) {
  const Dims dims = op.type(op.input(0)).dims;
  if (dims.size() != 4 || block < 1 || block > INT16_MAX ||
      std::min({dims[1], dims[2], dims[3]}) < 1)
    return std::nullopt;
  const auto [batch, height, width, depth] = std::array{dims[0], dims[1], dims[2], dims[3]};
  if (is_to_space ? depth % (block * block) != 0 : height % block != 0 || width % block != 0)
    return std::nullopt;
  const Dims split = is_to_space ? Dims{batch, height, width, block, depth / block}
                                 : Dims{batch, height / block, block, width / block, block * depth};
  const Dims result = is_to_space
                          ? Dims{batch, height * block, width * block, depth / block / block}
                          : Dims{batch, height / block, width / block, depth * block * block};
  const ValueId blocks = op.add_like_input(reshape(op.input(0), op.list(split)));
  return reshape(op.add_like_input(transpose(blocks, {0, 1, 3, 2, 4})), op.list(result));
}

template <class Options>
Translation move_blocks(OpContext& op, const char* name) {
  if (auto node = exchange_blocks(op, op.options<Options>().block_size(),
                                  std::is_same_v<Options, format::DepthToSpace>))
    return *std::move(node);
  const ValueId moved =
      op.add_like_input({name,
                         {op.add_like_input(transpose(op.input(0), {0, 3, 1, 2}))},
                         {{"blocksize", int64_t{op.options<Options>().block_size()}}}});
  return transpose(moved, {0, 2, 3, 1});
}

// What SPACE_TO_BATCH_ND and its inverse share. A shape is [batch, spatial..., rest...].
struct Blocks {
  int64_t count = 0;    // The number of spatial axes.
  ValueId sizes;        // The block size of each spatial axis.
  ValueId in_space;     // Shape multipliers: [1, sizes..., 1...].
  ValueId in_batch;     // Shape multipliers: [product of sizes, 1...].
  Dims batch_to_space;  // Turns [sizes..., batch, spatial..., rest...] into
                        // [batch, spatial 0, size 0, spatial 1, size 1..., rest...].
};

Result<Blocks> blocks_of(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const int64_t count = op.input_dim(1, 0);
  if (count == TENON_OPEN_DIM) return unsupported("the rank of its blocks is not known");
  if (count < 0 || count >= rank)
    return invalid("its block shape has ", count, " axes, too many for an input of rank ", rank);
  const ValueId sizes = op.index_list(1);
  if (const auto known = op.known_ints(sizes);
      known && !known->empty() && std::ranges::min(*known) < 1)
    return invalid("its block sizes ", *known, " must be at least 1");
  const auto ones = [&](int64_t length) { return op.list(Dims(static_cast<size_t>(length), 1)); };
  ValueId volume = ones(1);
  Dims order{count};
  for (int64_t axis = 0; axis < count; ++axis) {
    volume = op.add({"Mul", {volume, op.item(sizes, axis)}});
    order.insert(order.end(), {count + 1 + axis, axis});
  }
  for (const int64_t axis : axes_from(2 * count + 1, count + rank)) order.push_back(axis);
  return Blocks{count, sizes, op.add(join({ones(1), sizes, ones(rank - 1 - count)})),
                op.add(join({volume, ones(rank - 1)})), std::move(order)};
}

Translation space_to_batch(OpContext& op) {
  TENON_TRY_ASSIGN(const Blocks blocks, blocks_of(op));
  const ValueId axes = op.list(axes_from(1, blocks.count + 1));
  const ValueId padded =
      op.add_like_input({"Pad", {op.input(0), onnx_pads(op, 2, blocks.count), {}, axes}});
  const ValueId outer = op.add({"Div", {op.shape(padded), blocks.in_space}});
  const ValueId split_shape =
      op.add(gather(op.add(join({blocks.sizes, outer})), op.list(blocks.batch_to_space)));
  const ValueId split = op.add_like_input(reshape(padded, split_shape));
  return reshape(op.add_like_input(transpose(split, inverse_of(blocks.batch_to_space))),
                 op.add({"Mul", {outer, blocks.in_batch}}));
}

Translation batch_to_space(OpContext& op) {
  TENON_TRY_ASSIGN(const Blocks blocks, blocks_of(op));
  const ValueId outer = op.add({"Div", {op.shape(op.input(0)), blocks.in_batch}});
  const ValueId split =
      op.add_like_input(reshape(op.input(0), op.add(join({blocks.sizes, outer}))));
  const ValueId shape = op.add({"Mul", {outer, blocks.in_space}});
  const ValueId whole =
      op.add_like_input(reshape(op.add_like_input(transpose(split, blocks.batch_to_space)), shape));
  const ValueId axes = op.list(axes_from(1, blocks.count + 1));
  const ValueId crops = op.index_list(2);
  const ValueId ends =
      op.add({"Sub", {op.add(gather(shape, axes)), side_of(op, crops, blocks.count, 1)}});
  return NewNode{"Slice", {whole, side_of(op, crops, blocks.count, 0), ends, axes}};
}

}  // namespace

Translators image_translators() {
  return {
      {Builtin::BATCH_TO_SPACE_ND, batch_to_space},
      {Builtin::DEPTH_TO_SPACE, with(move_blocks<format::DepthToSpace>, "DepthToSpace")},
      {Builtin::DILATE, dilate},
      {Builtin::MIRROR_PAD, mirror_pad},
      {Builtin::PAD, with(pad, "constant")},
      {Builtin::PADV2, with(pad, "constant")},
      {Builtin::SPACE_TO_BATCH_ND, space_to_batch},
      {Builtin::SPACE_TO_DEPTH, with(move_blocks<format::SpaceToDepth>, "SpaceToDepth")},
  };
}

}  // namespace tenon::tflite
