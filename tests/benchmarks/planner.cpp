// Times the `best` planner on 10,000 tensors, for several patterns of lifetimes. Prints Markdown.
#include "memory/planner.hpp"

#include <chrono>
#include <cstdio>
#include <random>

namespace {

using namespace tenon::core;

constexpr size_t tensor_count = 10'000;

struct Pattern {
  const char* name;
  /// Returns the last step that reads the tensor produced at `step`. `chance` is a random number.
  size_t (*last_step)(size_t step, size_t chance);
};

constexpr Pattern patterns[] = {
    {"A chain", [](size_t step, size_t) { return step + 1; }},
    {"Branches of up to 20 steps",
     [](size_t step, size_t chance) { return step + 1 + chance % 20; }},
    {"Branches of up to 400 steps",
     [](size_t step, size_t chance) { return step + 1 + chance % 400; }},
    {"Any length", [](size_t step, size_t chance) { return step + 1 + chance % tensor_count; }},
    {"Nested, as in training",
     [](size_t step, size_t) { return std::max(step + 1, tensor_count - step); }},
    {"All live at the end", [](size_t, size_t) { return tensor_count; }},
};

void measure(const Pattern& pattern, MemoryPlanner<size_t> planner) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): each run has the same work.
  std::vector<std::vector<size_t>> ending(2 * tensor_count + 1);
  const auto start = std::chrono::steady_clock::now();
  for (size_t step = 0; step < ending.size(); ++step) {
    if (step < tensor_count) {
      planner.claim(step, 1 + random() % (random() % 4 == 0 ? 1'000'000 : 50'000));
      ending[pattern.last_step(step, random())].push_back(step);
    }
    for (const size_t tensor : ending[step]) planner.release(tensor);
  }
  const MemoryPlan<size_t> plan = planner.plan();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const double excess =
      static_cast<double>(plan.size - plan.lower_bound) / static_cast<double>(plan.lower_bound);
  std::puts(
      formatted("| {} | {:.0f} | {:.1f}% |", pattern.name, time.count(), 100 * excess).c_str());
}

}  // namespace

int main() {
  std::puts("| Lifetimes | Time (ms) | Above the lower bound |\n|---|---|---|");
  for (const Pattern& pattern : patterns)
    measure(pattern, *MemoryPlannerFactory<size_t>::create("best", 64));
}
