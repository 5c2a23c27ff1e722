#include "session/environment.hpp"

#include "session/evaluator.hpp"

namespace tenon::core {
namespace {

ExecutorKind executor_named(std::string_view name) {
  if (name == "parallel") return ExecutorKind::parallel;
  return name == "dataflow" ? ExecutorKind::dataflow : ExecutorKind::linear;
}

}  // namespace

Result<Environment> make_environment(Model& model, const SessionOptions& options,
                                     Contexts& contexts) {
  TRY(check_options(options));
  TRY_ASSIGN(const Backends backends, contexts.configured(options.backends));
  const auto for_folding = [&contexts, backends] { return contexts.for_folding(backends); };
  return Environment{.backends = backends,
                     .cache = &model.cache(),
                     .evaluate = make_evaluator(for_folding, model.cache()),
                     .planner = options.planner,
                     .strict = options.strict,
                     .unoptimized = options.unoptimized,
                     .executor = executor_named(options.executor)};
}

}  // namespace tenon::core
