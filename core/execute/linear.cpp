#include "execute/executor.hpp"

namespace tenon::core {
namespace {

class Linear final : public Executor {
 public:
  Result<> run(TaskRunner& runner) override {
    const size_t count = runner.plan().tasks().size();
    if (runner.plan().links().empty()) return runner.run_all_unqueued();
    for (size_t task = 0; task < count; ++task) {
      TRY(runner.await_inputs(task));
      TRY(runner.run(task));
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<Executor> make_linear_executor() { return std::make_unique<Linear>(); }

}  // namespace tenon::core
