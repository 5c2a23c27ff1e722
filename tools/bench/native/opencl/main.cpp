// Compares the GEMM and 3x3 convolution of `opencl` with naive kernels on the same device. Both
// times include copying the input and output. The runs alternate, and the medians are printed.
#include <tenon/cpp/runtime.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>

#include "plain_kernels.hpp"

namespace tenon::benchmark {
namespace {

constexpr int iterations = 15;
// No size is a large power of two, which would cause cache set conflicts in the baseline.
constexpr Problem problems[] = {
    {false, 400, 400, 400}, {false, 196, 384, 1500}, {true, 56, 48, 48}, {true, 14, 200, 200}};

Floats noise(const Dims& dims) {
  std::minstd_rand random(element_count(dims));
  Floats items(element_count(dims));
  for (float& item : items) item = std::uniform_real_distribution<float>(-1, 1)(random);
  return items;
}

Result<Session> session_for(const Runtime& runtime, const Problem& problem, const Floats& weights) {
  TENON_TRY_ASSIGN(const GraphBuilder graph, GraphBuilder::create());
  TENON_TRY_ASSIGN(const ValueId x,
                   graph.add_input("x", {TENON_FLOAT32, problem.dims_with(problem.inputs)}));
  TENON_TRY_ASSIGN(const ValueId w, graph.constant(weights, problem.weight_dims()));
  NewNode node{.op = "MatMul", .inputs = {x, w}};
  if (problem.is_convolution) {
    node.op = "ConvChannelsLast";
    node.domain = TENON_DOMAIN_TENON;
    node.attributes = {{"weight_perm", Dims{3, 2, 0, 1}}, {"pads", Dims(4, 1)}};
  }
  TENON_TRY_ASSIGN(const auto y, graph.add_node(node));
  TENON_TRY(graph.add_output("y", y[0]));
  TENON_TRY_ASSIGN(const Model model, Model::create(runtime, graph));
  return Session::create(model, {.backends = {"opencl"}});
}

// In milliseconds. The first run of each, which compiles its kernel, is not counted.
Result<std::array<double, 2>> median_times(const std::array<Runner, 2>& runners) {
  std::array<std::vector<double>, 2> times;
  for (int iteration = 0; iteration <= iterations; ++iteration) {
    for (size_t i = 0; i < runners.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      TENON_TRY(runners[i]());
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      if (iteration > 0) times[i].push_back(time.count());
    }
  }
  for (auto& list : times) std::ranges::sort(list);
  return std::array{times[0][iterations / 2], times[1][iterations / 2]};
}

Status measure(const Runtime& runtime, size_t device, const Problem& problem) {
  const Dims dims = problem.dims_with(problem.inputs);
  const Floats input = noise(dims);
  const Floats weights = noise(problem.weight_dims());
  Floats expected(element_count(problem.dims_with(problem.outputs)));
  Floats actual(expected.size());

  TENON_TRY_ASSIGN(const PlainKernel plain,
                   plain_kernel(device, problem, weights, input, expected));
  TENON_TRY_ASSIGN(const Session session, session_for(runtime, problem, weights));
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  TENON_TRY(bindings.set_input(0, dims, input));
  TENON_TRY(bindings.set_output(0, actual.data(), actual.size() * sizeof(float)));
  TENON_TRY_ASSIGN(const auto times, median_times({plain.run, [&] { return bindings.run(); }}));
  if (!std::ranges::equal(actual, expected,
                          [](float a, float b) { return std::abs(a - b) < 1e-3; }))
    return fail(TENON_FAILED, "the two kernels disagree");

  if (&problem == problems)
    std::printf("%s\n%-44s %9s %9s %8s %9s\n", plain.device_name.c_str(), "", "plain ms",
                "tenon ms", "GFLOP/s", "speed-up");
  const std::string name =
      concat(problem.is_convolution ? "3x3 convolution " : "GEMM ", dims, " to ", problem.outputs);
  const size_t operations = 2 * weights.size() * (actual.size() / problem.outputs);
  std::printf("%-44s %9.2f %9.2f %8.1f %8.1fx\n", name.c_str(), times[0], times[1],
              static_cast<double>(operations) / times[1] / 1e6, times[0] / times[1]);
  return {};
}

Status measure_all(const std::vector<std::string>& arguments) {
  const std::string position = arguments.empty() ? "0" : arguments[0];
  const char* end = position.data() + position.size();
  size_t device = 0;
  if (arguments.size() > 2 || std::from_chars(position.data(), end, device).ptr != end)
    return invalid("usage: benchmark-opencl [DEVICE_NUMBER [auto|gpu|cpu]]");
  const std::string tuning = arguments.size() == 2 ? arguments[1] : "auto";
  TENON_TRY_ASSIGN(const Runtime runtime,
                   Runtime::create({.plugin_options = {{"opencl", "device", position},
                                                       {"opencl", "tuning", tuning}}}));
  for (const Problem& problem : problems) TENON_TRY(measure(runtime, device, problem));
  return {};
}

}  // namespace
}  // namespace tenon::benchmark

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory can throw.
int main(int count, char** arguments) {
  const tenon::Status status = tenon::benchmark::measure_all({arguments + 1, arguments + count});
  if (!status) std::fprintf(stderr, "error: %s\n", status.error().message().c_str());
  return status ? 0 : 2;
}
