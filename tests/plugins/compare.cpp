#include "plugins/compare.hpp"

#include "plugins/random_window.hpp"

namespace tenon::test {
namespace {

// Quantised products are compared exactly.
bool may_have_integer_product(const std::string& steps, float tolerance) {
  const auto has = [&](const char* op) { return steps.find(op) != std::string::npos; };
  return has("Integer") || has("NBits") ||
         (tolerance == 0 && (has("Conv") || has("Gemm") || has("MatMul")));
}

}  // namespace

std::string compare_with_reference(const Network& net, const Arrays& inputs, float tolerance) {
  const Arrays expected = run_on_reference(net, inputs);
  std::string steps;
  for (const Target& target : targets()) {
    if (target.differs_only_in_integer_products && !may_have_integer_product(steps, tolerance))
      continue;
    CAPTURE(target.name);
    const SessionOptions options{.backends = {target.backend}};
    const Session session = net.session(options, target.runtime);
    const Arrays actual = run(session, inputs);
    check_close(actual, expected, tolerance);
    if (target.threaded)
      check_close(run(net.session(options, *target.threaded), inputs), actual, 0);
    steps = Explanation(session, inputs).steps;
  }
  return steps;
}

void compare_random_convolutions(const std::string& op, uint32_t count, int64_t most_axes) {
  for (uint32_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    RandomWindow window(seed, most_axes);
    const bool is_depthwise = seed % 3 == 0;
    const int64_t groups =
        is_depthwise ? window.pick({2, 7, 8, 19, 45, 72}) : window.pick({1, 1, 2, 3});
    const int64_t inputs = is_depthwise ? 1 : window.pick({1, 3, 8, 13, 19});
    const int64_t outputs = is_depthwise ? 1 : window.pick({1, 2, 8, 17, 24, 35});
    window.attributes.push_back({"group", groups});
    Network net;
    const ValueId x = net.input(window.image(window.pick({1, 2}), groups * inputs));
    const ValueId weights = net.weights(op == "Conv" ? window.filter(groups * outputs, inputs)
                                                     : window.filter(groups * inputs, outputs));
    const ValueId bias = seed % 2 ? net.weights({groups * outputs}) : ValueId();
    net.output(net.op(op, {x, weights, bias}, window.attributes));
    compare_with_reference(net);
  }
}

}  // namespace tenon::test
