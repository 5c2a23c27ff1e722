#include "session/make_context.hpp"

#include <algorithm>

#include "base/cores.hpp"
#include "build_options.hpp"
#include "costs/cost_file.hpp"
#include "placement/policy.hpp"
#include "session/evaluator.hpp"

namespace tenon::core {
namespace {

ExecutorKind executor_named(std::string_view name) {
  if (name == "parallel") return ExecutorKind::parallel;
  return name == "dataflow" ? ExecutorKind::dataflow : ExecutorKind::linear;
}

std::unique_ptr<Executor> make_executor(ExecutorKind kind, ThreadPool& pool) {
  if (kind == ExecutorKind::parallel) return make_parallel_executor(pool);
  return kind == ExecutorKind::dataflow ? make_dataflow_executor() : make_linear_executor();
}

// A backend that only a rule names is added at the end.
Result<Rules> read_rules(const SessionOptions& options, Contexts& contexts, Backends& backends) {
  Rules rules;
  for (const PlacementRule& rule : options.rules) {
    TRY_ASSIGN(const Backends named,
               with_context(contexts.configured({rule.backend}), "the placement rule for '{}{}'",
                            rule.op, rule.nodes));
    const BackendId id(std::ranges::find(backends, *named.begin()) - backends.begin());
    if (!backends.contains(id)) backends.push(*named.begin());
    rule.op.empty() ? rules.add_for_nodes(rule.nodes, id) : rules.add_for_operator(rule.op, id);
  }
  return rules;
}

Result<CostTable> read_costs(const std::string& path) {
  TRY_ASSIGN(const auto file, MappedFile::open(path));
  return parse_costs(file->text());
}

// Looks up each backend's costs. Returns why HEFT cannot use the table, or "" if it can.
std::string match_costs(Policy& policy, const Backends& backends, const Host& host) {
  const uint32_t threads = host.table()->worker_count;
  const auto cores = static_cast<double>(available_cores());
  for (const BackendContext* backend : backends) {
    const auto found = policy.table.find(backend->name());
    const BackendCosts* costs = found == policy.table.end() ? nullptr : &found->second;
    policy.costs.push(costs);
    const double busy = costs && backend->is_device() ? costs->host_cores : threads;
    policy.host_shares.push(std::min(busy / cores, 1.0));
    if (!costs) {
      const std::string warning = formatted(
          "heft moves no node to backend '{}', which is not in the cost table", backend->name());
      host.log()(TENON_LOG_WARNING, warning.c_str());
    } else if (const std::string change = costs->staleness(*backend, threads); !change.empty()) {
      return formatted("the cost table is stale, as backend '{}' was measured {}; profile again",
                       backend->name(), change);
    } else if (backend->default_space() != TENON_SPACE_HOST && !costs->has_own_memory()) {
      return formatted("the cost table has no times for copies to backend '{}'", backend->name());
    }
  }
  return "";
}

Result<std::shared_ptr<Policy>> make_policy(const Model& model, const SessionOptions& options,
                                            Contexts& contexts, Backends& backends) {
  const Log& log = model.runtime().host.log();
  auto policy = std::make_shared<Policy>();
  TRY_ASSIGN(policy->rules, read_rules(options, contexts, backends));
  policy->rules.bind(model.graph());
  policy->splits_regions = options.splits_regions;
  if (!options.costs.empty()) {
    TRY_ASSIGN(policy->table,
               with_context(read_costs(options.costs), "cost table {}", options.costs));
  }
  policy->uses_heft = options.scheduler == "heft";
  if (!policy->uses_heft) return policy;
  if constexpr (!has_heft)
    return fail(TENON_UNSUPPORTED,
                "this build has no heft scheduler; configure it with -Dheft=enabled");
  policy->table_problem = options.costs.empty()
                              ? "it has no cost table; profile the model to make one"
                              : match_costs(*policy, backends, model.runtime().host);
  policy->warn_once = [log, has_warned = false](const std::string& message) mutable {
    if (!std::exchange(has_warned, true)) log(TENON_LOG_WARNING, message.c_str());
  };
  return policy;
}

}  // namespace

Result<CompileContext> make_compile_context(Model& model, const SessionOptions& options,
                                            Contexts& contexts) {
  TRY(check_options(options));
  TRY_ASSIGN(Backends backends, contexts.configured(options.backends));
  TRY_ASSIGN(auto policy, make_policy(model, options, contexts, backends));
  const auto for_folding = [&contexts, backends] { return contexts.for_folding(backends); };
  auto folded = std::make_shared<std::set<std::string>>();
  CompileContext context{
      .backends = backends,
      .cache = &model.cache(),
      .page_out = [&model] { model.page_out(); },
      .planner = options.planner,
      .strict = options.strict,
      .unoptimized = options.unoptimized,
      .quiet_fallbacks = options.quiet_fallbacks,
      .executor = executor_named(options.executor),
      .policy = std::move(policy),
      .limits = model.runtime().limits,
      .folded_operators = folded,
      .used_schemas = std::make_shared<std::set<std::string>>(model.used_schemas())};
  context.evaluate = make_evaluator(for_folding, model.cache(), model.runtime().limits, folded);
  if (context.limits.memory_bytes != 0) {
    context.budget = std::make_shared<MemoryBudget>();
    context.budget->limit = context.limits.memory_bytes;
  }
  return context;
}

Compiler make_compiler(CompileContext context, Host& host) {
  Compiler compiler{.context = std::move(context), .log = host.log()};
  compiler.workspace->executor = make_executor(compiler.context.executor, host.pool());
  return compiler;
}

}  // namespace tenon::core
