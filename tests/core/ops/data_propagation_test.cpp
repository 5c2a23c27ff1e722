// Data propagation: the contents of small integer tensors that shape inference computes.
#include "one_node.hpp"

namespace tenon::core::test {
namespace {

Operand matrix(int64_t rows, const Dims& items) {
  return {{TENON_INT64, {rows, std::ssize(items) / rows}}, Constant::of(items)};
}

std::string propagated(std::string_view op, const std::vector<Operand>& operands,
                       Attributes attributes = {}) {
  return OneNode(op, operands, std::move(attributes)).propagated();
}

}  // namespace

TEST_CASE("Shape, Size, Range and ConstantOfShape propagate data") {
  CHECK(propagated("Shape", {tensor({open_dim, 3, 4})}, {{"start", 1}}) == "3, 4");
  CHECK(propagated("Shape", {tensor({open_dim, 3, 4})}) == "unknown");
  CHECK(propagated("Size", {tensor({3, 4})}) == "12");
  CHECK(propagated("Range", {number(7), number(0), number(-3)}) == "7, 4, 1");
  CHECK(propagated("Range", {number(0), number(65), number(1)}) == "unknown");
  const TensorAttribute five{{TENON_INT64, {1}}, Constant::of(Dims{5})};
  CHECK(propagated("ConstantOfShape", {list({1, 2})}, {{"value", five}}) == "5, 5");
}

TEST_CASE("Data movement operators propagate small integer tensors of any rank") {
  const Operand pads = matrix(3, {1, 2, 3, 4, 5, 6});
  CHECK(propagated("Gather", {list({5, 6, 7}), number(-1)}) == "7");
  CHECK(propagated("Gather", {pads, list({1, 0})}, {{"axis", 1}}) == "2, 1, 4, 3, 6, 5");
  CHECK(propagated("Concat", {list({1}), list({}), list({2})}, {{"axis", 0}}) == "1, 2");
  CHECK(propagated("Concat", {matrix(3, {7, 8, 9}), pads}, {{"axis", 1}}) ==
        "7, 1, 2, 8, 3, 4, 9, 5, 6");
  CHECK(propagated("Slice", {pads, list({-1}), list({0}), {}, list({-1})}) == "5, 6, 3, 4");
  CHECK(propagated("Transpose", {pads}) == "1, 3, 5, 2, 4, 6");
  CHECK(propagated("Expand", {matrix(2, {1, 2}), list({2})}) == "1, 1, 2, 2");
  CHECK(propagated("Cast", {pads}, {{"to", int64_t{TENON_INT32}}}) == "1, 2, 3, 4, 5, 6");
  CHECK(propagated("CastLike", {list({5}), integers({9})}) == "5");
}

TEST_CASE("Arithmetic propagates data only where the result is exact") {
  CHECK(propagated("Sub", {matrix(2, {10, 20}), list({1, 2})}) == "9, 8, 19, 18");
  CHECK(propagated("Div", {list({7, -7}), number(2)}) == "3, -3");
  CHECK(propagated("Mod", {list({7, 8}), number(4)}) == "3, 0");
  CHECK(propagated("Min", {list({1, 9}), number(5), list({0, 7})}) == "0, 5");
  CHECK(propagated("Max", {list({1, 9}), number(5)}) == "5, 9");
  CHECK(propagated("Neg", {list({1, -2})}) == "-1, 2");
  CHECK(propagated("Abs", {list({1, -2})}) == "1, 2");
  CHECK(propagated("ReduceProd", {list({2, 3, 4})}) == "24");
  const Operand flags{{TENON_BOOL, {2}}, Constant::of(std::vector<uint8_t>{1, 0})};
  CHECK(propagated("Where", {flags, number(1), list({-1, 8})}) == "1, 8");

  CHECK(propagated("Div", {list({7}), number(0)}) == "unknown");
  CHECK(propagated("Mul", {list({INT64_MAX}), number(2)}) == "unknown");
  CHECK(propagated("ReduceSum", {matrix(2, {1, 2, 3, 4}), list({0})}) == "unknown");
}

}  // namespace tenon::core::test
