#include "session/session.hpp"

#include "ir/printer.hpp"
#include "schedule/prepare.hpp"
#include "session/evaluator.hpp"

namespace tenon::core {

Result<std::shared_ptr<Session>> Session::create(std::shared_ptr<Model> model,
                                                 const SessionOptions& options) {
  TRY(check_options(options));
  auto session = std::make_shared<Session>(std::move(model));
  TRY_ASSIGN(const Backends backends, session->contexts_.configured(options.backends));
  TRY(session->model_->named(session->compile(options, backends)));
  session->model_->page_out();
  return session;
}

Result<> Session::compile(const SessionOptions& options, const Backends& backends) {
  SharedBytesCache& cache = model_->cache();
  Environment environment{
      backends,
      &cache,
      make_evaluator([this, backends] { return contexts_.for_folding(backends); }, cache),
      options.planner,
      options.strict,
      options.unoptimized};
  TRY_ASSIGN(Graph fixed, fix_inputs(model_->graph(), options.shapes));
  TRY_ASSIGN(engine_, Engine::create(std::bind_front(prepare_graph, std::move(fixed)),
                                     std::move(environment)));
  graph_ = engine_->program().graph;
  signature_.emplace(graph(), model_->state_count());
  for (const GraphInput& input : graph().inputs) {
    const bool is_listed =
        std::ranges::count(options.shapes, graph().values[input.value].name, &InputShape::name) > 0;
    is_frozen_.push_back(input.default_data && !is_listed);
  }
  TRY(plan_ahead());
  log_fall_backs(TENON_LOG_INFO);
  return {};
}

// With fixed shapes, whatever can go wrong in planning does so now rather than in the first run.
Result<> Session::plan_ahead() {
  std::vector<BoundInput> inputs;
  for (const GraphInput& input : graph().inputs) {
    const TensorType& type = graph().values[input.value].type;
    if (!type.is_fixed() || engine_->program().flow.input_decides_shapes[inputs.size()]) return {};
    inputs.push_back({type.dims});
  }
  TRY(engine_->plan_for(inputs));
  return {};
}

Result<Plan*> Session::plan_for(BoundInputs inputs) {
  const size_t refusals = engine_->refusal_count();
  Result<Plan*> plan = engine_->plan_for(inputs);
  if (engine_->refusal_count() != refusals) log_fall_backs(TENON_LOG_WARNING);
  return plan;
}

void Session::log_fall_backs(tenon_log_level level) const {
  const Backends& backends = engine_->backends();
  const Graph& placed_graph = *engine_->program().graph;
  for (const NodeId id : placed_graph.nodes.ids()) {
    const NodePlacement& placed = engine_->program().placement.nodes[id];
    if (!placed.fell_back()) continue;
    const std::string message =
        formatted("{} falls back to '{}'; '{}' declined it: {}", describe(placed_graph.nodes[id]),
                  backends[placed.backend]->name(), backends[BackendId(0)]->name(),
                  placed.declines.front().reason);
    model_->runtime().host.log()(level, message.c_str());
  }
}

}  // namespace tenon::core
