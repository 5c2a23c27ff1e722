// Operators that move, repeat or drop elements, in a way that their shapes decide.
#include "passes/permutation.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

Term view(Backward& node) { return node.dy().reshaped(node.input(0).dims); }

Term transpose(Backward& node) {
  return node.dy().transposed(inverse(node.attribute<Dims>("perm")));
}

Term concat(Backward& node, size_t input) {
  const auto axis = node.attribute<int64_t>("axis");
  const size_t rank = node.input(0).rank();
  Dims crops(2 * rank);
  for (size_t other = 0; other < node.input_count(); ++other)
    if (other != input) crops[other < input ? axis : rank + axis] -= node.input(other).dims[axis];
  return node.dy().padded(crops);
}

Term split(Backward& node) {
  std::vector<ValueId> parts;
  for (size_t output = 0; output < node.output_count(); ++output) {
    Dims dims = node.input(0).dims;
    dims[node.attribute<int64_t>("axis")] = node.attribute<Dims>("split")[output];
    parts.push_back(node.has_output(output) ? node.dy(output)
                                            : node.x().number(0).broadcast_to(dims));
  }
  return node.tape().apply("Concat", std::move(parts), node.attributes({"axis"}));
}

// Adds the slices of `dy` along an axis to these places among `extent` slices of zeros.
Term spread(Term dy, int64_t axis, Term places, int64_t extent) {
  Dims dims = dy.dims();
  if (axis < std::ssize(dims)) dims[axis] = extent;
  return places.apply("GatherGradient", {dy}, {{"axis", axis}, {"input_shape", dims}});
}

Term slice(Backward& node) {
  const Dims from = node.input(0).dims;
  const Dims to = node.y().dims();
  Term share = node.dy();
  Dims pads(2 * from.size());
  for (int64_t axis = 0; axis < std::ssize(from); ++axis) {
    const int64_t start = node.attribute<Dims>("starts")[axis];
    const int64_t step = node.attribute<Dims>("steps")[axis];
    if (step == 1) {
      pads[axis] = start;
      pads[from.size() + axis] = from[axis] - start - to[axis];
      continue;
    }
    Dims places = identity_permutation(to[axis]);
    for (int64_t& place : places) place = start + place * step;
    share = spread(share, axis, node.tape().list(places), from[axis]);
  }
  return share.padded(pads);
}

Term cropped_border(Backward& node) {
  Dims crops = node.attribute<Dims>("pads");
  for (int64_t& amount : crops) amount = -amount;
  return node.dy().padded(crops);
}

// Padding the list 0, 1, 2... in the same way tells which element each one is a copy of.
Term folded_border(Backward& node) {
  const Dims from = node.input(0).dims;
  const auto& pads = node.attribute<Dims>("pads");
  Term share = node.dy();
  for (int64_t axis = 0; axis < std::ssize(from); ++axis) {
    const Dims amounts{pads[axis], pads[from.size() + axis]};
    if (amounts == Dims{0, 0}) continue;
    const Term places = node.tape().list(identity_permutation(from[axis]));
    const Term sources =
        places.apply("Pad", {node.tape().list(amounts)}, node.attributes({"mode"}));
    share = spread(share, axis, sources, from[axis]);
  }
  return share;
}

Term pad(Backward& node, size_t input) {
  const bool is_constant = node.attribute<std::string>("mode") == "constant";
  if (input == 0) return is_constant ? cropped_border(node) : folded_border(node);
  if (!is_constant) return node.x(input).zeros();
  const Dims filler = node.input(input).dims;
  return (node.dy().summed_to({}) - cropped_border(node).summed_to({})).reshaped(filler);
}

Term tile(Backward& node) {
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

Term depth_to_space(Backward& node) {
  const Dims x = node.input(0).dims;
  const auto block = node.attribute<int64_t>("blocksize");
  const bool has_depth_last = node.attribute<std::string>("mode") == "DCR";
  return node.dy()
      .reshaped({x[0], x[1] / (block * block), x[2], block, x[3], block})
      .transposed(has_depth_last ? Dims{0, 3, 5, 1, 2, 4} : Dims{0, 1, 3, 5, 2, 4})
      .reshaped(x);
}

Term space_to_depth(Backward& node) {
  return node.dy().apply("DepthToSpace", {}, node.attributes({"blocksize"}));
}

Term reverse_sequence(Backward& node) {
  return node.dy().apply("ReverseSequence", {node.x(1)},
                         node.attributes({"batch_axis", "time_axis"}));
}

Term triangle(Backward& node) {
  return node.dy().apply("Trilu", {node.x(1)}, node.attributes({"upper"}));
}

}  // namespace

GradientRules movement_rules() {
  return {
      {"Concat", concat},
      {"DepthToSpace", depth_to_space},
      {"Flatten", view},
      {"Identity", view},
      {"Pad", pad},
      {"Reshape", view},
      {"ReverseSequence", reverse_sequence},
      {"Slice", slice},
      {"SpaceToDepth", space_to_depth},
      {"Split", split},
      {"Squeeze", view},
      {"Tile", tile},
      {"Transpose", transpose},
      {"Trilu", triangle},
      {"Unsqueeze", view},
  };
}

}  // namespace tenon::core::train
