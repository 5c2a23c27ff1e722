#include "train/step_report.hpp"

#include <algorithm>
#include <numeric>

#include "diagnostics/report_json.hpp"
#include "diagnostics/reports.hpp"
#include "plan/liveness.hpp"

namespace tenon::core::train {
namespace {

enum MemoryKind {
  kind_activation,
  kind_gradient,
  kind_partial_gradient,
  kind_parameter_gradient,
  kind_forward,
  kind_saved,
  kind_backward,
  kind_count
};
constexpr std::array<const char*, kind_count> kind_names{
    "activations",     "activation gradients", "gradient shares", "parameter gradients",
    "forward scratch", "forward to backward",  "backward scratch"};

MemoryKind memory_kind_of(const Program& program, const TensorIndex& index, const Region& region) {
  const bool is_forward = phase_of(program, region.first_step) == Phase::forward;
  if (std::holds_alternative<DisposableTensorIndex>(index)) return kind_partial_gradient;
  if (std::holds_alternative<LayerScopeTensorIndex>(index))
    return region.last_step > region.first_step ? kind_saved
           : is_forward                         ? kind_forward
                                                : kind_backward;
  if (is_forward) return kind_activation;
  return phase_of(program, region.last_step) == Phase::update ? kind_parameter_gradient
                                                              : kind_gradient;
}

size_t peak_step(const Plan& plan) {
  std::vector<int64_t> changes(plan.tasks().size() + 1);
  for (const auto& [index, region] : plan.memory().regions) {
    changes[region.first_step] += static_cast<int64_t>(region.size);
    changes[region.last_step + 1] -= static_cast<int64_t>(region.size);
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max_element(changes) - changes.begin();
}

// With several stages, "bytes_at_peak" comes from the stage with the highest peak.
Json memory_by_kind(const Outline& outline) {
  using Sizes = std::array<uint64_t, kind_count>;
  const auto sum = [](const Sizes& sizes) { return std::reduce(sizes.begin(), sizes.end()); };
  Sizes all{};
  Sizes at_peak{};
  for (const auto& part : outline) {
    const auto* engine = std::get_if<const Engine*>(&part);
    const Plan* plan = engine ? (*engine)->last_plan() : nullptr;
    if (!plan) continue;
    const size_t peak = peak_step(*plan);
    Sizes live{};
    for (const auto& [index, region] : plan->memory().regions) {
      const MemoryKind kind = memory_kind_of(plan->program(), index, region);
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

std::string explain_step(const CompileContext& context, const BatchPlan& plan, int64_t samples,
                         const PersistentBytes& persistent) {
  Json report = Json::parse(explain_plan(context, plan.full_step->outline()));
  Json& memory = report["memory"];
  memory["kinds"] = memory_by_kind(plan.full_step->outline());
  memory["parameter_bytes"] = persistent.parameters;
  memory["optimizer_bytes"] = persistent.optimizer;
  memory["accumulator_bytes"] = persistent.accumulators;
  for (const char* key : {"arena_bytes", "lower_bound_bytes"})
    memory[key] = memory[key].get<uint64_t>() + persistent.accumulators;
  report["training"] = {{"batch_size", samples},
                        {"part_size", plan.micro_batch_size},
                        {"parts", (samples + plan.micro_batch_size - 1) / plan.micro_batch_size},
                        {"batching", plan.reason}};
  return report_text(report);
}

}  // namespace tenon::core::train
