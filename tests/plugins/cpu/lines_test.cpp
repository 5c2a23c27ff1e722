// The operators that work along an axis.
#include <algorithm>
#include <cmath>
#include <limits>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

// Along axis 1, these have short and long rows, and narrow and wide sets of columns.
std::vector<Dims> line_shapes() {
  return {{300, 2, 1}, {70, 21, 1}, {5, 197, 1},   {2, 9001, 1}, {2, 1500, 3},
          {3, 5, 2},   {2, 40, 17}, {1, 300, 330}, {4, 1, 9},    {0, 3, 2}};
}

TEST_CASE("Integer reductions, searches and scans are exact along any axis") {
  for (const tenon_element element :
       {TENON_INT8, TENON_UINT8, TENON_INT16, TENON_INT32, TENON_INT64}) {
    for (const Dims& dims : line_shapes()) {
      CAPTURE(concat(element, dims));
      Network net;
      const ValueId x = net.input(dims, element);
      for (const char* name : {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"})
        for (const Dims& axes : {Dims{1}, Dims{0, 2}})
          net.output(net.op(name, {x, net.list(axes)}));
      for (const int64_t flag : {0, 1}) {
        net.output(net.op(flag ? "ArgMax" : "ArgMin", {x}, {{"axis", 1}}));
        net.output(net.op("ArgMax", {x}, {{"axis", 1}, {"select_last_index", flag}}));
        net.output(net.op("CumSum", {x, net.integers({TENON_INT32, {}}, {-2})},
                          {{"reverse", flag}, {"exclusive", flag}}));
      }
      net.output(net.op("ReduceMax",
                        {net.op("Equal", {x, net.integers({element, {}}, {5})}), net.list({1})}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("Float operators work along any axis, and keep NaN and infinities") {
  for (const Dims& dims : line_shapes()) {
    CAPTURE(concat(dims));
    Network net;
    const ValueId x = net.input(dims);
    for (const char* name : {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"})
      net.output(net.op(name, {x, net.list({1})}));
    for (const char* name : {"ArgMax", "ArgMin", "Hardmax", "Softmax", "LogSoftmax"})
      net.output(net.op(name, {x}, {{"axis", 1}}));
    net.output(net.op("ArgMin", {x}, {{"axis", 1}, {"select_last_index", 1}}));
    for (const char* name : {"CumSum", "CumProd"})
      net.output(net.op(name, {x, net.integers({TENON_INT64, {}}, {1})}));
    Arrays inputs = net.inputs();
    Floats& items = inputs[0].items;
    for (float& item : items) item = item * 0.2F + 1;
    compare_with_reference(net, inputs);
    if (items.empty()) continue;
    items[items.size() / 3] = std::nanf("");
    items[items.size() - 1] = std::numeric_limits<float>::infinity();
    items[0] = -std::numeric_limits<float>::infinity();
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("A reduction of nothing gives its starting value") {
  for (const tenon_element element : {TENON_FLOAT32, TENON_INT16, TENON_UINT8}) {
    Network net;
    for (const Dims& dims : {Dims{3, 0}, Dims{3, 0, 20}})
      for (const char* name : {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"})
        net.output(net.op(name, {net.input(dims, element), net.list({1})}));
    compare_exactly(net);
  }
}

TEST_CASE("Quantised reductions and Softmax give the reference's integers") {
  for (const tenon_element element : {TENON_INT8, TENON_UINT8, TENON_INT16}) {
    for (const Dims& dims : line_shapes()) {
      CAPTURE(concat(element, dims));
      const float step = element == TENON_INT16 ? 1.F / 32'768 : 1.F / 256;
      const TensorType type = quantized(element, step * 21, element == TENON_UINT8 ? 131 : -3);
      Network net;
      const ValueId x = net.cast(net.op("Mul", {net.input(dims), net.number(9)}), type);
      for (const char* name : {"ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin"})
        for (const auto& result :
             {std::optional(type), std::optional(quantized(element, step * 300, 7)),
              std::optional<TensorType>()})
          net.output(net.op_as(result, name, {x, net.list({1})}));
      net.output(net.op_as(type, "ReduceMean", {x, net.list({0, 2})}));
      net.output(net.op("ArgMax", {x}, {{"axis", 1}}));
      net.output(net.op_as(type, "CumSum", {x, net.integers({TENON_INT64, {}}, {1})}));
      net.output(net.op_as(quantized(element, step), "Softmax", {x}, {{"axis", 1}}));
      compare_exactly(net);
    }
  }
}

TEST_CASE("LogSoftmax keeps the tiny result of the likeliest class") {
  for (const int64_t classes : {3, 100}) {
    Floats scores(classes, -30);
    scores[1] = 0;
    Network net;
    net.output(net.op("LogSoftmax", {net.input({1, classes})}));
    for (const Target& target : targets()) {
      const float found =
          run(net.session({}, target.runtime), {{{1, classes}, scores}})[0].items[1];
      CHECK(found / std::exp(-30.0) == doctest::Approx(1 - classes).epsilon(1e-4));
    }
  }
}

TEST_CASE("Each normalisation is one kernel, and is accurate beside a large mean") {
  for (const Dims& dims :
       {Dims{2, 6, 1, 1}, Dims{2, 12, 3, 3}, Dims{1, 18, 5, 17}, Dims{2, 6, 70, 131}}) {
    CAPTURE(concat(dims));
    Network net;
    const ValueId x = net.input(dims);
    const ValueId each = net.weights({dims[1]});
    net.output(net.op("InstanceNormalization", {x, each, net.weights({dims[1]})}));
    net.output(
        net.op("GroupNormalization", {x, each, net.weights({dims[1]})}, {{"num_groups", 3}}));
    net.output(
        net.op("LayerNormalization", {x, net.weights({1, 1, dims[3]}), net.weights({dims[3]})}));
    net.output(net.op("RMSNormalization", {x, net.weights({dims[2], dims[3]})}, {{"axis", -2}}));
    net.output(net.op("LRN", {x}, {{"size", 4}, {"alpha", 0.3F}}));
    Arrays inputs = net.inputs();
    CHECK(compare_with_reference(net, inputs) ==
          "cpu:InstanceNormalization cpu:GroupNormalization cpu:LayerNormalization "
          "cpu:RMSNormalization cpu:LRN");
    for (float& item : inputs[0].items) item += 1e5F;
    compare_with_reference(net, inputs);
    std::ranges::fill(inputs[0].items, -173100.45F);
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("Normalisations and ArgMax follow the channel order of the convolutions before them") {
  for (const int64_t channels : {3, 36}) {
    Network net;
    const auto each = [&] { return net.weights({channels}); };
    ValueId x = net.conv(net.input({2, 5, 31, 29}), channels, 1);
    x = net.conv(net.op("InstanceNormalization", {x, each(), each()}), channels, 3);
    x = net.op("GroupNormalization", {x, each(), each()}, {{"num_groups", 3}, {"epsilon", 0.5F}});
    net.output(net.op("ArgMax", {x}, {{"axis", 1}, {"keepdims", 0}}));
    net.output(net.op("ReduceMax", {net.op("LogSoftmax", {x}, {{"axis", 1}}), net.list({2, 3})}));
    const std::string steps = compare_with_reference(net);
    check_mentions(steps, "cpu:GroupNormalizationChannelsLast");
    CHECK(steps.rfind("Transpose") == steps.find("Transpose"));
  }
}

}  // namespace
}  // namespace tenon::test
