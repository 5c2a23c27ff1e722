#include <cmath>
#include <limits>

#include "plugins/compare.hpp"

namespace tenon::test {
namespace {

// Pseudo-random indices from -extent to extent - 1.
ValueId indices_into(Network& net, int64_t extent, const Dims& dims,
                     tenon_element element = TENON_INT64) {
  Dims items;
  for (const float x : noise({997}, 3))
    items.push_back(static_cast<int64_t>(std::floor(x * 0.999F * static_cast<float>(extent))));
  return net.integers({element, dims}, items);
}

// Few distinct values, so that there are many ties, with NaN, infinities and both zeros among them.
Arrays awkward_inputs(const Network& net) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Floats odd{std::nanf(""), infinity, -infinity, -0.F, 0.F, -std::nanf("")};
  Arrays inputs = net.inputs();
  for (Array& input : inputs)
    for (size_t i = 0; i < input.items.size(); ++i)
      input.items[i] =
          i % 23 == 5 ? odd[i / 23 % odd.size()] : std::round(input.items[i] * 20) / 20;
  return inputs;
}

TEST_CASE("Gather copies slices of every size") {
  for (const int64_t inner : {1, 2, 3, 4, 5, 8, 13, 16, 27, 33, 64, 65, 200, 513}) {
    CAPTURE(inner);
    Network net;
    for (const tenon_element element : {TENON_INT8, TENON_FLOAT32}) {
      const ValueId x = net.input({3, 11, inner}, element);
      net.output(net.op("Gather", {x, indices_into(net, 11, {2, 300})}, {{"axis", 1}}));
      net.output(net.op("Gather", {x, indices_into(net, 3, {}, TENON_INT32)}));
    }
    compare_exactly(net);
  }
}

TEST_CASE("Gathers and scatters of elements and of tuples agree with reference") {
  for (const tenon_element element : {TENON_FLOAT32, TENON_INT32, TENON_INT64}) {
    Network net;
    const Dims dims{5, 40, 7};
    const ValueId x = net.input(dims, element);
    for (int64_t axis = 0; axis < 3; ++axis) {
      for (const Dims& picked : {dims, Dims{4, 33, 3}, Dims{1, 1, 1}, Dims{5, 40, 1}}) {
        const ValueId indices =
            indices_into(net, dims[axis], picked, axis == 1 ? TENON_INT32 : TENON_INT64);
        const ValueId gathered = net.op("GatherElements", {x, indices}, {{"axis", axis}});
        net.output(gathered);
        for (const char* reduction : {"none", "add", "max", "min"})
          net.output(net.op("ScatterElements", {x, indices, net.input(picked, element)},
                            {{"axis", axis}, {"reduction", reduction}}));
      }
    }
    for (const int64_t depth : {1, 2, 3}) {
      const ValueId tuples = indices_into(net, 5, {5, 150, depth});
      const ValueId gathered = net.op("GatherND", {x, tuples});
      net.output(gathered);
      if (depth < 3) net.output(net.op("GatherND", {x, tuples}, {{"batch_dims", 1}}));
      // The second scatter may overwrite the first one's result.
      const ValueId first = net.op("ScatterND", {x, tuples, gathered}, {{"reduction", "add"}});
      const ValueId few = indices_into(net, 5, {2, depth});
      const ValueId second =
          net.op("ScatterND", {first, few, net.op("GatherND", {x, few})}, {{"reduction", "mul"}});
      net.output(net.op("ScatterND", {second, few, net.op("GatherND", {x, few})}));
    }
    compare_with_reference(net, element == TENON_FLOAT32 ? awkward_inputs(net) : net.inputs(), 0);
  }
}

TEST_CASE("An index that is out of range is an error that names it") {
  for (const std::string op : {"Gather", "GatherElements", "GatherND", "ScatterND"}) {
    for (const float bad : {9.F, -10.F}) {
      Network net;
      const Dims dims = op.ends_with("ND") ? Dims{700, 1} : Dims{700};
      std::vector operands{net.input({9}), net.input(dims, TENON_INT64)};
      if (op == "ScatterND") operands.push_back(net.weights({700}));
      net.output(net.op(op, operands));
      Arrays inputs{{{9}, Floats(9)}, {dims, Floats(700, -9)}};
      inputs[1].items[650] = bad;
      check_mentions(run_error(on_cpu(net), inputs),
                     concat("index ", static_cast<int>(bad), " is outside an axis of 9"));
    }
  }
}

TEST_CASE("NonZero, Compress and Trilu agree with reference") {
  for (const Dims& dims : {Dims{3, 70, 190}, Dims{1, 1, 1}, Dims{2, 0, 3}, Dims{4, 9, 1}}) {
    CAPTURE(concat(dims));
    Network net;
    const ValueId x = net.input(dims);
    net.output(net.op("NonZero", {x}));
    const auto flags = [&](int64_t count) {
      return net.integers({TENON_BOOL, {count}}, {1, 0, 0});
    };
    net.output(net.op("Compress", {x, flags(30000)}));
    for (const int64_t axis : {0, 1, 2})
      net.output(net.op("Compress", {x, flags(50)}, {{"axis", axis}}));
    for (const int64_t k : {int64_t{0}, int64_t{-3}, int64_t{5}, int64_t{1000}, int64_t{-1000}})
      for (const int64_t upper : {0, 1})
        net.output(net.op("Trilu", {x, net.integers({TENON_INT64}, {k})}, {{"upper", upper}}));
    compare_with_reference(net, awkward_inputs(net), 0);
  }
  Network net;
  for (const tenon_element element : {TENON_INT8, TENON_INT16, TENON_INT64})
    net.output(net.op("NonZero", {net.input({40, 50}, element)}));
  net.output(net.op("NonZero", {net.input({})}));
  compare_exactly(net);
}

TEST_CASE("OneHot agrees with reference") {
  Network net;
  const ValueId values = net.input({2});
  for (const tenon_element element : {TENON_FLOAT32, TENON_INT32, TENON_INT64}) {
    const ValueId indices = net.input({6, 30}, element);
    for (const int64_t axis : {0, 1, -1})
      net.output(
          net.op("OneHot", {indices, net.integers({TENON_INT64}, {70}), values}, {{"axis", axis}}));
  }
  compare_exactly(net);
}

TEST_CASE("ConstantOfShape and Range follow the shape of each run") {
  Network net;
  const ValueId shape = net.op("Shape", {net.input({300, 5}, TENON_FLOAT32, {0})});
  net.output(net.op("ConstantOfShape", {shape}));
  const ValueId length = net.op("Gather", {shape, net.integers({TENON_INT64}, {0})});
  net.output(net.op("Range",
                    {net.integers({TENON_INT64}, {-7}), length, net.integers({TENON_INT64}, {2})}));
  const Session session = on_cpu(net);
  for (const int64_t rows : {300, 2000}) {
    const Arrays inputs{{{rows, 5}, Floats(rows * 5)}};
    CHECK(run(session, inputs) == run_on_reference(net, inputs));
  }
}

TEST_CASE("TopK orders ties, NaN and both zeros as reference does") {
  const std::pair<Dims, int64_t> cases[] = {{{3, 5000}, 1},  {{3, 5000}, 7}, {{2, 5000}, 300},
                                            {{1, 900}, 900}, {{40, 3}, 2},   {{2, 130, 5}, 4}};
  for (const auto& [dims, k] : cases) {
    for (const tenon_element element : {TENON_FLOAT32, TENON_INT32, TENON_INT8}) {
      CAPTURE(concat(dims, k, " ", tenon_element_name(element)));
      Network net;
      const ValueId x = net.input(dims, element);
      for (const int64_t largest : {0, 1})
        net.outputs(net.op_with_outputs(2, "TopK", {x, net.list({k})},
                                        {{"axis", 1}, {"largest", largest}}));
      compare_exactly(net);
      if (element == TENON_FLOAT32) compare_with_reference(net, awkward_inputs(net), 0);
    }
  }
}

TEST_CASE("Non-maximum suppression keeps the boxes that reference keeps") {
  for (const int64_t boxes : {0, 1, 400}) {
    Network net;
    const ValueId corners = net.input({2, boxes, 4});
    const ValueId scores = net.input({2, 3, boxes});
    for (const int64_t most : {0, 5, 1000}) {
      const ValueId limit = net.integers({TENON_INT64}, {most});
      for (const int64_t is_centred : {0, 1})
        for (const ValueId threshold : {ValueId(), net.number(0), net.number(0.5F)})
          net.output(net.op("NonMaxSuppression",
                            {corners, scores, limit, net.number(0.25F), threshold},
                            {{"center_point_box", is_centred}}));
      net.outputs(net.own_op("SoftNonMaxSuppression",
                             {net.input({boxes, 4}), net.input({boxes}), limit, net.number(0.25F),
                              net.number(-0.5F), net.number(0)},
                             {}, 3));
    }
    compare_exactly(net);
    compare_with_reference(net, awkward_inputs(net), 0);
  }
}

TEST_CASE("DetectionPostProcess agrees with reference, by best class and by class") {
  for (const int64_t classes : {1, 19}) {
    Network net;
    const std::vector operands{net.input({2, 300, 6}), net.input({2, 300, classes + 1}),
                               net.op("Abs", {net.input({300, 4})})};
    for (const int64_t by_class : {0, 1})
      for (const float threshold : {-1.F, 0.95F})
        net.outputs(net.own_op("DetectionPostProcess", operands,
                               {{"classes", classes},
                                {"max_detections", 25},
                                {"classes_per_detection", 2},
                                {"by_class", by_class},
                                {"detections_per_class", 6},
                                {"score_threshold", threshold},
                                {"iou_threshold", 0.3F},
                                {"scales", Floats{10, 10, 5, 5}}},
                               4));
    compare_exactly(net);
    compare_with_reference(net, awkward_inputs(net), 0);
  }
}

TEST_CASE("Pad agrees with reference in every mode, with wide and negative borders") {
  const std::pair<Dims, Dims> cases[] = {{{2, 9, 30, 3}, {0, 2, 1, 0, 0, 3, 40, 0}},
                                         {{2, 9, 30, 3}, {1, 0, 0, 2, 1, 0, 0, 5}},
                                         {{2, 9, 30, 3}, {0, -2, 3, -1, 0, 4, -7, 0}},
                                         {{3, 2, 40, 20}, {2, 0, 0, 0, 1, 0, 0, 0}},
                                         {{70, 300}, {0, 100, 0, 333}},
                                         {{4, 5}, {0, 0, 0, 0}},
                                         {{1}, {3, 2}}};
  for (const auto& [dims, pads] : cases) {
    CAPTURE(concat(dims, pads));
    Network net;
    for (const tenon_element element : {TENON_FLOAT32, TENON_INT8, TENON_INT16, TENON_INT64}) {
      const ValueId x = net.input(dims, element);
      for (const char* mode : {"constant", "reflect", "edge", "wrap"})
        net.output(net.op("Pad", {x, net.list(pads), net.input({}, element)}, {{"mode", mode}}));
    }
    compare_exactly(net);
  }
}

TEST_CASE("Tile, SpaceToDepth, and Concat and Split of narrow rows agree with reference") {
  Network net;
  for (const tenon_element element : {TENON_FLOAT32, TENON_INT8}) {
    const ValueId x = net.input({2, 3, 60, 14}, element);
    net.output(net.op("Tile", {x, net.list({2, 1, 3, 2})}));
    net.output(net.op("SpaceToDepth", {x}, {{"blocksize", 2}}));
    auto parts = net.op_with_outputs(4, "Split", {x, net.list({1, 0, 3, 10})}, {{"axis", 3}});
    net.output(net.op("Concat", {parts[2], parts[1], parts[0], parts[3], parts[0]}, {{"axis", 3}}));
  }
  compare_exactly(net);
}

}  // namespace
}  // namespace tenon::test
