#pragma once

#include "execute/executor.hpp"

namespace tenon::core {

class Engine;

/// What the engines of a session share, since no two of them run at once.
struct Workspace {
  Arenas arenas;
  std::vector<Engine*> engines;
  std::unique_ptr<Executor> executor = make_linear_executor();
  Queues queues;
  RunContext context;  ///< Of the present run.
};

/// A graph that is ready to run: its program, and the plans for the shapes seen lately. For one
/// thread at a time.
class Engine : NonCopyable {
 public:
  static constexpr size_t default_max_plans = 8;

  [[nodiscard]] static Result<std::unique_ptr<Engine>> create(
      Graph source, CompileContext context,
      std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>());
  explicit Engine(std::shared_ptr<Workspace> workspace);
  ~Engine();

  /// Raises the number of plans that are kept.
  void keep_plans(size_t count) { max_plans_ = std::max(max_plans_, count); }

  const Backends& backends() const { return context_.backends; }
  const Program& program() const { return *program_; }
  /// Null before the first.
  const Plan* last_plan() const { return plans_.empty() ? nullptr : plans_.front().get(); }
  /// Grows whenever a backend's refusal has had nodes placed again.
  size_t refusal_count() const { return refusals_.size(); }

  /// The plan for inputs whose shapes fit the graph's. It is valid until the next call.
  [[nodiscard]] Result<Plan*> plan_for(BoundInputs inputs);

  /// `plan` is the last one given, and each output has room for it, unless a kernel sizes that.
  /// No work is left queued, also after a failure.
  [[nodiscard]] Result<> run(Plan& plan, BoundInputs inputs, std::span<std::byte* const> outputs,
                             const OutputSizer& size = {});

 private:
  Result<> build_program();
  bool recycle_oldest_plan(BoundInputs inputs);
  Result<> add_plan(BoundInputs inputs);
  Result<> execute(Plan& plan, const OutputSizer& size);

  Graph source_;  ///< Kept, since a refusal may call for other passes.
  CompileContext context_;
  Refusals refusals_;
  std::shared_ptr<Workspace> workspace_;
  size_t max_plans_ = default_max_plans;
  std::unique_ptr<Program> program_;
  std::vector<std::unique_ptr<Plan>> plans_;  ///< The most recently used first.
};

}  // namespace tenon::core
