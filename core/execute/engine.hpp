#pragma once

#include "schedule/plan.hpp"

namespace tenon::core {

/// A graph that is ready to run: its program, the plans for the shapes seen lately, and the arenas
/// that those share. For one thread at a time.
class Engine : Pinned {
 public:
  static constexpr size_t max_plans = 8;

  /// Gives the graph to place. It is asked again after a refusal, which may call for other passes.
  using Source = std::function<Result<Graph>(const Environment&, const Refusals&)>;

  [[nodiscard]] static Result<std::unique_ptr<Engine>> create(Source source,
                                                              Environment environment);
  const Backends& backends() const { return environment_.backends; }
  const std::string& planner() const { return environment_.planner; }
  const Program& program() const { return *program_; }
  /// Grows whenever a backend's refusal has had nodes placed again.
  size_t refusal_count() const { return refusals_.size(); }

  /// The plan for inputs whose shapes fit the graph's. It is valid until the next call.
  [[nodiscard]] Result<Plan*> plan_for(BoundInputs inputs);

  /// `plan` is the last one given, and each output has room for it.
  [[nodiscard]] Result<> run(Plan& plan, BoundInputs inputs, std::span<std::byte* const> outputs);

 private:
  Result<> build_program();
  Result<> add_plan(BoundInputs inputs);

  Source source_;
  Environment environment_;
  Refusals refusals_;
  Arenas arenas_;
  std::unique_ptr<Program> program_;
  std::vector<std::unique_ptr<Plan>> plans_;  ///< The most recently used first.
};

}  // namespace tenon::core
