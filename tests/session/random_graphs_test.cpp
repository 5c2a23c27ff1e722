// `reference` runs a graph in the model's own layout, unfused. Any difference from the default
// backends is a fault in a pass, a fusion or the memory plan.
#include <algorithm>
#include <ostream>
#include <random>

#include "support/network.hpp"

namespace tenon::test {
namespace {

// Grows a graph of four-dimensional values, each new one from any of the earlier ones.
class RandomGraph {
 public:
  explicit RandomGraph(uint32_t seed) : random_(seed) {
    constexpr ValueId (RandomGraph::* layers[])(ValueId) = {
        &RandomGraph::convolve, &RandomGraph::convolve,  &RandomGraph::activate,
        &RandomGraph::combine,  &RandomGraph::combine,   &RandomGraph::scale,
        &RandomGraph::pool,     &RandomGraph::concat,    &RandomGraph::crop,
        &RandomGraph::pad,      &RandomGraph::transpose, &RandomGraph::reduce,
        &RandomGraph::resize};
    values_.push_back(net.input({1 + below(2), 1 + below(12), 1 + below(9), 2 + below(9)}));
    while (values_.size() < 16) {
      const ValueId source = below(3) > 0 ? values_.back() : any();
      const ValueId result = (this->*layers[below(std::ssize(layers))])(source);
      if (element_count(dims(result)) < 20'000) values_.push_back(result);
    }
    net.output(values_.back());
    net.output(any());
  }

  Network net;

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  ValueId any() { return values_[below(std::ssize(values_))]; }
  Dims dims(ValueId value) const { return net.builder().describe(value).dims().to_vector(); }
  // The earliest value whose dimensions agree with those of `x`, apart from one axis or ones.
  ValueId partner(ValueId x, int64_t free_axis) const {
    return *std::ranges::find_if(values_, [&](ValueId other) {
      for (int64_t axis = 0; axis < 4; ++axis)
        if (axis != free_axis && dims(other)[axis] != dims(x)[axis] &&
            (free_axis >= 0 || dims(other)[axis] != 1))
          return false;
      return true;
    });
  }

  ValueId convolve(ValueId x) {
    const int64_t channels = dims(x)[1];
    return net.conv(x, below(2) ? channels : channels * (1 + below(2)), 1 + 2 * below(2),
                    below(3) ? 1 : channels);
  }
  ValueId activate(ValueId x) {
    return net.op(std::vector{"Relu", "Abs", "LeakyRelu", "Softsign"}[below(4)], {x});
  }
  ValueId combine(ValueId x) {
    return net.op(std::vector{"Add", "Add", "Sub", "Max"}[below(4)], {partner(x, -1), x});
  }
  ValueId scale(ValueId x) {
    Dims shape(1 + below(4), 1);
    shape[0] = dims(x)[4 - shape.size()];
    return net.op(below(2) ? "Mul" : "Add", {x, net.weights(shape)});
  }
  ValueId pool(ValueId x) {
    return net.op(below(2) ? "MaxPool" : "AveragePool", {x},
                  {{"kernel_shape", Dims{3, 2}},
                   {"auto_pad", "SAME_UPPER"},
                   {"strides", Dims{1 + below(2), 1}}});
  }
  ValueId concat(ValueId x) {
    const int64_t axis = below(4);
    return net.op("Concat", {x, partner(x, axis)}, {{"axis", axis - 4 * below(2)}});
  }
  ValueId crop(ValueId x) {
    if (below(2)) return net.op("Slice", {x, net.list({0, -2}), net.list({1, 99})});
    return net.op("Slice",
                  {x, net.list({-1}), net.list({-99}), net.list({below(4)}), net.list({-2})});
  }
  ValueId pad(ValueId x) {
    return net.op("Pad", {x, net.list({0, below(2), 1, 0, 0, 0, below(2), 2})});
  }
  ValueId transpose(ValueId x) {
    Dims perm{0, 1, 2, 3};
    std::ranges::shuffle(perm, random_);
    return net.op("Transpose", {x}, {{"perm", perm}});
  }
  ValueId reduce(ValueId x) {
    if (below(2)) return net.op("GlobalAveragePool", {x});
    return net.op("Unsqueeze", {net.op("ReduceMax", {x, net.list({below(4)})}, {{"keepdims", 0}}),
                                net.list({below(4)})});
  }
  ValueId resize(ValueId x) {
    return net.op("Resize", {x, {}, must(net.builder().constant(Floats{1, 1, 2, 1.5F}))},
                  {{"mode", below(2) ? "linear" : "nearest"}});
  }

  std::mt19937 random_;
  std::vector<ValueId> values_;
};

TEST_CASE("Random graphs give the same results with and without passes and fusion") {
  const Runtime runtime = make_runtime();
  for (uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const RandomGraph graph(seed);
    const Model model = graph.net.model(runtime);
    const Session oracle =
        must(Session::create(model, {.backends = {"reference"}, .planner = "bump"}));
    check_close(run(must(Session::create(model)), graph.net.inputs()),
                run(oracle, graph.net.inputs()), 1e-4F);
  }
}

}  // namespace
}  // namespace tenon::test
