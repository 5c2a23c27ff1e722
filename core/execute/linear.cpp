#include "execute/executor.hpp"

namespace tenon::core {
namespace {

class Linear final : public Executor {
 public:
  Result<> run(TaskRunner& runner) override {
    const size_t count = runner.plan().tasks().size();
    const bool has_links = !runner.plan().links().empty();
    for (size_t task = 0; task < count; ++task) {
      if (has_links) TRY(runner.await_inputs(task));
      TRY(runner.run(task));
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<Executor> make_linear_executor() { return std::make_unique<Linear>(); }

}  // namespace tenon::core
