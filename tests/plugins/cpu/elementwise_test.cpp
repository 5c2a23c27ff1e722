#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

constexpr float endless = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

constexpr tenon_element integer_elements[] = {TENON_INT8,  TENON_UINT8,  TENON_INT16, TENON_UINT16,
                                              TENON_INT32, TENON_UINT32, TENON_INT64, TENON_UINT64};

ValueId cast_to(const Network& net, ValueId x, tenon_element element) {
  return net.op("Cast", {x}, {{"to", int64_t{element}}});
}

// Zeros, halves, the limits of each integer and 16-bit type, subnormals, infinities and NaN.
Floats edge_cases() {
  Floats items{not_a_number};
  for (const float item :
       {0.F,     1e-45F,  1e-39F,   3e-8F,    6e-5F,    0.49999997F, 0.5F,        1.F,
        1.5F,    2.F,     2.5F,     3.F,      88.F,     127.9F,      128.F,       255.5F,
        256.F,   2049.F,  32'768.F, 65'519.F, 65'520.F, 65'536.F,    8'388'609.F, 0x1p31F,
        0x1p32F, 0x1p63F, 0x1p64F,  3.4e38F,  endless})
    items.insert(items.end(), {item, -item});
  return items;
}

// How many floats lie between two, or 0 if both are NaN.
int64_t ulps_between(float a, float b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b) ? 0 : INT64_MAX;
  const auto ordered = [](float x) {
    return int64_t{std::bit_cast<int32_t>(std::abs(x))} * (x < 0 ? -1 : 1);
  };
  return std::abs(ordered(a) - ordered(b));
}

// Unlike compare_with_reference, this holds each element to a relative error of its own.
void check_ulps(const Network& net, const Arrays& inputs, int64_t most) {
  const Floats expected = run_on_reference(net, inputs)[0].items;
  for (const Target& target : targets()) {
    const Floats found =
        run(net.session({.backends = {target.backend}}, target.runtime), inputs)[0].items;
    const auto [got, wanted] = std::ranges::mismatch(found, expected, [&](float a, float b) {
      return ulps_between(a, b) <= most && (b != 0 || a != 0 || std::signbit(a) == std::signbit(b));
    });
    CHECK_MESSAGE(got == found.end(), concat(target.name, " has ", *got, " at ",
                                             got - found.begin(), ", not ", *wanted));
  }
}

