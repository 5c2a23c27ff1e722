#include <cmath>
#include <limits>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

// Channels first and last, one to three axes, and axes that are not adjacent.
const std::pair<Dims, Dims> resizings[] = {{{2, 3, 9, 21}, {2, 3, 18, 42}},
                                           {{1, 2, 50, 130}, {1, 2, 21, 47}},
                                           {{1, 9, 7, 21}, {1, 40, 33, 21}},
                                           {{2, 30, 11, 3}, {2, 13, 40, 3}},
                                           {{1, 6, 90, 4}, {1, 17, 9, 4}},
                                           {{3, 200}, {3, 7}},
                                           {{5, 70}, {12, 70}},
                                           {{2, 4, 5, 6}, {2, 9, 3, 14}},
                                           {{4, 3, 5}, {7, 3, 11}},
                                           {{1, 1, 1}, {1, 3, 2}},
                                           {{4, 6}, {4, 6}}};

std::vector<Attributes> resize_modes() {
  const auto with = [](const char* mode, const char* transformation, Attributes more = {}) {
    more.insert(more.end(), {{"mode", mode}, {"coordinate_transformation_mode", transformation}});
    return more;
  };
  return {with("nearest", "asymmetric", {{"nearest_mode", "floor"}}),
          with("nearest", "tf_crop_and_resize", {{"extrapolation_value", 0.5F}}),
          with("linear", "half_pixel"),
          with("linear", "align_corners"),
          with("linear", "half_pixel", {{"antialias", 1}}),
          with("linear", "tf_crop_and_resize", {{"extrapolation_value", -0.25F}}),
          with("cubic", "pytorch_half_pixel"),
          with("cubic", "half_pixel", {{"antialias", 1}, {"exclude_outside", 1}})};
}

std::vector<ValueId> resize_operands(const Network& net, ValueId x, const Dims& sizes) {
  Floats roi(sizes.size(), 0);
  roi.resize(2 * sizes.size(), 1);
  roi[sizes.size() - 1] = roi[sizes.size() - 2] = -0.2F;
  roi.back() = 1.3F;
  return {x, must(net.builder().constant(roi)), {}, net.list(sizes)};
}

TEST_CASE("Resize agrees with reference in every mode, also around NaN and infinity") {
  for (const auto& [from, to] : resizings) {
    CAPTURE(concat(from, to));
    Network net;
    const ValueId x = net.input(from);
    for (const Attributes& mode : resize_modes())
      net.output(net.op("Resize", resize_operands(net, x, to), mode));
    Arrays inputs = net.inputs();
    compare_with_reference(net, inputs);
    inputs[0].items.front() = std::numeric_limits<float>::infinity();
    inputs[0].items[inputs[0].items.size() / 2] = std::nanf("");
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("A quantised or 8-bit Resize gives exactly the integers of reference") {
  const TensorType types[] = {quantized(TENON_INT8, 0.009F, -7),
                              quantized(TENON_UINT8, 0.007F, 120), quantized(TENON_INT16, 4e-5F)};
  size_t seed = 0;
  for (const auto& [from, to] : resizings) {
    CAPTURE(concat(from, to));
    Network net;
    const ValueId reals = net.input(from);
    const ValueId bytes = net.input(from, TENON_INT8);
    for (const Attributes& mode : resize_modes()) {
      const ValueId x = net.cast(reals, types[++seed % 3]);
      for (const TensorType& type : types)
        net.output(net.cast(net.op_as(type, "Resize", resize_operands(net, x, to), mode)));
      net.output(net.op("Resize", resize_operands(net, bytes, to), mode));
    }
    compare_exactly(net);
  }
}

TEST_CASE("A final Resize has its Transpose on the smaller side") {
  for (const int64_t side : {4, 32}) {
    Network net;
    const ValueId scores = net.conv(net.input({1, 3, 8, 8}), 5, 3);
    net.output(
        net.op("Resize", {scores, {}, {}, net.list({1, 5, side, side})}, {{"mode", "linear"}}));
    CHECK(compare_with_reference(net).ends_with(side > 8 ? "cpu:Resize" : "cpu:Transpose"));
  }
}

TEST_CASE("GridSample agrees with reference in every mode, inside and outside the image") {
  const std::pair<Dims, Dims> cases[] = {{{2, 3, 7, 9}, {2, 30, 21, 2}},
                                         {{1, 9, 1, 20}, {1, 5, 3, 2}},
                                         {{1, 2, 3, 4, 5}, {1, 3, 5, 4, 3}}};
  for (const auto& [image, points] : cases) {
    CAPTURE(concat(image));
    Network net;
    const std::vector operands{net.input(image), net.input(points)};
    for (const char* mode : {"nearest", "linear", "cubic"})
      for (const char* padding : {"zeros", "border", "reflection"})
        for (const int64_t aligns : {0, 1})
          net.output(
              net.op("GridSample", operands,
                     {{"mode", mode}, {"padding_mode", padding}, {"align_corners", aligns}}));
    Arrays inputs = net.inputs();
    Floats& grid = inputs[1].items;
    for (size_t i = 0; i < grid.size(); ++i)
      grid[i] = i % 3 == 0 ? std::round(grid[i] * 14) / 4 : grid[i] * 1.2F;
    grid[1] = std::nanf("");
    grid[4] = -std::numeric_limits<float>::infinity();
    grid[9] = 1e20F;
    compare_with_reference(net, inputs);
  }
}

TEST_CASE("RoiAlign agrees with reference for regions of any size and place") {
  const Floats corners{0,   0,   40, 30, 3.3F, 5.1F, 9.7F, 6, -9, -20, 11,    70,    100,  100,
                       110, 120, 30, 20, 4,    2,    7,    7, 7,  7,   -1e6F, -1e5F, 1e6F, 1e5F};
  Network net;
  const std::vector operands{net.input({2, 19, 15, 45}), net.input({7, 4}),
                             net.input({7}, TENON_INT64)};
  for (const char* transformation : {"half_pixel", "output_half_pixel"})
    for (const int64_t ratio : {0, 1, 3})
      net.output(net.op("RoiAlign", operands,
                        {{"coordinate_transformation_mode", transformation},
                         {"sampling_ratio", ratio},
                         {"spatial_scale", ratio == 1 ? 1.F : 0.6F},
                         {"output_height", 3},
                         {"output_width", ratio == 3 ? 18 : 7}}));
  Arrays inputs{net.inputs()[0], {{7, 4}, corners}, {{7}, {0, 1, 1, 0, 0, 1, 0}}};
  compare_with_reference(net, inputs);
  inputs[2].items[3] = 2;
  check_mentions(run_error(on_cpu(net), inputs), "region 3 names an image outside the batch of 2");
  inputs[1].items[5] = std::nanf("");
  check_mentions(run_error(on_cpu(net), inputs), "region 1 has a corner at");
}

}  // namespace
}  // namespace tenon::test
