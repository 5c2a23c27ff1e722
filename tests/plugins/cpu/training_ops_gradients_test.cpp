#include <cmath>

#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

// An intermediate value, which a kernel may overwrite in place, unlike a graph input.
ValueId disposable(Network& net, const Dims& dims) { return net.op("Neg", {net.input(dims)}); }

// A random dY with the shape of the pool's output.
ValueId pooled_noise(Network& net, const char* pool, ValueId x, const Attributes& attributes) {
  return net.input(net.dims_of(net.op(pool, {x}, attributes)));
}

TEST_CASE("The gradients of activations match the reference, also at their corners") {
  const std::pair<const char*, Attributes> cases[] = {
      {"ClipGradient", {}},
      {"ClipGradient", {{"min", 0.0F}}},
      {"ClipGradient", {{"min", -3.0F}, {"max", 3.0F}}},
      {"SigmoidGradient", {}},
      {"TanhGradient", {}},
      {"GeluGradient", {}},
      {"GeluGradient", {{"approximate", "tanh"}}},
      {"HardSwishGradient", {}},
      {"SwishGradient", {}},
      {"SwishGradient", {{"alpha", -1.7F}}}};
  for (const auto& [op, attributes] : cases) {
    for (const int64_t size : {3, 40'001}) {
      INFO(std::string(op), " of ", size);
      Network net;
      const ValueId saved = net.input({size});
      net.outputs(net.own_op(op, {saved, disposable(net, {size})}, attributes));
      Arrays inputs = net.inputs();
      for (float& item : inputs[0].items) item = std::round(item * 200) / 8;
      compare_with_reference(net, inputs);
    }
  }
}

TEST_CASE("The gradients of smooth activations stay finite far from zero") {
  for (const auto& [op, attributes] : {std::pair("GeluGradient", Attributes()),
                                       {"GeluGradient", {{"approximate", "tanh"}}},
                                       {"SwishGradient", {}}}) {
    Network net;
    net.outputs(net.own_op(op, {net.input({4}), net.input({4})}, attributes));
    CHECK(run(on_cpu(net), {{{4}, {-1e30F, -200, 200, 1e30F}}, {{4}, {5, 5, 5, 5}}})[0].items ==
          Floats{0, 0, 5, 5});
  }
}

TEST_CASE("The gradients of pools of any geometry match the reference, also where maxima tie") {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    Attributes& attributes = window.attributes;
    attributes.push_back({"ceil_mode", window.pick({0, 1})});
    const Dims dims = window.channels_last(window.pick({1, 3}), window.pick({1, 3, 8, 21, 80}));
    Network net;
    const ValueId x = net.input(dims);
    if (seed % 2) {
      attributes.push_back({"count_include_pad", window.pick({0, 1})});
      const ValueId dy = pooled_noise(net, "AveragePoolChannelsLast", x, attributes);
      attributes.push_back({"input_shape", dims});
      net.outputs(net.own_op("AveragePoolGradient", {dy}, attributes));
    } else {
      net.outputs(net.own_op("MaxPoolGradient",
                             {x, pooled_noise(net, "MaxPoolChannelsLast", x, attributes)},
                             attributes));
    }
    Arrays inputs = net.inputs();
    for (float& item : inputs[0].items) {
      item = item > 0.98F ? NAN : std::floor(item * 3);
      if (item < 0 && seed % 4 == 0) item = -INFINITY;
    }
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("A maximum is found at any tap of a window, whether or not a byte can number them") {
  for (const int64_t taps : {256, 257}) {
    Network net;
    net.outputs(net.own_op("MaxPoolGradient", {net.input({1, taps, taps}), net.input({1, 1, taps})},
                           {{"kernel_shape", Dims{taps}}}));
    Arrays inputs = net.inputs();
    for (int64_t channel = 0; channel < taps; ++channel) inputs[0].items[channel * (taps + 1)] = 2;
    compare_with_reference(net, inputs, 0);
  }
}

TEST_CASE("The gradients of softmax and layer normalisation match the reference") {
  for (const Dims& dims : {Dims{1, 1, 5}, Dims{3, 5, 19}, Dims{7, 41, 96}, Dims{2, 3, 5003}}) {
    CAPTURE(concat(dims));
    Network net;
    const ValueId x = net.op("Add", {net.input(dims), net.number(3)});
    net.outputs(net.own_op("SoftmaxGradient", {net.op("Softmax", {x}), disposable(net, dims)},
                           {{"axis", -1}}));
    for (const size_t outputs : {1, 3})
      net.outputs(net.own_op("LayerNormalizationGradient",
                             {x, net.weights({dims[2]}), disposable(net, dims)}, {}, outputs));
    net.outputs(net.own_op("LayerNormalizationGradient",
                           {x, net.input({dims[1], dims[2]}), net.input(dims)},
                           {{"axis", 1}, {"epsilon", 0.1F}}, 2));
    compare_with_reference(net);
  }
}

TEST_CASE("The gradient of a Gather adds up repeated indices, and refuses those out of range") {
  for (const tenon_element element : {TENON_INT32, TENON_INT64}) {
    Network net;
    const ValueId indices = net.input({9, 40}, element);
    net.outputs(net.own_op("GatherGradient", {indices, net.input({9, 40, 133})},
                           {{"input_shape", Dims{300, 133}}}));
    net.outputs(net.own_op("GatherGradient", {indices, net.input({70, 9, 40})},
                           {{"axis", 1}, {"input_shape", Dims{70, 128}}}));
    compare_with_reference(net);
  }
  Network net;
  net.outputs(
      net.own_op("GatherGradient", {net.list({1, 4}), net.input({2})}, {{"input_shape", Dims{4}}}));
  check_mentions(run_error(on_cpu(net), {{{2}, {1, 2}}}), "index 4 is outside an axis of 4");
}

TEST_CASE("The gradient of a Resize matches the reference in each mode") {
  const Dims dims{2, 10, 8, 35};
  const std::pair<Floats, Dims> cases[] = {
      {{1, 2, 2, 1}, {2, 20, 16, 35}}, {{1, 1, 1, 1}, dims}, {{2, 0.5F, 1.5F, 3}, {4, 5, 12, 105}}};
  for (const char* transformation : {"half_pixel", "align_corners", "asymmetric"}) {
    for (const auto& [scales, resized] : cases) {
      INFO(concat(transformation, scales));
      Network net;
      const ValueId dy = net.input(resized);
      for (const char* mode : {"linear", "nearest"})
        net.outputs(net.own_op("ResizeGradient", {dy},
                               {{"mode", mode},
                                {"coordinate_transformation_mode", transformation},
                                {"input_shape", dims},
                                {"scales", scales},
                                {"roi", Floats{0, 0, 0, 0, 1, 1, 1, 1}}}));
      compare_with_reference(net);
    }
  }
}

TEST_CASE("Reductions over deep or scattered axes match the reference") {
  const std::pair<Dims, Dims> cases[] = {{{4001, 43}, {0}},         {{3, 700, 300}, {1}},
                                         {{40'003, 3}, {0}},        {{2, 50'001}, {1}},
                                         {{5, 7, 6, 9}, {0, 2, 3}}, {{5, 1, 6, 9, 2, 3}, {0, 2, 4}},
                                         {{4, 1, 9}, {1}},          {{3, 0, 40}, {1}}};
  for (const auto& [dims, axes] : cases) {
    INFO(concat(dims, " over ", axes));
    Network net;
    const ValueId x = net.input(dims);
    for (const char* name : {"ReduceSum", "ReduceMean", "ReduceMax"})
      net.output(net.op(name, {x, net.list(axes)}));
    compare_with_reference(net);
  }
}

TEST_CASE("Swish is one kernel") {
  Network net;
  net.output(net.op("Swish", {net.op("Add", {net.input({3, 11}), net.input({11})})}));
  CHECK(compare_with_reference(net) == "cpu:Add+Swish");
}

}  // namespace
}  // namespace tenon::test
