#pragma once

#include "base/job_thread.hpp"
#include "execute/runnable.hpp"
#include "session/contexts.hpp"
#include "session/folding_timer.hpp"
#include "session/kv_cache.hpp"
#include "session/model.hpp"
#include "session/options.hpp"
#include "session/state.hpp"

namespace tenon::core {

/// A model compiled for a list of backends, and its state. Thread-safe: calls are serialised.
class Session : NonCopyable {
 public:
  [[nodiscard]] static Result<std::shared_ptr<Session>> create(std::shared_ptr<Model> model,
                                                               const SessionOptions& options);
  explicit Session(std::shared_ptr<Model> model)
      : model_(std::move(model)), contexts_(model_->runtime()) {}

  const std::shared_ptr<Model>& model() const { return model_; }
  const SessionOptions& options() const { return options_; }
  const CompileContext& compile_context() const { return compile_context_; }

  /// A graph of only the inputs and outputs, as the caller sees them. The model's states are last.
  const Graph& ports() const { return ports_; }
  const Signature& signature() const { return *signature_; }
  /// Where the caller binds each input and output, and where the plans expect it.
  const PortLocations& bound_ports() const { return bound_ports_; }
  const PortLocations& planned_ports() const { return planned_ports_; }
  bool compiles_per_shape() const { return compiles_per_shape_; }
  /// Whether the input's default has become a constant of this session.
  bool is_frozen(size_t input) const { return is_frozen_[input]; }
  bool is_state_input(size_t input) const {
    return has_cache() ? cache_->takes_input(input) : state_.takes_input(input);
  }
  bool is_state_output(size_t output) const {
    return has_cache() ? cache_->takes_output(output) : state_.takes_output(output);
  }

  /// Takes an entry for each input and output of ports(). A state output is written only if bound.
  [[nodiscard]] Result<> run(BoundInputs inputs, HostOutputs outputs,
                             const RunContext& context = {});
  [[nodiscard]] Result<std::string> explain(BoundInputs inputs);
  [[nodiscard]] Result<> read_state(size_t output, HostTensor& into);
  void reset();

  /// The thread for asynchronous runs.
  JobThread& background() { return background_; }

 private:
  static void destroy(Session* session);
  Result<> check_usable() const;
  bool has_cache() const { return KvCache::is_built && cache_; }
  Result<StatefulGraph> prepare_graph(const SessionOptions& options);
  Result<> compile(const SessionOptions& options);
  void warn_of_ports_on_host() const;
  Result<> run_with_state(BoundInputs inputs, HostOutputs outputs, const RunContext& context);
  Result<> plan_ahead(BoundInputs inputs);
  Result<> bind_state(BoundInputs inputs, HostOutputs outputs);
  Result<> with_inputs(Result<> result, BoundInputs inputs) const;

  std::shared_ptr<Model> model_;
  SessionOptions options_;
  Contexts contexts_;
  CompileContext compile_context_;
  std::unique_ptr<FoldingTimer> folding_timer_;
  Inspector inspector_;
  std::unique_ptr<KvCache> cache_;  ///< A session has either this or `state_`.
  std::shared_ptr<Workspace> workspace_ = std::make_shared<Workspace>();
  std::unique_ptr<Runnable> runnable_;
  Graph ports_;
  PortLocations bound_ports_;
  PortLocations planned_ports_;
  std::optional<Signature> signature_;
  std::vector<bool> is_frozen_;
  bool compiles_per_shape_ = false;
  State state_;
  /// The caller's inputs and outputs, with the state tensors substituted.
  std::vector<BoundInput> arguments_;
  std::vector<HostTensor*> results_;
  ForkAwareMutex mutex_;
  JobThread background_;
};

}  // namespace tenon::core
