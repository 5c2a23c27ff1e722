#include "train/step_report.hpp"

#include <algorithm>
#include <numeric>

#include "diagnostics/report_json.hpp"
#include "diagnostics/reports.hpp"
#include "plan/liveness.hpp"

namespace tenon::core::train {
namespace {

enum Kind { activation, gradient, share, parameter_gradient, forward, kept, backward, kind_count };
constexpr std::array<const char*, kind_count> kind_names{
    "activations",     "activation gradients", "gradient shares", "parameter gradients",
    "forward scratch", "forward to backward",  "backward scratch"};

Kind kind_of(const Program& program, const TensorIndex& index, const Region& region) {
  const bool is_forward = phase_of(program, region.first_step) == Phase::forward;
  if (std::holds_alternative<DisposableTensorIndex>(index)) return share;
  if (std::holds_alternative<LayerScopeTensorIndex>(index))
    return region.last_step > region.first_step ? kept : is_forward ? forward : backward;
  if (is_forward) return activation;
  return phase_of(program, region.last_step) == Phase::update ? parameter_gradient : gradient;
}

size_t fullest_step(const Plan& plan) {
  std::vector<int64_t> changes(plan.tasks().size() + 1);
  for (const auto& [index, region] : plan.memory().regions) {
    changes[region.first_step] += static_cast<int64_t>(region.size);
    changes[region.last_step + 1] -= static_cast<int64_t>(region.size);
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max_element(changes) - changes.begin();
}

// The peak is that of the stage which has the highest.
Json memory_by_kind(const Outline& outline) {
  using Sizes = std::array<uint64_t, kind_count>;
  const auto sum = [](const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); };
  Sizes all{};
  Sizes at_peak{};
  for (const auto& part : outline) {
    const auto* engine = std::get_if<const Engine*>(&part);
    const Plan* plan = engine ? (*engine)->last_plan() : nullptr;
    if (!plan) continue;
    const size_t peak = fullest_step(*plan);
    Sizes live{};
    for (const auto& [index, region] : plan->memory().regions) {
      const Kind kind = kind_of(plan->program(), index, region);
      all[kind] += region.size;
      if (region.first_step <= peak && peak <= region.last_step) live[kind] += region.size;
    }
    if (sum(live) > sum(at_peak)) at_peak = live;
  }
  Json kinds = Json::array();
  for (size_t kind = 0; kind < kind_count; ++kind)
    kinds.push_back(
        {{"name", kind_names[kind]}, {"bytes", all[kind]}, {"bytes_at_peak", at_peak[kind]}});
  return kinds;
}

}  // namespace

std::string explain_step(const CompileContext& environment, const BatchPlan& plan, int64_t samples,
                         const HeldBytes& held) {
  Json report = Json::parse(explain_plan(environment, plan.part->outline()));
  Json& memory = report["memory"];
  memory["kinds"] = memory_by_kind(plan.part->outline());
  memory["parameter_bytes"] = held.parameters;
  memory["optimizer_bytes"] = held.optimizer;
  memory["accumulator_bytes"] = held.accumulators;
  for (const char* key : {"arena_bytes", "lower_bound_bytes"})
    memory[key] = memory[key].get<uint64_t>() + held.accumulators;
  report["training"] = {{"batch_size", samples},
                        {"part_size", plan.part_size},
                        {"parts", (samples + plan.part_size - 1) / plan.part_size},
                        {"batching", plan.reason}};
  return report_text(report);
}

}  // namespace tenon::core::train
