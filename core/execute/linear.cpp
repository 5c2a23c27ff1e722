#include "execute/linear.hpp"

namespace tenon::core {
namespace {

Result<> transfer(const SlotTensor& from, const SlotTensor& to) {
  if (to.backend()) return to.backend()->memory().write(to.get(), from.host_bytes());
  if (from.backend()) return from.backend()->memory().read(from.get(), to.host_bytes());
  std::ranges::copy(from.host_bytes(), to.host_bytes().begin());
  return {};
}

class LinearRun : Pinned {
 public:
  explicit LinearRun(const Graph& graph) : graph_(&graph) {}

  Result<> operator()(const Launch& launch) {
    if (!launch.executable) return {};
    if (queued_ != launch.backend) TRY(drain());
    if (launch.backend->queues_work()) queued_ = launch.backend;
    const tenon_status status =
        launch.backend->run(launch.executable->object.get(), launch.args, errors_);
    if (status == TENON_OK) return {};
    return while_doing(describe(*graph_, launch.step->group, *launch.backend),
                       failure_from(status, message_).value());
  }

  Result<> operator()(const Copy& copy) {
    TRY(drain());
    return with_context(transfer(*copy.from, *copy.to), [&] {
      const BackendContext* backend =
          copy.to->backend() ? copy.to->backend() : copy.from->backend();
      return formatted("copying '{}' on backend '{}'", graph_->values[copy.value].name,
                       backend->name());
    });
  }

  /// Waits for queued work. Whatever comes next may read its results or reuse its memory.
  Result<> drain() {
    const BackendContext* backend = std::exchange(queued_, nullptr);
    if (!backend) return {};
    return with_context(backend->wait(),
                        [&] { return formatted("waiting for backend '{}'", backend->name()); });
  }

 private:
  const Graph* graph_;
  const BackendContext* queued_ = nullptr;
  std::string message_;
  tenon_sink errors_ = sink_into(message_);
};

}  // namespace

Result<> run_linear(const Plan& plan) {
  LinearRun run(plan.graph());
  Result<> result;
  for (auto task = plan.tasks().begin(); result && task != plan.tasks().end(); ++task)
    result = std::visit(run, *task);
  const Result<> drained = run.drain();
  return result ? drained : result;
}

}  // namespace tenon::core
