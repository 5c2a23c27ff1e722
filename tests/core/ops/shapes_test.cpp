// Shape inference for reshaping, data movement and gather operators.
#include "one_node.hpp"

namespace tenon::core::test {

TEST_CASE("Reshape infers -1 even if a copied dimension is dynamic") {
  CHECK(infer("Reshape", {tensor({open_dim, 3, 4}), list({0, -1})}) == "float32[?, 12]");
  CHECK(infer("Reshape", {tensor({open_dim, 3, 4}), list({-1, 4})}) == "float32[?, 4]");
  CHECK(infer("Reshape", {tensor({0, 3}), list({3, 0})}, {{"allowzero", 1}}) == "float32[3, 0]");
}

TEST_CASE("Reshape refuses a shape with another number of elements, naming both") {
  CHECK(infer("Reshape", {tensor({2, 3}), list({7})}) ==
        "cannot reshape [2, 3] to [7]: the element counts 6 and 7 differ");
  CHECK(infer("Reshape", {tensor({2, 3}), list({4, -1})}) ==
        "cannot reshape [2, 3] to [4, -1]: cannot infer -1, as 6 elements do not divide into parts "
        "of 4");
  CHECK(infer("Reshape", {tensor({4}), list({-1, -1})}) ==
        "cannot reshape [4] to [-1, -1]: only one dimension may be negative, and it must be -1");
  CHECK(infer("Reshape", {tensor({4}), list({INT64_MAX, 2})}).ends_with("overflows"));
}

TEST_CASE("Shape inference gives a partial shape if an input's contents are unknown") {
  CHECK(infer("Reshape", {tensor({6}), integers({2})}) == "float32[?, ?]");
  CHECK(infer("Reshape", {tensor({6}), integers({open_dim})}) == "float32[...]");
  CHECK(infer("Reshape", {tensor({6}), integers({int64_t{1} << 40})}) == "float32[...]");
  CHECK(infer("Squeeze", {tensor({open_dim, 1})}) == "float32[...]");
  CHECK(infer("Unsqueeze", {tensor({3}), integers({2})}) == "float32[?, ?, ?]");
  CHECK(infer("Expand", {tensor({3, 1}), integers({3})}) == "float32[?, 3, ?]");
  CHECK(infer("Slice", {tensor({4, 5}), integers({1}), integers({1}), list({1})}) ==
        "float32[4, ?]");
  CHECK(infer("ReduceSum", {tensor({4, 5}), integers({1})}, {{"keepdims", 0}}) == "float32[?]");
}

TEST_CASE("Axes must exist, and be named once") {
  CHECK(infer("Flatten", {tensor({2, 3, 4})}, {{"axis", 3}}) == "float32[24, 1]");
  CHECK(infer("Flatten", {tensor({2, 3, 4})}, {{"axis", 4}}) == "axis 4 is outside [-3, 3]");
  CHECK(infer("Softmax", {tensor({})}) == "a scalar has no axis -1");
  CHECK(infer("Unsqueeze", {tensor({0}), list({0, -3})}) == "[0, -3] names axis 0 twice");
  CHECK(infer("Squeeze", {tensor({1, 2}), list({1})}) == "axis 1 of [1, 2] is not 1");
  CHECK(infer("Transpose", {tensor({2, 3})}, {{"perm", Dims{1, 1}}}) ==
        "perm [1, 1] is not a permutation of the axes of [2, 3]");
}

TEST_CASE("Broadcasting keeps every dimension that is known on one side") {
  CHECK(infer("Add", {tensor({open_dim, 1, open_dim}), tensor({open_dim, 5})}) ==
        "float32[?, ?, 5]");
  CHECK(infer("Less", {tensor({0, 1}), tensor({3})}) == "bool[0, 3]");
  CHECK(infer("Mul", {tensor({2, 3}), tensor({4})}) ==
        "the shapes [2, 3] and [4] do not broadcast");
  CHECK(infer("PRelu", {tensor({1, 3}), tensor({2, 3})}) ==
        "'slope' of shape [2, 3] does not broadcast to [1, 3]");
}

TEST_CASE("Concat and Split check their parts") {
  CHECK(infer("Concat", {tensor({open_dim, 2}), tensor({4, 0})}, {{"axis", -1}}) ==
        "float32[4, 2]");
  CHECK(infer("Concat", {tensor({3, 2}), tensor({4, 2})}, {{"axis", 1}}) ==
        "cannot join [3, 2] and [4, 2] along axis 1");
  CHECK(infer("Split", {tensor({5})}, {{"num_outputs", 2}}, 2) == "float32[3] float32[2]");
  CHECK(infer("Split", {tensor({5}), list({2, 2})}, {}, 2) ==
        "the parts [2, 2] do not add up to 5");
  CHECK(infer("Split", {tensor({5}), list({6, -1})}, {}, 2) ==
        "split [6, -1] has a negative entry");
}

TEST_CASE("A negative dimension in a model is not mistaken for a dynamic one") {
  CHECK(infer("Expand", {tensor({1}), list({-1})}) == "the shape [-1] has a negative entry");
  CHECK(infer("ConstantOfShape", {list({-1})}) == "the shape [-1] has a negative entry");
  CHECK(infer("Tile", {tensor({1}), list({-1})}) == "repeats [-1] has a negative entry");
  CHECK(
      infer("Pad", {tensor({2}), list({-2, -1})}) ==
      "padding axis 0 of [2] by -2 and -1: the negative pads crop more elements than the axis has");
}

TEST_CASE("Slice clamps the most extreme bounds and steps") {
  const OneNode slice("Slice", {tensor({4, 5, 6}), list({INT64_MAX, 1}), list({INT64_MIN, 9}),
                                list({-1, 0}), list({INT64_MIN, 2})});
  CHECK(slice.outcome() == "float32[2, 5, 1]");
  CHECK(slice.canonical("starts") == Dims{1, 0, 5});
  CHECK(slice.canonical("steps") == Dims{2, 1, -6});
  CHECK(infer("Slice", {tensor({4}), list({0}), list({4}), {}, list({0})}) ==
        "the step along axis 0 is zero");
}

TEST_CASE("Pad canonicalizes its pads to all axes, and cannot reflect an empty axis") {
  CHECK(OneNode("Pad", {tensor({2, 3}), list({1, 2}), {}, list({-1})}).canonical("pads") ==
        Dims{0, 1, 0, 2});
  CHECK(infer("Pad", {tensor({0}), list({1, 1})}, {{"mode", "reflect"}}) ==
        "padding axis 0 of [0] by 1 and 1: there is nothing to pad with: only mode 'constant' can "
        "pad an empty axis");
}

TEST_CASE("Gather's indices must fit its data") {
  CHECK(infer("Gather", {tensor({2, 3, 4}), integers({5, 6})}, {{"axis", 1}}) ==
        "float32[2, 5, 6, 4]");
  CHECK(infer("GatherElements", {tensor({2, 3}), integers({9, 4})}) ==
        "indices of shape [9, 4] do not fit data of shape [2, 3]");
  CHECK(infer("GatherND", {tensor({2, 3}), integers({1, 3})}) ==
        "indices of shape [1, 3] do not fit data of shape [2, 3]");
  CHECK(infer("Gather", {list({7, 8}), number(2)}) == "index 2 is outside an axis of 2 elements");
}

TEST_CASE("Range computes its length exactly, and rejects a zero step or a huge length") {
  CHECK(infer("Range", {number(10), number(3), number(-3)}) == "int64[3]");
  CHECK(infer("Range", {number(INT64_MAX - 3), number(INT64_MAX), number(2)}) == "int64[2]");
  CHECK(infer("Range", {number(0), number(1), number(0)}) == "'delta' is zero");
  CHECK(infer("Range", {number(INT64_MIN), number(INT64_MAX), number(1)}).ends_with("too long"));
}

}  // namespace tenon::core::test
