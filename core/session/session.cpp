#include "session/session.hpp"

#include <algorithm>

#include "diagnostics/reports.hpp"
#include "ops/infer_node.hpp"
#include "placement/policy.hpp"
#include "session/checker.hpp"
#include "session/device_ports.hpp"
#include "session/feeds.hpp"
#include "session/make_context.hpp"
#include "session/per_shape.hpp"
#include "session/resize.hpp"

namespace tenon::core {
namespace {

Graph ports_of(const Graph& graph, std::span<const StateSpec> states) {
  Graph ports{.inputs = graph.inputs, .outputs = graph.outputs};
  const auto copy = [&](ValueId& value) {
    value = ports.values.push(
        {graph.values[value].name, graph.values[value].type, ValueKind::placeholder});
  };
  for (GraphInput& input : ports.inputs) copy(input.value);
  for (GraphOutput& output : ports.outputs) copy(output.value);
  for (const StateSpec& state : states) {
    if (!state.pair.appended_axis) continue;
    ports.values[ports.inputs[state.pair.input].value].type = state.type;
    if (TensorType& next = ports.values[ports.outputs[state.pair.output].value].type; next.has_rank)
      next.dims = with_axis_restored(next.dims, *state.pair.appended_axis);
  }
  return ports;
}

// Keeps only the shapes of inputs that are dynamic in the model.
std::vector<InputShape> chosen_shapes(const Graph& graph, std::vector<InputShape> shapes) {
  std::set<std::string> fixed;
  for (const GraphInput& input : graph.inputs)
    if (const Value& value = graph.values[input.value]; value.type.is_fixed())
      fixed.insert(value.name);
  std::erase_if(shapes, [&](const InputShape& shape) { return fixed.contains(shape.name); });
  return shapes;
}

// Adds the input shapes to a node's error, since a bad shape may fail only deep in the graph.
Result<> with_shapes(Result<> result, std::span<const InputShape> shapes) {
  if (result || result.error().code != TENON_INVALID || shapes.empty() ||
      result.error().message.find("node '") == std::string::npos)
    return result;
  std::vector<std::string> inputs;
  for (const auto& [name, dims] : shapes)
    inputs.push_back(formatted("'{}' as {}", name, to_string(dims)));
  return while_doing(formatted("with input {}", joined(inputs)), result.error());
}

// Runs after the passes, which may add operators that rules match. `compiled` is null on failure.
void warn_of_unused_rules(const Rules& rules, const Runnable* compiled, const Log& log) {
  Outline parts;
  if (compiled) compiled->outline(parts);
  const bool is_unfinished = !compiled || std::ranges::any_of(parts, [](const auto& part) {
    const auto* standalone = std::get_if<StandaloneNode>(&part);
    return standalone && standalone->is_deferred;
  });
  for (const std::string& warning : rules.warnings(is_unfinished))
    log(TENON_LOG_WARNING, warning.c_str());
}

}  // namespace

Result<std::shared_ptr<Session>> Session::create(std::shared_ptr<Model> model,
                                                 const SessionOptions& options) {
  TRY_ASSIGN(model, resized_to_fit(model, options.shapes));
  std::shared_ptr<Session> session(new Session(std::move(model)), destroy);
  session->options_ = options;
  TRY_ASSIGN(session->compile_context_,
             make_compile_context(*session->model_, options, session->contexts_));
  if (options.checker.on_output) {
    TRY_ASSIGN(session->inspector_, make_checker(*session->model_, options));
    session->compile_context_.executor = ExecutorKind::linear;
  }
  const std::vector<InputShape> chosen = chosen_shapes(session->model_->graph(), options.shapes);
  Result<> compiled = session->model_->reading_files([&] { return session->compile(options); });
  if (!options.splits_regions)
    warn_of_unused_rules(session->compile_context_.policy->rules, session->runnable_.get(),
                         session->model_->runtime().host.log());
  TRY(session->model_->named(with_shapes(std::move(compiled), chosen)));
  session->model_->page_out();
  return session;
}

// A session that a fork caught in the middle of a call is not safe to destroy, so it is leaked.
void Session::destroy(Session* session) {
  std::unique_lock lock(session->mutex_);
  if (session->mutex_.was_interrupted()) return;
  lock.unlock();
  delete session;
}

Result<> Session::check_usable() const {
  if (!mutex_.was_interrupted()) return contexts_.check_usable();
  return fail(TENON_FAILED,
              "another thread was running this session when the process was forked; create a new "
              "session in the child");
}

Result<StatefulGraph> Session::prepare_graph(const SessionOptions& options) {
  if (!options.cache) return apply_options(*model_, options, compile_context_.evaluate);
  if constexpr (!KvCache::is_built)
    return fail(TENON_UNSUPPORTED, "a cache needs Attention and TensorScatter in -Doperators");
  cache_ = std::make_unique<KvCache>();
  auto graph = cache_->prepare(*model_, options, compile_context_);
  if (graph) return StatefulGraph{std::move(*graph)};
  if (graph.error().code != TENON_UNSUPPORTED) return Failure(graph.error());
  return while_doing("the cache cannot have a fixed capacity", graph.error());
}

Result<> Session::compile(const SessionOptions& options) {
  const OperatorRecorder recorder(compile_context_.used_schemas.get());
  const BudgetScope scope(compile_context_.budget);
  folding_timer_ = std::make_unique<FoldingTimer>(model_->graph(), options.time_limit_ms);
  compile_context_.evaluate = std::bind_front(&FoldingTimer::evaluate, folding_timer_.get(),
                                              std::move(compile_context_.evaluate));
  TRY_ASSIGN(StatefulGraph stateful, prepare_graph(options));
  TRY_ASSIGN(bound_ports_, locate_ports(stateful, options, compile_context_.backends));
  Compiler compiler = make_compiler(compile_context_, model_->runtime().host);
  workspace_ = compiler.workspace;
  workspace_->arenas.borrow(options.arena);
  compiler.context.ports = bound_ports_;
  if (has_cache()) compiler.context.ports.resident = cache_->resident_ports();
  std::vector<bool> per_shape = inputs_to_fix_per_shape(stateful, options, compile_context_);
  compiles_per_shape_ = std::ranges::count(per_shape, true) > 0;
  for (size_t i = 0; i < per_shape.size(); ++i)
    if (!per_shape[i] && !stateful.graph.values[stateful.graph.inputs[i].value].type.is_fixed())
      compiler.context.has_dynamic_inputs = true;
  TRY_ASSIGN(Compiled compiled, compile_per_shape(std::move(stateful.graph), std::move(per_shape),
                                                  std::move(compiler)));
  planned_ports_ = std::move(compiled.ports);
  planned_ports_.inputs.resize(bound_ports_.inputs.size());
  planned_ports_.outputs.resize(bound_ports_.outputs.size());
  runnable_ = std::move(compiled.runnable);
  ports_ = ports_of(*compiled.graph, stateful.states);
  warn_of_ports_on_host();
  signature_.emplace(ports_, model_->state_count());
  if (has_cache()) {
    cache_->mark_fed(*signature_);
  } else {
    for (const StateSpec& feed : std::span(stateful.states).first(options.feeds.size()))
      signature_->mark_fed(feed.pair.output, feed.pair.input);
  }
  state_ = State(std::move(stateful.states));

  std::set<std::string> listed;
  for (const InputShape& shape : options.shapes) listed.insert(shape.name);
  std::vector<BoundInput> unbound;
  for (const GraphInput& input : ports_.inputs) {
    const Value& value = ports_.values[input.value];
    is_frozen_.push_back(input.default_data && !state_.takes_input(unbound.size()) &&
                         !listed.contains(value.name));
    unbound.push_back({value.type});
  }
  arguments_.resize(ports_.inputs.size());
  results_.resize(ports_.outputs.size());
  // If all shapes are static, plan now, so that errors appear here and not in the first run.
  const auto is_fixed = [](const BoundInput& input) { return input.type.is_fixed(); };
  return std::ranges::all_of(unbound, is_fixed) ? runnable_->plan_ahead(unbound) : Result<>();
}

void Session::warn_of_ports_on_host() const {
  const auto warn = [this](const std::string& name) {
    const std::string message = formatted(
        "device port '{}' is copied through the host, since the model branches, loops, or has "
        "shapes that depend on data",
        name);
    model_->runtime().host.log()(TENON_LOG_WARNING, message.c_str());
  };
  for (size_t i = 0; i < ports_.inputs.size(); ++i)
    if (bound_ports_.inputs[i] != planned_ports_.inputs[i])
      warn(ports_.values[ports_.inputs[i].value].name);
  for (size_t i = 0; i < ports_.outputs.size(); ++i)
    if (bound_ports_.outputs[i] != planned_ports_.outputs[i]) warn(ports_.outputs[i].name);
}

Result<> Session::bind_state(BoundInputs inputs, HostOutputs outputs) {
  std::ranges::copy(inputs, arguments_.begin());
  std::ranges::copy(outputs, results_.begin());
  return state_.bind(arguments_, results_);
}

Result<> Session::plan_ahead(BoundInputs inputs) {
  TRY(bind_state(inputs, {}));
  return runnable_->plan_ahead(arguments_);
}

Result<> Session::run_with_state(BoundInputs inputs, HostOutputs outputs,
                                 const RunContext& context) {
  TRY(model_->reading_files([&]() -> Result<> {
    if (has_cache()) TRY(cache_->begin_run(inputs));
    if (state_.empty()) return runnable_->run(inputs, outputs);
    TRY(bind_state(inputs, outputs));
    return runnable_->run(arguments_, results_);
  }));
  if (context.deliver) TRY((*context.deliver)());
  if (has_cache()) return cache_->end_run(outputs);
  return state_.empty() ? Result<>() : state_.commit(outputs);
}

Result<> Session::with_inputs(Result<> result, BoundInputs inputs) const {
  if (result) return result;
  std::vector<InputShape> shapes;
  for (size_t i = 0; i < signature().get()->input_count; ++i)
    if (const Value& value = ports_.values[ports_.inputs[i].value]; !value.type.is_fixed())
      shapes.push_back({value.name, is_state_input(i) ? state_.dims_of(i) : inputs[i].type.dims});
  return model_->named(with_shapes(std::move(result), shapes));
}

Result<> Session::run(BoundInputs inputs, HostOutputs outputs, const RunContext& context) {
  const std::scoped_lock lock(mutex_);
  TRY(check_usable());
  RunContext& own = workspace_->context = context;
  if (inspector_) own.inspector = &inspector_;
  own.time_limit_ms = options_.time_limit_ms;
  if (own.time_limit_ms != 0) own.start_ns = now_ns();
  folding_timer_->restart(own.is_cancelled);
  const BudgetScope scope(compile_context_.budget);
  return with_inputs(run_with_state(inputs, outputs, context), inputs);
}

Result<std::string> Session::explain(BoundInputs inputs) {
  const std::scoped_lock lock(mutex_);
  TRY(check_usable());
  folding_timer_->restart();
  const BudgetScope scope(compile_context_.budget);
  TRY(with_inputs(model_->reading_files([&] { return plan_ahead(inputs); }), inputs));
  Outline parts;
  runnable_->outline(parts);
  return explain_plan(compile_context_, parts, model_->external_files());
}

Result<> Session::read_state(size_t output, HostTensor& into) {
  const std::scoped_lock lock(mutex_);
  TRY(check_usable());
  return has_cache() ? cache_->read(output, into) : state_.read(output, into);
}

void Session::reset() {
  const std::scoped_lock lock(mutex_);
  state_.reset();
  if (has_cache()) cache_->reset();
}

}  // namespace tenon::core
