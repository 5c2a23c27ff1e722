#include "import/axes.hpp"

#include <algorithm>
#include <numeric>

namespace tenon::onnx {
namespace {

// No tensor has this many axes, and arithmetic on a smaller number cannot overflow.
constexpr int64_t max_axis = int64_t{1} << 30;

bool check_axis(Formula& formula, ValueId value, int64_t axis) {
  const int64_t rank = formula.rank(value).value_or(max_axis);
  if (axis < -rank || axis >= rank) formula.fail(invalid("axis ", axis, " is out of range"));
  return static_cast<bool>(formula.status());
}

// The extents of the axes from `first` on, where a negative axis has been counted past the end.
ValueId extents_from(Formula& formula, ValueId value, int64_t first) {
  return formula.shape(value, first == 0 ? to_end : first);
}

}  // namespace

ValueId stack(Formula& formula, const Values& values, int64_t axis) {
  const ValueId axes = formula.list({axis});
  Values layers;
  for (const ValueId value : values) layers.push_back(formula.add({"Unsqueeze", {value, axes}}));
  return formula.join(layers, axis);
}

ValueId move_first_axis(Formula& formula, ValueId value, int64_t axis) {
  if (axis == 0 || !check_axis(formula, value, axis)) return value;
  if (const auto rank = formula.rank(value)) {
    Dims perm(static_cast<size_t>(*rank));
    std::iota(perm.begin(), perm.end(), 0);
    std::rotate(perm.begin(), perm.begin() + 1, perm.begin() + (axis + *rank) % *rank + 1);
    return formula.add({"Transpose", {value}, {{"perm", perm}}});
  }
  // Any tensor has three groups of axes: the first, those that it passes, and the rest.
  const ValueId first = formula.shape(value, 0, 1);
  const ValueId passed = formula.shape(value, 1, axis == -1 ? to_end : axis + 1);
  const ValueId rest = extents_from(formula, value, axis + 1);
  const Values groups{first, formula.add({"ReduceProd", {passed}}),
                      formula.add({"ReduceProd", {rest}})};
  const ValueId grouped = formula.add(formula.reshaping(value, groups));
  const ValueId moved = formula.add({"Transpose", {grouped}, {{"perm", Dims{1, 0, 2}}}});
  return formula.add(formula.reshaping(moved, {passed, first, rest}));
}

ValueId merge_axes(Formula& formula, ValueId value, int64_t axis) {
  if (!check_axis(formula, value, axis) || !check_axis(formula, value, axis + 1)) return value;
  const ValueId pair = formula.shape(value, axis, axis == -2 ? to_end : axis + 2);
  const Values parts{formula.shape(value, 0, axis), formula.add({"ReduceProd", {pair}}),
                     extents_from(formula, value, axis + 2)};
  return formula.add(formula.reshaping(value, parts));
}

ValueId length_of(Formula& formula, ValueId value, int64_t axis) {
  return formula.add({"Gather", {formula.shape(value), formula.index(axis)}});
}

}  // namespace tenon::onnx
