// Gradients of data movement operators: reshapes, transposes, Concat, Slice, Pad and the like.
#include "passes/permutation.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

Term view_grad(Backward& node) { return node.dy().reshaped(node.input(0).dims); }

Term transpose_grad(Backward& node) {
  return node.dy().transposed(inverse(node.attribute<Dims>("perm")));
}

Term concat_grad(Backward& node, size_t input) {
  const auto axis = node.attribute<int64_t>("axis");
  const size_t rank = node.input(0).rank();
  Dims crops(2 * rank);
  for (size_t other = 0; other < node.input_count(); ++other)
    if (other != input) crops[other < input ? axis : rank + axis] -= node.input(other).dims[axis];
  return node.dy().padded(crops);
}

Term split_grad(Backward& node) {
  std::vector<ValueId> parts;
  for (size_t output = 0; output < node.output_count(); ++output) {
    Dims dims = node.input(0).dims;
    dims[node.attribute<int64_t>("axis")] = node.attribute<Dims>("split")[output];
    parts.push_back(node.has_output(output) ? node.dy(output)
                                            : node.x().number(0).broadcast_to(dims));
  }
  return node.tape().apply("Concat", std::move(parts), node.attributes({"axis"}));
}

// Scatter-adds the slices of `dy` along `axis`, at `indices`, into `size` slices of zeros.
Term scatter_add(Term dy, int64_t axis, Term indices, int64_t size) {
  Dims dims = dy.dims();
  if (axis < std::ssize(dims)) dims[axis] = size;
  return indices.apply("GatherGradient", {dy}, {{"axis", axis}, {"input_shape", dims}});
}

Term slice_grad(Backward& node) {
  const Dims from = node.input(0).dims;
  const Dims to = node.y().dims();
  Term partial = node.dy();
  Dims pads(2 * from.size());
  for (int64_t axis = 0; axis < std::ssize(from); ++axis) {
    const int64_t start = node.attribute<Dims>("starts")[axis];
    const int64_t step = node.attribute<Dims>("steps")[axis];
    if (step == 1) {
      pads[axis] = start;
      pads[from.size() + axis] = from[axis] - start - to[axis];
      continue;
    }
    Dims indices = identity_permutation(to[axis]);
    for (int64_t& index : indices) index = start + index * step;
    partial = scatter_add(partial, axis, node.tape().list(indices), from[axis]);
  }
  return partial.padded(pads);
}

Term constant_pad_grad(Backward& node) {
  Dims crops = node.attribute<Dims>("pads");
  for (int64_t& amount : crops) amount = -amount;
  return node.dy().padded(crops);
}

// For edge, reflect and wrap padding. Padding the indices 0, 1, 2... in the same mode gives the
// source of each output element.
Term copying_pad_grad(Backward& node) {
  const Dims from = node.input(0).dims;
  const auto& pads = node.attribute<Dims>("pads");
  Term partial = node.dy();
  for (int64_t axis = 0; axis < std::ssize(from); ++axis) {
    const Dims amounts{pads[axis], pads[from.size() + axis]};
    if (amounts == Dims{0, 0}) continue;
    const Term indices = node.tape().list(identity_permutation(from[axis]));
    const Term sources =
        indices.apply("Pad", {node.tape().list(amounts)}, node.attributes({"mode"}));
    partial = scatter_add(partial, axis, sources, from[axis]);
  }
  return partial;
}

Term pad_grad(Backward& node, size_t input) {
  const bool is_constant = node.attribute<std::string>("mode") == "constant";
  if (input == 0) return is_constant ? constant_pad_grad(node) : copying_pad_grad(node);
  if (!is_constant) return node.x(input).zeros();
  const Dims filler = node.input(input).dims;
  return (node.dy().summed_to({}) - constant_pad_grad(node).summed_to({})).reshaped(filler);
}

Term tile_grad(Backward& node) {
  const Dims dims = node.input(0).dims;
  const Dims repeats = *node.integers(1);
  Dims tiled;
  Dims once;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    tiled.insert(tiled.end(), {repeats[axis], dims[axis]});
    once.insert(once.end(), {1, dims[axis]});
  }
  return node.dy().reshaped(tiled).summed_to(once).reshaped(dims);
}

Term depth_to_space_grad(Backward& node) {
  const Dims x = node.input(0).dims;
  const auto block = node.attribute<int64_t>("blocksize");
  const bool has_depth_last = node.attribute<std::string>("mode") == "DCR";
  return node.dy()
      .reshaped({x[0], x[1] / (block * block), x[2], block, x[3], block})
      .transposed(has_depth_last ? Dims{0, 3, 5, 1, 2, 4} : Dims{0, 1, 3, 5, 2, 4})
      .reshaped(x);
}

Term space_to_depth_grad(Backward& node) {
  return node.dy().apply("DepthToSpace", {}, node.attributes({"blocksize"}));
}

Term reverse_sequence_grad(Backward& node) {
  return node.dy().apply("ReverseSequence", {node.x(1)},
                         node.attributes({"batch_axis", "time_axis"}));
}

Term trilu_grad(Backward& node) {
  return node.dy().apply("Trilu", {node.x(1)}, node.attributes({"upper"}));
}

}  // namespace

GradientRules movement_rules() {
  return {
      {"Concat", concat_grad},
      {"DepthToSpace", depth_to_space_grad},
      {"Flatten", view_grad},
      {"Identity", view_grad},
      {"Pad", pad_grad},
      {"Reshape", view_grad},
      {"ReverseSequence", reverse_sequence_grad},
      {"Slice", slice_grad},
      {"SpaceToDepth", space_to_depth_grad},
      {"Split", split_grad},
      {"Squeeze", view_grad},
      {"Tile", tile_grad},
      {"Transpose", transpose_grad},
      {"Trilu", trilu_grad},
      {"Unsqueeze", view_grad},
  };
}

}  // namespace tenon::core::train
