// Resource variables and variable tensors, which become the graph's state.
#pragma once

#include <map>

#include "import/emitter.hpp"

namespace tenon::tflite {

/// What each variable holds at the point that the translation has reached. In the main graph, one
/// that is read before it is assigned becomes a state. A branch or a body gains an input for each
/// variable that it uses, and its caller passes them in and out.
class Variables {
 public:
  /// `outer` is null for the main graph.
  explicit Variables(Builder builder, Variables* outer = nullptr)
      : builder_(builder), outer_(outer) {}

  struct Variable {
    std::string name;
    TensorType type;  ///< As the operator at hand declares it, which counts if it is the first.
  };

  Result<ValueId> read(const Variable& variable);
  Status assign(const Variable& variable, ValueId value);

  /// For a branch or a body: the variables that its last inputs stand for.
  const std::vector<Variable>& captured() const { return captured_; }

  /// The rest are for the main graph.
  bool is_untouched() const { return !outer_ && current_.empty() && initial_.empty(); }
  /// Takes the constants that were assigned so far as the contents before the first run.
  void start_from_assigned();
  /// Hands what the variables hold now to the next run.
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
