// Tests that are compiled into the test programs of both `cpu` and `opencl`.
#include "plugins/compare.hpp"
#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

TEST_CASE("Weights are read in the order that the file has them") {
  Network net;
  const ValueId x = net.input({1, 9, 8, 5});
  const ValueId mixed = net.op("ConvChannelsLast", {x, net.weights({10, 3, 2, 5})},
                               {{"weight_perm", Dims{0, 3, 1, 2}}});
  net.output(net.op("ConvChannelsLast", {mixed, net.weights({1, 3, 3, 10})},
                    {{"weight_perm", Dims{3, 0, 1, 2}},
                     {"group", 10},
                     {"auto_pad", "SAME_UPPER"},
                     {"strides", Dims{2, 2}}}));
  const std::string kernel = targets()[0].backend + ":ConvChannelsLast";
  CHECK(compare_with_reference(net) == kernel + " " + kernel);
}

TEST_CASE("Pools of any geometry match the reference") {
  for (uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, 2);
    window.attributes.push_back({"ceil_mode", window.pick({0, 1})});
    if (seed % 2) window.attributes.push_back({"count_include_pad", window.pick({0, 1})});
    Network net;
    const ValueId x = net.input(window.image(window.pick({1, 2}), window.pick({1, 3, 8, 21, 40})));
    net.output(net.op(seed % 2 ? "AveragePool" : "MaxPool", {x}, window.attributes));
    net.output(net.op(seed % 2 ? "GlobalAveragePool" : "GlobalMaxPool", {x}));
    compare_with_reference(net);
  }
}

TEST_CASE("Resize takes the reference's samples in each mode") {
  const Floats scales[] = {{1, 1, 2, 2}, {1, 0.6F, 2.5F, 1}, {1, 1, 1, 1}, {2, 1.05F, 0.2F, 3}};
  for (const char* transformation : {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                     "align_corners", "asymmetric"}) {
    for (const Floats& factors : scales) {
      CAPTURE(concat(transformation, factors));
      Network net;
      const std::vector<ValueId> inputs{
          net.input({2, 10, 7, 5}), {}, must(net.builder().constant(factors))};
      const Attribute where{"coordinate_transformation_mode", transformation};
      net.output(net.op("Resize", inputs, {where, {"mode", "linear"}}));
      for (const char* rounding : {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})
        net.output(net.op("Resize", inputs, {where, {"nearest_mode", rounding}}));
      if (targets()[0].backend == "opencl") {  // `cpu` has no kernel for these.
        net.output(net.op("Resize", inputs, {where, {"mode", "cubic"}}));
        for (const char* mode : {"linear", "cubic"})
          net.output(net.op("Resize", inputs,
                            {where, {"mode", mode}, {"antialias", 1}, {"exclude_outside", 1}}));
      }
      compare_with_reference(net);
    }
  }
}

}  // namespace
}  // namespace tenon::test
