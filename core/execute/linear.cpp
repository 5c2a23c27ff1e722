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
  LinearRun(Plan& plan, const OutputSizer& size)
      : plan_(&plan), graph_(&plan.graph()), size_(&size) {}

  Result<> operator()(const Launch& launch) {
    if (!launch.executable) return {};
    if (queued_ != launch.backend) TRY(drain());
    if (launch.backend->queues_work()) queued_ = launch.backend;
    return with_context(launch.step->sizes_outputs ? run_sizing(launch) : run(launch, launch.args),
                        [&] { return describe(*graph_, launch.step->group, *launch.backend); });
  }

  // State that grows in place lies at the start of the output already.
  Result<> operator()(const Append& append) {
    TRY(drain());
    const Bytes data = append.data->host_bytes();
    std::byte* whole = append.whole->host_bytes().data();
    if (data.data() != whole) std::ranges::copy(data, whole);
    std::ranges::copy(append.rows->host_bytes(), whole + data.size());
    return {};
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
  Result<> run(const Launch& launch, const tenon_run_args& args) {
    const tenon_status status = launch.backend->run(launch.executable->object.get(), args, errors_);
    if (status != TENON_OK) return failure_from(status, message_);
    return {};
  }

  Result<> run_sizing(const Launch& launch) {
    LateOutputs late(*plan_, launch, *size_);
    TRY(run(launch, late.args()));
    return late.check_all_sized();
  }

  Plan* plan_;
  const Graph* graph_;
  const OutputSizer* size_;
  const BackendContext* queued_ = nullptr;
  std::string message_;
  tenon_sink errors_ = sink_into(message_);
};

}  // namespace

Result<> run_linear(Plan& plan, const OutputSizer& size) {
  LinearRun run(plan, size);
  Result<> result;
  for (auto task = plan.tasks().begin(); result && task != plan.tasks().end(); ++task)
    result = std::visit(run, *task);
  const Result<> drained = run.drain();
  return result ? drained : result;
}

}  // namespace tenon::core
