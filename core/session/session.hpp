#pragma once

#include "execute/engine.hpp"
#include "session/contexts.hpp"
#include "session/model.hpp"
#include "session/options.hpp"

namespace tenon::core {

/// A model compiled for a list of backends. Safe from any thread: calls take turns.
class Session : Pinned {
 public:
  [[nodiscard]] static Result<std::shared_ptr<Session>> create(std::shared_ptr<Model> model,
                                                               const SessionOptions& options);
  explicit Session(std::shared_ptr<Model> model)
      : model_(std::move(model)), contexts_(model_->runtime()) {}

  const Model& model() const { return *model_; }
  /// The graph as it was first placed. Its inputs and outputs hold for the whole session.
  const Graph& graph() const { return *graph_; }
  const Signature& signature() const { return *signature_; }
  /// Whether the input's default has become a constant of this session.
  bool is_frozen(size_t input) const { return is_frozen_[input]; }

  /// Takes a turn, and calls `use(Engine&, Plan&)` with the plan for these inputs.
  template <class Use>
  [[nodiscard]] Result<> with_plan(BoundInputs inputs, const Use& use) {
    const std::scoped_lock lock(mutex_);
    TRY_ASSIGN(Plan * plan, plan_for(inputs));
    return use(*engine_, *plan);
  }

 private:
  Result<> compile(const SessionOptions& options, const Backends& backends);
  Result<Plan*> plan_for(BoundInputs inputs);
  Result<> plan_ahead();
  void log_fall_backs(tenon_log_level level) const;

  std::shared_ptr<Model> model_;
  Contexts contexts_;
  std::unique_ptr<Engine> engine_;
  std::shared_ptr<const Graph> graph_;
  std::optional<Signature> signature_;
  std::vector<bool> is_frozen_;
  std::mutex mutex_;
};

}  // namespace tenon::core
