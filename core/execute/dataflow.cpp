#include "execute/executor.hpp"
#include "execute/ready_tasks.hpp"

namespace tenon::core {
namespace {

class Dataflow final : public Executor {
 public:
  Result<> run(TaskRunner& runner) override {
    ready_.start(runner.plan().links(), urgency_count, [&](const TaskLinks& task) {
      if (!task.awaits.empty()) return may_block;
      return task.backend && runner.backends()[task.backend]->is_device() ? feeds_device : on_host;
    });
    while (!ready_.is_all_finished()) {
      size_t urgency = 0;
      while (ready_.count(urgency) == 0) ++urgency;
      const size_t task = ready_.take(urgency);
      TRY(runner.await_inputs(task));
      TRY(runner.run(task));
      ready_.finish(task);
    }
    return {};
  }

 private:
  enum Urgency : uint8_t { feeds_device, on_host, may_block, urgency_count };
  ReadyTasks ready_;
};

}  // namespace

std::unique_ptr<Executor> make_dataflow_executor() { return std::make_unique<Dataflow>(); }

}  // namespace tenon::core
