#include "session/environment.hpp"

#include "schedule/policy.hpp"
#include "session/evaluator.hpp"

namespace tenon::core {
namespace {

ExecutorKind executor_named(std::string_view name) {
  if (name == "parallel") return ExecutorKind::parallel;
  return name == "dataflow" ? ExecutorKind::dataflow : ExecutorKind::linear;
}

// A backend that only a rule names is added at the end.
Result<Rules> read_rules(const SessionOptions& options, Contexts& contexts, Backends& backends) {
  Rules rules;
  for (const PlacementRule& rule : options.rules) {
    TRY_ASSIGN(const Backends named, with_context(contexts.configured({rule.backend}), [&] {
                 return formatted("the placement rule for '{}{}'", rule.op, rule.nodes);
               }));
    const BackendId id(std::ranges::find(backends, *named.begin()) - backends.begin());
    if (!backends.contains(id)) backends.push(*named.begin());
    rule.op.empty() ? rules.add_for_nodes(rule.nodes, id) : rules.add_for_operator(rule.op, id);
  }
  return rules;
}

Result<std::shared_ptr<Policy>> make_policy(const Model& model, const SessionOptions& options,
                                            Contexts& contexts, Backends& backends) {
  const Log& log = model.runtime().host.log();
  auto policy = std::make_shared<Policy>();
  TRY_ASSIGN(policy->rules, read_rules(options, contexts, backends));
  for (const std::string& warning : policy->rules.bind(model.graph()))
    log(TENON_LOG_WARNING, warning.c_str());
  policy->splits_regions = options.splits_regions;
  return policy;
}

}  // namespace

Result<Environment> make_environment(Model& model, const SessionOptions& options,
                                     Contexts& contexts) {
  TRY(check_options(options));
  TRY_ASSIGN(Backends backends, contexts.configured(options.backends));
  TRY_ASSIGN(auto policy, make_policy(model, options, contexts, backends));
  const auto for_folding = [&contexts, backends] { return contexts.for_folding(backends); };
  return Environment{.backends = backends,
                     .cache = &model.cache(),
                     .evaluate = make_evaluator(for_folding, model.cache()),
                     .planner = options.planner,
                     .strict = options.strict,
                     .unoptimized = options.unoptimized,
                     .executor = executor_named(options.executor),
                     .policy = std::move(policy)};
}

}  // namespace tenon::core