TEST_CASE("Maths functions are accurate to a few units in the last place, at any magnitude") {
  Floats items = edge_cases();
  for (const float scale : {1e-30F, 1e-3F, 1.F, 5.F, 20.F, 104.F, 8e3F, 3.9e4F, 1e7F, 1e30F})
    for (const float item : noise({800}, 1)) items.push_back(item * scale);
  for (int turns = 1; turns < 25'000; turns += 7)
    items.push_back(static_cast<float>(turns * std::acos(0.0)));
  const Dims dims{std::ssize(items)};
  const std::pair<const char*, int64_t> functions[] = {
      {"Acos", 4},  {"Acosh", 6},    {"Asin", 4},  {"Asinh", 6}, {"Atan", 4},
      {"Atanh", 6}, {"Ceil", 0},     {"Cos", 8},   {"Cosh", 4},  {"Exp", 2},
      {"Floor", 0}, {"Log", 4},      {"Round", 0}, {"Sign", 0},  {"Sin", 8},
      {"Sinh", 4},  {"Softplus", 6}, {"Tan", 12},  {"Tanh", 4}};
  for (const auto& [name, ulps] : functions) {
    CAPTURE(std::string(name));
    Network net;
    net.output(net.op(name, {net.input(dims)}));
    check_ulps(net, {{dims, items}}, ulps);
  }
}

TEST_CASE("Pow has the special cases of C's pow") {
  Floats items = edge_cases();
  for (const float item : noise({40}, 2)) items.push_back(item * 9);
  const int64_t count = std::ssize(items);
  Network net;
  net.output(net.op("Pow", {net.input({count, 1}), net.input({count})}));
  check_ulps(net, {{{count, 1}, items}, {{count}, items}}, 1);
  for (const float exponent : {-1.F, 0.5F, 2.F, 3.F}) {
    Network fixed;
    fixed.output(fixed.op("Pow", {fixed.input({count}), fixed.number(exponent)}));
    check_ulps(fixed, {{{count}, items}}, 2);
  }
}

TEST_CASE("Operators on floats are exact for every pair of edge cases") {
  const Floats items = edge_cases();
  const int64_t count = std::ssize(items);
  for (const tenon_element element : {TENON_FLOAT32, TENON_FLOAT64}) {
    Network net;
    const ValueId a = cast_to(net, net.input({count, 1}), element);
    const ValueId b = cast_to(net, net.input({count}), element);
    for (const char* name : {"Add", "Sub", "Mul", "Div", "Min", "Max", "Equal", "Less",
                             "LessOrEqual", "Greater", "GreaterOrEqual"})
      net.output(net.cast(net.op(name, {a, b})));
    net.output(net.cast(net.op("Mod", {a, b}, {{"fmod", 1}})));
    net.output(net.cast(net.op("PRelu", {net.op("Max", {a, b, a}), b})));
    const ValueId low = cast_to(net, net.input({}), element);
    net.output(net.cast(net.op("Clip", {b, low})));
    net.output(net.cast(net.op("Clip", {b, net.op("Neg", {low}), low})));
    for (const char* name : {"Abs", "IsNaN", "IsInf", "Relu", "Sign", "Sqrt"})
      net.output(net.cast(net.op(name, {b})));
    for (const char* side : {"detect_negative", "detect_positive"})
      net.output(net.op("IsInf", {b}, {{side, 0}}));
    for (const float bound : {2.F, -2.F, not_a_number})
      compare_with_reference(net, {{{count, 1}, items}, {{count}, items}, {{}, {bound}}}, 0);
  }
}

// Outputs the low bits too, which a float would lose.
void output_all_bits(Network& net, ValueId x) {
  const ValueId wide = cast_to(net, x, TENON_INT64);
  net.outputs({wide, cast_to(net, wide, TENON_INT16)});
}

TEST_CASE("Integer operators wrap around, and take any divisor or shift") {
  for (const tenon_element element : integer_elements) {
    CAPTURE(element);
    const auto lowest = static_cast<int64_t>(uint64_t{1} << (tenon_element_bits(element) - 1));
    Network net;
    const ValueId zero = net.input({1}, element);
    const auto at_run = [&](const Dims& dims, const Dims& items) {
      return net.op("Add", {net.integers({element, dims}, items), zero});
    };
    const Dims edges{0, 1, -1, 2, -3, 7, 8, 31, 32, 63, 64, lowest, ~lowest};
    for (const auto& [a, b] : {std::pair(at_run({13, 1}, edges), at_run({78}, edges)),
                               {at_run({201}, {}), at_run({201}, {})}}) {
      for (const char* name : {"Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "BitwiseAnd",
                               "BitwiseOr", "BitwiseXor", "Equal", "Less", "GreaterOrEqual"})
        output_all_bits(net, net.op(name, {a, b}));
      output_all_bits(net, net.op("Mod", {a, b}, {{"fmod", 1}}));
      for (const char* name : {"Abs", "Neg", "Sign", "Relu", "BitwiseNot"})
        output_all_bits(net, net.op(name, {a}));
      output_all_bits(net, net.op("PRelu", {net.op("Sub", {a, b}), b}));
      output_all_bits(net, net.op("Where", {net.op("Less", {a, b}), a, b}));
      if (std::string_view(tenon_element_name(element)).starts_with('u'))
        for (const char* direction : {"LEFT", "RIGHT"})
          output_all_bits(net, net.op("BitShift", {a, b}, {{"direction", direction}}));
    }
    compare_with_reference(net, {{{1}, {0}}}, 0);
  }
}

TEST_CASE("Logic takes any byte but 0 as true") {
  Network net;
  const ValueId a = net.input({70, 1}, TENON_BOOL);
  const ValueId b = net.input({70}, TENON_BOOL);
  for (const char* name : {"And", "Or", "Xor", "Equal"}) net.output(net.op(name, {a, b}));
  net.outputs(
      {net.op("Not", {b}), net.cast(b), net.op("Where", {a, net.input({70}), net.number(2)})});
  Arrays inputs = net.inputs();
  for (size_t i = 0; i < 70; ++i)
    inputs[0].items[i] = inputs[1].items[i] = static_cast<float>(i % 3);
  compare_with_reference(net, inputs, 0);
}

TEST_CASE("Cast truncates, saturates, wraps and rounds between all types") {
  const Floats items = edge_cases();
  const Dims dims{std::ssize(items)};
  constexpr tenon_element others[] = {TENON_BOOL, TENON_FLOAT16, TENON_FLOAT32, TENON_FLOAT64};
  std::vector<tenon_element> elements(std::begin(integer_elements), std::end(integer_elements) - 1);
  elements.insert(elements.end(), std::begin(others), std::end(others));
  for (const tenon_element from : elements) {
    CAPTURE(from);
    Network net;
    const ValueId x = cast_to(net, net.input(dims), from);
    for (const tenon_element to : elements) {
      if (from == TENON_FLOAT64 && to == TENON_FLOAT16) continue;
      net.output(net.cast(cast_to(net, x, to)));
      output_all_bits(net, cast_to(net, x, to));
    }
    compare_with_reference(net, {{dims, items}}, 0);
  }
  Floats ties = items;
  for (int i = 256; i < 300; ++i) ties.push_back(static_cast<float>(i));
  Network net;
  net.output(net.cast(cast_to(net, net.input({std::ssize(ties)}), TENON_BFLOAT16)));
  check_ulps(net, {{{std::ssize(ties)}, ties}}, 0);
}

TEST_CASE("A group of elementwise nodes is one kernel, whatever it broadcasts") {
  const std::array<Dims, 3> shapes[] = {
      {{{2, 700, 3}, {3}, {700, 1}}},   {{{5, 2100}, {5, 1}, {2100}}},
      {{{3, 90, 17}, {3, 1, 17}, {1}}}, {{{40, 7, 49}, {7, 1}, {40, 1, 1}}},
      {{{9, 309}, {309}, {9, 309}}},    {{{0, 4}, {4}, {}}}};
  for (const auto& [dims, first, second] : shapes) {
    CAPTURE(concat(dims));
    Network net;
    const ValueId x = net.input(dims);
    const ValueId wave = net.op("Sin", {net.op("Mul", {x, net.input(first)})});
    const ValueId sum = net.op(
        "Add", {x, net.op("Mul", {net.op("Pow", {wave, net.number(2)}), net.input(second)})});
    net.output(net.op("Where", {net.op("Less", {x, net.number(0)}), wave, sum}));
    CHECK(compare_with_reference(net) == "cpu:Mul+Sin+Pow+Mul+Add+Less+Where");
  }
}

TEST_CASE("A group is right if dynamic dimensions turn out to broadcast one of its results") {
  Network net;
  const ValueId narrow = net.op("Exp", {net.input({5, 1}, TENON_FLOAT32, {0, 1})});
  net.output(net.op("Neg", {net.op("Sub", {narrow, net.input({5, 900}, TENON_FLOAT32, {0, 1})})}));
  check_close(run(on_cpu(net), net.inputs()), run_on_reference(net, net.inputs()));
}

TEST_CASE("A group stops at a value that is read outside it, and at its limits") {
  Network net;
  const ValueId shown = net.op("Neg", {net.input({3000})});
  ValueId sum = shown;
  for (int64_t i = 0; i < 40; ++i)
    sum = net.op("Max", {net.op("Neg", {sum}), net.input({i % 2 ? 1 : 3000}), net.input({1})});
  net.outputs({shown, sum});
  CHECK(compare_exactly(net).starts_with("cpu:Neg cpu:"));
}

TEST_CASE("Quantised functions give the reference's integers, through a table or without one") {
  for (const tenon_element element : {TENON_INT8, TENON_UINT8, TENON_INT16}) {
    for (const int64_t size : {20, 3001}) {
      CAPTURE(concat(element, " ", size));
      const float step = element == TENON_INT16 ? 1.F / 4096 : 1.F / 16;
      const TensorType type = quantized(element, step, element == TENON_UINT8 ? 120 : 0);
      const TensorType fine = quantized(element, step / 8, 3);
      Network net;
      const ValueId x = net.cast(net.op("Mul", {net.input({size}), net.number(9)}), type);
      const ValueId y = net.cast(net.input({size}), fine);
      for (const char* name :
           {"Sigmoid", "Tanh", "Exp", "Gelu", "HardSwish", "Sin", "Floor", "Relu"})
        net.output(net.op_as(fine, name, {x}));
      const ValueId silu = net.op_as(type, "Mul", {x, net.op_as(fine, "Sigmoid", {x})});
      net.output(net.op_as(type, "Relu", {net.op_as(type, "Add", {silu, y})}));
      net.output(net.op_as(type, "Max", {x, net.cast(y, type)}));
      net.output(net.op_as(type, "Where", {net.op("Greater", {x, y}), x, y}));
      net.output(net.op_as(type, "Pow", {y, net.number(0.3F)}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("Quantised Add, Sub and Mul give the reference's integers for every pair of bytes") {
  Floats steps;
  for (int i = -128; i < 128; ++i) steps.push_back(static_cast<float>(i));
  const Floats scales = noise({12, 3}, 5);
  for (size_t i = 0; i < scales.size(); i += 3) {
    const tenon_element element = i % 2 ? TENON_INT8 : TENON_UINT8;
    const int32_t zero = element == TENON_INT8 ? 0 : 128;
    // Equal scales give many ties.
    const auto scale = [&](size_t k) { return i < 6 ? 0.1F : std::abs(scales[i + k]) + 0.01F; };
    Network net;
    const auto operand = [&](const Dims& dims, size_t k) {
      return net.cast(net.op("Mul", {net.input(dims), net.number(scale(k))}),
                      quantized(element, scale(k), zero));
    };
    const ValueId a = operand({256, 1}, 0);
    const ValueId b = operand({256}, 1);
    for (const char* name : {"Add", "Sub", "Mul"})
      net.output(net.op_as(quantized(element, 2 * scale(2), zero - 7), name, {a, b}));
    compare_with_reference(net, {{{256, 1}, steps}, {{256}, steps}}, 0);
  }
}

TEST_CASE("Scales and zero points may vary along an axis, and may be inputs") {
  Network net;
  const ValueId x = net.input({2, 5, 33});
  const ValueId scales = net.input({5});
  const ValueId zeros = net.input({5}, TENON_INT8);
  const ValueId stored =
      net.op("QuantizeLinear", {net.op("Mul", {x, net.number(90)}), scales, zeros}, {{"axis", -2}});
  net.outputs({stored, net.op("DequantizeLinear", {stored, scales, zeros})});
  const TensorType per_axis{TENON_INT8,
                            {2, 5, 33},
                            {},
                            Quantization{{0.01F, 0.02F, 0.1F, 1e-3F, 1}, {1, -2, 3, 0, 9}, 1}};
  net.output(net.cast(net.cast(x, per_axis)));
  compare_exactly(net);
}

TEST_CASE("Quantising along any axis rounds halves to even, saturates and drops NaN") {
  for (const tenon_element element : {TENON_INT8, TENON_UINT8, TENON_INT16, TENON_UINT16}) {
    for (const Dims& dims : {Dims{2, 3, 401}, Dims{150, 3, 1}}) {
      CAPTURE(concat(element, dims));
      Network net;
      const TensorType type{element, dims, {}, Quantization{{0.5F, 1e-5F, -0.01F}, {1, 0, 127}, 1}};
      net.output(net.cast(net.cast(net.input(dims), type)));
      Arrays inputs = net.inputs();
      std::ranges::copy(Floats{0.25F, NAN, INFINITY, 0.75F, -INFINITY, 1e30F, -0.25F, -1e30F},
                        inputs[0].items.begin());
      compare_with_reference(net, inputs, 0);
    }
  }
}

TEST_CASE("Transposes move elements of each size at awkward shapes") {
  for (const tenon_element element : {TENON_INT8, TENON_INT16, TENON_INT32, TENON_INT64}) {
    Network net;
    for (const int64_t channels : {2, 3, 4, 7, 17, 70}) {
      net.output(
          net.op("Transpose", {net.input({2, channels, 331}, element)}, {{"perm", Dims{0, 2, 1}}}));
      net.output(
          net.op("Transpose", {net.input({2, 331, channels}, element)}, {{"perm", Dims{0, 2, 1}}}));
      net.output(
          net.op("Transpose", {net.input({19, 3, channels}, element)}, {{"perm", Dims{2, 1, 0}}}));
      net.output(
          net.op("Transpose", {net.input({3, channels, 29}, element)}, {{"perm", Dims{0, 2, 1}}}));
    }
    net.output(net.op("Transpose", {net.input({259, 277}, element)}));
    net.output(net.op("Expand", {net.input({3, 1}, element), net.list({3, 1100})}));
    compare_exactly(net);
  }
}

}  // namespace
}  // namespace tenon::test
