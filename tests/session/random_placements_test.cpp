// Places each node of a branching random graph on a random backend, and compares with `reference`
// running the unoptimised graph. Any difference is a bug in a transfer, a wait or memory reuse.
// Also built and run under ThreadSanitizer. TENON_RANDOM_PLACEMENTS sets the number of seeds.
#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "session/random_graph.hpp"
#include "support/devices.hpp"

namespace tenon::test {
namespace {

using Names = std::vector<std::string>;

constexpr float tolerance = 1e-4F;
constexpr uint32_t runs_of_a_session = 3;

uint32_t seed_count() { return env_number("TENON_RANDOM_PLACEMENTS", 12); }

// Adds random delays to the NPU, so that steps interleave in many orders.
WatchedRuntime jittery_runtime(std::vector<PluginOption> options = {}) {
  options.push_back({"npu", "jitter_us", "150"});
  return {3, std::move(options)};
}

// A random graph with some inputs and their expected outputs.
struct Problem {
  Problem(const Runtime& runtime, uint32_t seed)
      : graph(seed, RandomGraph::Numbers::floats, RandomGraph::Form::branching),
        model(graph.net.model(runtime)) {
    const Session oracle = must(Session::create(
        model, {.backends = {"reference"}, .planner = "bump", .unoptimized = true}));
    // Rules match the model's node names, so drop the "/suffix" that decomposition adds.
    for (const PlacedNode& node : Explanation(oracle).nodes)
      if (const std::string name = node.name.substr(0, node.name.find('/'));
          std::ranges::count(nodes, name) == 0)
        nodes.push_back(name);
    for (uint32_t round = 0; round < runs_of_a_session; ++round)
      answers.push_back(run(oracle, inputs.emplace_back(graph.net.inputs(round))));
  }

  // Neighbours often share a backend, so that there are regions and fusions too.
  SessionOptions random_placement(Names backends, uint32_t seed) const {
    std::mt19937 random(seed);
    std::ranges::shuffle(backends, random);
    SessionOptions options{.backends = backends};
    options.backends.emplace_back("reference");
    size_t chosen = 0;
    for (const std::string& node : nodes) {
      if (random() % 3 > 0) chosen = random() % backends.size();
      options.rules.push_back({.nodes = node, .backend = backends[chosen]});
    }
    return options;
  }

  // The inputs differ from run to run, so stale data from an earlier run fails the check.
  void check(const Session& session) const {
    for (size_t round = 0; round < inputs.size(); ++round)
      check_close(run(session, inputs[round]), answers[round], tolerance);
  }

  RandomGraph graph;
  Model model;
  Names nodes;
  std::vector<Arrays> inputs;
  std::vector<Arrays> answers;
};

// Counts nodes and sessions per backend, to check that the placements really use every backend.
class Census {
 public:
  void add(const Session& session, const SessionOptions& options) {
    std::set<std::string> used;
    for (const PlacedNode& node : Explanation(session).nodes) {
      if (node.backend == "core") continue;
      used.insert(node.backend);
      ++nodes_on_[node.backend];
      ++nodes_;
      const auto rule = std::ranges::find(options.rules, node.name, &PlacementRule::nodes);
      if (rule != options.rules.end() && rule->backend != node.backend)
        CHECK_MESSAGE(std::ranges::count(node.declined_by, rule->backend) > 0,
                      concat(node.name, " was not offered to ", rule->backend));
    }
    for (const std::string& backend : used) ++sessions_on_[backend];
    ++sessions_;
  }

  void check_shared_among(const Names& backends) {
    for (const std::string& backend : backends) {
      CAPTURE(backend);
      CHECK(nodes_on_[backend] > nodes_ / (2 * backends.size()));
      CHECK(sessions_on_[backend] > sessions_ * 9 / 10);
    }
  }

 private:
  std::map<std::string, size_t> nodes_on_;
  std::map<std::string, size_t> sessions_on_;
  size_t nodes_ = 0;
  size_t sessions_ = 0;
};

void check_each_executor_and_planner(const Runtime& runtime, const Names& backends) {
  Census census;
  for (uint32_t seed = 0, placement = 0; seed < seed_count(); ++seed) {
    const Problem problem(runtime, seed);
    for (const char* planner : all_planners) {
      SessionOptions options = problem.random_placement(backends, placement++);
      options.planner = planner;
      for (const char* executor : all_executors) {
        INFO(concat("seed ", seed, ", ", executor, ", ", planner));
        options.executor = executor;
        const Session session = must(Session::create(problem.model, options));
        problem.check(session);
        if (executor == all_executors[0]) census.add(session, options);
      }
    }
  }
  census.check_shared_among(backends);
}

// The sessions are made on their threads, each with its own placement of one model.
void check_sessions_at_once(const Runtime& runtime, const Names& backends) {
  constexpr uint32_t session_count = 4;
  for (uint32_t seed = 0; seed < seed_count(); ++seed) {
    const Problem problem(runtime, seed);
    std::vector<std::jthread> threads;
    for (uint32_t turn = seed * session_count; threads.size() < session_count; ++turn) {
      threads.emplace_back([&, turn] {
        SessionOptions options = problem.random_placement(backends, turn);
        options.executor = all_executors[turn % std::size(all_executors)];
        INFO(concat("seed ", seed, ", placement ", turn, ", ", options.executor));
        problem.check(must(Session::create(problem.model, options)));
      });
    }
  }
}

TEST_CASE("Random placements over npu and cpu are right under each executor and planner") {
  check_each_executor_and_planner(jittery_runtime().get(), {"npu", "cpu"});
}

TEST_CASE("Random placements over npu and cpu are right in several sessions at once") {
  check_sessions_at_once(jittery_runtime().get(), {"npu", "cpu"});
}

TEST_CASE("Random placements over npu, opencl and cpu are right, also in sessions at once") {
  if (const auto reason = why_unusable("opencl")) {
    MESSAGE("Skipped, as opencl is not usable: ", *reason);
    return;
  }
  const WatchedRuntime runtime = jittery_runtime({{"opencl", "cache", "off"}});
  check_each_executor_and_planner(runtime.get(), {"npu", "opencl", "cpu"});
  check_sessions_at_once(runtime.get(), {"npu", "opencl", "cpu"});
}

}  // namespace
}  // namespace tenon::test
