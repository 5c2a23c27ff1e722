#include "execute/task_runner.hpp"

#include <chrono>

namespace tenon::core {
namespace {

Result<> transfer(const SlotTensor& from, const SlotTensor& to) {
  if (to.backend()) return to.backend()->memory().write(to.get(), from.host_bytes());
  if (from.backend()) return from.backend()->memory().read(from.get(), to.host_bytes());
  std::ranges::copy(from.host_bytes(), to.host_bytes().begin());
  return {};
}

// If the state grows in place, the old rows are already at the start of the output.
void append_rows(const Append& task) {
  const Bytes data = task.data->host_bytes();
  std::byte* whole = task.whole->host_bytes().data();
  if (data.data() != whole) std::ranges::copy(data, whole);
  std::ranges::copy(task.rows->host_bytes(), whole + data.size());
}

Result<> call_kernel(const Launch& launch, const tenon_run_args& args) {
  std::string message;
  const tenon_status status =
      launch.backend->run(launch.executable->object.get(), args, sink_into(message));
  if (status != TENON_OK) return failure_from(status, std::move(message));
  return {};
}

}  // namespace

uint64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

TaskRunner::TaskRunner(Plan& plan, const Backends& backends, const OutputSizer& size,
                       const RunContext& context, Queues& queues)
    : plan_(&plan), backends_(&backends), size_(&size), context_(&context), queues_(&queues) {
  while (queues.of_backend.size() < backends.size()) queues.of_backend.push({});
  queues.batch_of_task.resize(std::max(queues.batch_of_task.size(), plan.links().size()));
}

Result<> TaskRunner::run(size_t task, uint32_t thread) {
  TRY(context_->check_cancelled());
  const auto begin = [&] { return context_->observer ? run_observed(task, thread) : start(task); };
  const auto* kernel = context_->inspector ? std::get_if<Launch>(&plan_->tasks()[task]) : nullptr;
  if (!kernel) return begin();
  return (*context_->inspector)(*plan_, task, [&]() -> Result<> {
    TRY(begin());
    return wait(kernel->step->backend);
  });
}

// The fast path. Building a Result can cost more than a small kernel, so ordinary kernels skip it.
Result<> TaskRunner::run_all_unqueued() {
  std::string message;
  const tenon_sink errors = sink_into(message);
  for (size_t task = 0; task < plan_->tasks().size(); ++task) {
    const auto* kernel = std::get_if<Launch>(&plan_->tasks()[task]);
    if (!kernel || !kernel->executable || kernel->step->sizes_outputs || context_->observer ||
        context_->inspector || context_->should_stop()) {
      TRY(run(task));
    } else if (const tenon_status status =
                   kernel->backend->run(kernel->executable->object.get(), kernel->args, errors);
               status != TENON_OK) {
      return while_doing(plan_->describe_task(task), failure_from(status, message).value());
    }
  }
  return {};
}

Result<> TaskRunner::start(size_t task) {
  Result<> result;
  const Task& what = plan_->tasks()[task];
  if (const auto* kernel = std::get_if<Launch>(&what)) {
    if (kernel->backend->queues_work()) {
      Queues::Queue& queue = queues_->of_backend[kernel->step->backend];
      if (queue.task_count++ == 0) queue.first_task = task;
      queues_->batch_of_task[task] = queue.batch;
    }
    if (kernel->executable) result = launch(*kernel);
  } else if (const auto* copy = std::get_if<Copy>(&what)) {
    result = transfer(*copy->from, *copy->to);
  } else {
    append_rows(std::get<Append>(what));
  }
  if (!result) return while_doing(plan_->describe_task(task), result.error());
  return {};
}

Result<> TaskRunner::launch(const Launch& launch) {
  if (!launch.step->sizes_outputs) return call_kernel(launch, launch.args);
  LateOutputs late(*plan_, launch, *size_);
  TRY(call_kernel(launch, late.args()));
  return late.check_all_sized();
}

Result<> TaskRunner::run_observed(size_t task, uint32_t thread) {
  const uint64_t start_ns = now_ns();
  TRY(start(task));
  if (const auto* kernel = std::get_if<Launch>(&plan_->tasks()[task]))
    TRY(wait(kernel->step->backend));
  const TaskEvent event{plan_, task, thread, start_ns, now_ns()};
  const std::scoped_lock lock(observer_mutex_);
  (*context_->observer)(event);
  return {};
}

Result<> TaskRunner::await_inputs(size_t task) {
  for (const size_t queued : plan_->links()[task].awaits) {
    const BackendId backend = plan_->links()[queued].backend;
    if (queues_->batch_of_task[queued] == queues_->of_backend[backend].batch) TRY(wait(backend));
  }
  return {};
}

Result<> TaskRunner::wait(BackendId backend) {
  Queues::Queue& queue = queues_->of_backend[backend];
  if (queue.task_count == 0) return {};
  const size_t later = std::exchange(queue.task_count, 0) - 1;
  ++queue.batch;
  return with_context((*backends_)[backend]->wait(), [&] {
    return formatted("waiting for {}{}", plan_->describe_task(queue.first_task),
                     later == 0 ? "" : formatted(" and {} more in its queue", later));
  });
}

Result<> TaskRunner::wait_for_all() {
  Result<> first;
  for (const BackendId backend : backends_->ids())
    if (Result<> waited = caught([&] { return wait(backend); }); first) first = std::move(waited);
  return first;
}

}  // namespace tenon::core
