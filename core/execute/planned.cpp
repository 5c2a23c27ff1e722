// Runs a graph or stage whose shapes all follow from its inputs, using one Engine.
#include <algorithm>
#include <set>

#include "execute/runnable.hpp"
#include "ir/printer.hpp"
#include "ir/verifier.hpp"

namespace tenon::core {
namespace {

// A plan's size grows with its graph, so a small Loop body can cache a plan for each iteration.
constexpr size_t planned_nodes_in_loop = 8192;
constexpr size_t most_plans_in_loop = 512;

class Planned final : public Runnable {
 public:
  Planned(std::unique_ptr<Engine> engine, const Compiler& compiler)
      : engine_(std::move(engine)),
        log_(compiler.log),
        warned_(&compiler.workspace->warned_fallbacks),
        limits_(compiler.context.limits),
        budget_(compiler.context.budget),
        addresses_(engine_->program().graph->outputs.size()) {
    log_placement(compiler.context.quiet_fallbacks ? TENON_LOG_INFO : TENON_LOG_WARNING);
  }

  Result<> run(BoundInputs inputs, HostOutputs outputs) override {
    TRY_ASSIGN(Plan * plan, plan_for(inputs));
    const Graph& graph = plan->graph();
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (plan->is_resident(i)) continue;
      const TensorType& type = graph.values[graph.outputs[i].value].type;
      if (plan->output(i).backend()) {
        outputs[i]->set_type_only(type);
      } else if (!outputs[i]->has_type(type) && type.is_fixed()) {
        TRY(outputs[i]->resize(type));
      }
      addresses_[i] = outputs[i]->data();
    }
    const auto size = [&](size_t index, const TensorType& type) -> Result<std::byte*> {
      const BudgetScope scope(budget_);  // This may be a worker's thread.
      TRY(check_size(graph.outputs[index].name, type, limits_));
      TRY(outputs[index]->resize(type));
      return outputs[index]->data();
    };
    return engine_->run(*plan, inputs, addresses_, std::cref(size));
  }

  Result<> plan_ahead(BoundInputs inputs) override {
    for (size_t i = 0; i < inputs.size(); ++i)
      if (!inputs[i].type.is_fixed() || (engine_->program().flow.input_decides_shapes[i] &&
                                         inputs[i].bytes.size() != byte_size(inputs[i].type)))
        return {};
    TRY(plan_for(inputs));
    return {};
  }

  void outline(Outline& parts) const override { parts.emplace_back(engine_.get()); }

 private:
  Result<Plan*> plan_for(BoundInputs inputs) {
    const size_t refusals = engine_->refusal_count();
    Result<Plan*> plan = engine_->plan_for(inputs);
    if (engine_->refusal_count() != refusals) log_placement(TENON_LOG_WARNING);
    return plan;
  }

  // Logs the scheduler's decision, and the fallbacks that have not been logged yet. A session
  // logs one node of each operator at `level`, and the others as information.
  void log_placement(tenon_log_level level) {
    if (const std::string& scheduling = engine_->program().scheduling; !scheduling.empty())
      log_(TENON_LOG_INFO, scheduling.c_str());
    const Backends& backends = engine_->backends();
    const Graph& graph = *engine_->program().graph;
    std::set<std::string> fallbacks;
    for (const NodeId id : graph.nodes.ids()) {
      const NodePlacement& placed = engine_->program().placement.nodes[id];
      if (!placed.fell_back()) continue;
      const Decline& decline = *std::ranges::find(placed.declines, placed.first, &Decline::backend);
      const std::string message = formatted(
          "{} falls back to '{}'; '{}' declined it: {}", describe(graph.nodes[id]),
          backends[placed.backend]->name(), backends[decline.backend]->name(), decline.reason);
      fallbacks.insert(message);
      if (logged_.contains(message)) continue;
      const std::string kind = formatted("{} {} {}", graph.nodes[id].op.name, placed.first.value(),
                                         placed.backend.value());
      const bool warns = level == TENON_LOG_WARNING && warned_->insert(kind).second;
      log_(warns ? TENON_LOG_WARNING : TENON_LOG_INFO, message.c_str());
    }
    logged_ = std::move(fallbacks);
  }

  std::unique_ptr<Engine> engine_;
  std::function<void(tenon_log_level, const char*)> log_;
  std::set<std::string>* warned_;
  Limits limits_;
  std::shared_ptr<MemoryBudget> budget_;
  std::vector<std::byte*> addresses_;
  std::set<std::string> logged_;
};

}  // namespace

Result<Compiled> compile_planned(Graph graph, const Compiler& compiler) {
  const size_t affordable = planned_nodes_in_loop / (graph.nodes.size() + 1);
  TRY_ASSIGN(auto engine, Engine::create(std::move(graph), compiler.context, compiler.workspace));
  if (compiler.is_in_loop) engine->keep_plans(std::min(affordable, most_plans_in_loop));
  auto placed = engine->program().graph;
  return Compiled{std::make_unique<Planned>(std::move(engine), compiler), std::move(placed)};
}

}  // namespace tenon::core
