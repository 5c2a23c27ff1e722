// Compares the default backends with `reference` running the unoptimised graph. Any difference is a
// bug in a kernel, pass, fusion or memory plan. TENON_RANDOM_GRAPHS sets the number of seeds.
#include "session/random_graph.hpp"

namespace tenon::test {
namespace {

uint32_t seed_count() { return env_number("TENON_RANDOM_GRAPHS", 200); }

void compare_random_graphs(RandomGraph::Numbers numbers, float tolerance) {
  const Runtime runtime = make_runtime();
  const SessionOptions oracle{.backends = {"reference"}, .planner = "bump", .unoptimized = true};
  for (uint32_t seed = 0; seed < seed_count(); ++seed) {
    CAPTURE(seed);
    const RandomGraph graph(seed, numbers);
    const Arrays inputs = graph.net.inputs();
    const Model model = graph.net.model(runtime);
    const Arrays expected = run(must(Session::create(model, oracle)), inputs);
    check_close(run(must(Session::create(model)), inputs), expected, tolerance);
    INFO("with dynamic dimensions");
    check_close(run(graph.with_dynamic_dims().net.session({}, runtime), inputs), expected,
                tolerance);
  }
}

TEST_CASE("Random float graphs give the same results with and without passes and fusion") {
  compare_random_graphs(RandomGraph::Numbers::floats, 1e-4F);
}

TEST_CASE("Random quantised graphs give the same integers with and without passes and fusion") {
  compare_random_graphs(RandomGraph::Numbers::quantized, 0);
}

}  // namespace
}  // namespace tenon::test
