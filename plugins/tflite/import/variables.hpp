// Converts resource variables and variable tensors to graph state, which persists between runs.
#pragma once

#include <map>

#include "import/emitter.hpp"

namespace tenon::tflite {

/// Tracks each variable's current value during translation, as in SSA construction. In the main
/// graph, a variable that is read before it is assigned becomes a state. A branch or loop body gets
/// an extra input for each variable that it uses, and its caller passes them in and out.
class Variables {
 public:
  /// `outer` is null for the main graph.
  explicit Variables(Builder builder, Variables* outer = nullptr)
      : builder_(builder), outer_(outer) {}

  struct Variable {
    std::string name;
    TensorType type;  ///< As the current operator declares it. Only the first use counts.
  };

  Result<ValueId> read(const Variable& variable);
  Status assign(const Variable& variable, ValueId value);

  /// For a branch or loop body: the variables that its last inputs carry.
  const std::vector<Variable>& captured() const { return captured_; }

  /// The remaining functions are for the main graph.
  bool is_untouched() const { return !outer_ && current_.empty() && initial_.empty(); }
  /// Turns the constants assigned so far into the states' initial values.
  void start_from_assigned();
  /// Sets each state's value for the next run to its variable's current value.
  Status finish();

 private:
  Result<ValueId> add_state(const Variable& variable);
  Result<ValueId> capture(const Variable& variable);

  Builder builder_;
  Variables* outer_;
  std::map<std::string, ValueId> current_, initial_, states_;
  std::vector<Variable> captured_;
};

}  // namespace tenon::tflite
