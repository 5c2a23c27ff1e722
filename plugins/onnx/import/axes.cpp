#include "import/axes.hpp"

#include <algorithm>
#include <numeric>

namespace tenon::onnx {
namespace {

// The bound on an axis when the rank is unknown. It keeps `axis + 2` from overflowing.
constexpr int64_t max_axis = int64_t{1} << 30;

bool check_axis(Emitter& emitter, ValueId value, int64_t axis) {
  const int64_t rank = emitter.rank(value).value_or(max_axis);
  if (axis < -rank || axis >= rank) emitter.fail(invalid("axis ", axis, " is out of range"));
  return static_cast<bool>(emitter.status());
}

// shape[first:], except that 0 means "past the end": callers get it by counting up from -1.
ValueId dims_from(Emitter& emitter, ValueId value, int64_t first) {
  return emitter.shape(value, first == 0 ? to_end : first);
}

}  // namespace

ValueId stack(Emitter& emitter, const Values& values, int64_t axis) {
  const ValueId axes = emitter.list({axis});
  Values layers;
  for (const ValueId value : values) layers.push_back(emitter.add({"Unsqueeze", {value, axes}}));
  return emitter.join(layers, axis);
}

ValueId move_first_axis(Emitter& emitter, ValueId value, int64_t axis) {
  if (axis == 0 || !check_axis(emitter, value, axis)) return value;
  if (const auto rank = emitter.rank(value)) {
    Dims perm(static_cast<size_t>(*rank));
    std::iota(perm.begin(), perm.end(), 0);
    std::rotate(perm.begin(), perm.begin() + 1, perm.begin() + (axis + *rank) % *rank + 1);
    return emitter.add({"Transpose", {value}, {{"perm", perm}}});
  }
  // The rank is unknown, so transpose a 3-D view: [first axis, axes that it moves past, the rest].
  const ValueId first = emitter.shape(value, 0, 1);
  const ValueId passed = emitter.shape(value, 1, axis == -1 ? to_end : axis + 1);
  const ValueId rest = dims_from(emitter, value, axis + 1);
  const Values groups{first, emitter.add({"ReduceProd", {passed}}),
                      emitter.add({"ReduceProd", {rest}})};
  const ValueId grouped = emitter.add(emitter.reshape_node(value, groups));
  const ValueId moved = emitter.add({"Transpose", {grouped}, {{"perm", Dims{1, 0, 2}}}});
  return emitter.add(emitter.reshape_node(moved, {passed, first, rest}));
}

ValueId merge_axes(Emitter& emitter, ValueId value, int64_t axis) {
  if (!check_axis(emitter, value, axis) || !check_axis(emitter, value, axis + 1)) return value;
  const ValueId pair = emitter.shape(value, axis, axis == -2 ? to_end : axis + 2);
  const Values parts{emitter.shape(value, 0, axis), emitter.add({"ReduceProd", {pair}}),
                     dims_from(emitter, value, axis + 2)};
  return emitter.add(emitter.reshape_node(value, parts));
}

ValueId length_of(Emitter& emitter, ValueId value, int64_t axis) {
  return emitter.add({"Gather", {emitter.shape(value), emitter.index(axis)}});
}

ValueId split_heads(Emitter& emitter, ValueId value, int64_t heads) {
  const ValueId split = emitter.add({"Reshape", {value, emitter.list({0, 0, heads, -1})}});
  return emitter.add({"Transpose", {split}, {{"perm", Dims{0, 2, 1, 3}}}});
}

NewNode merge_heads(Emitter& emitter, ValueId value, int64_t width) {
  const ValueId by_token = emitter.add({"Transpose", {value}, {{"perm", Dims{0, 2, 1, 3}}}});
  return {"Reshape", {by_token, emitter.list({0, 0, width})}};
}

}  // namespace tenon::onnx
