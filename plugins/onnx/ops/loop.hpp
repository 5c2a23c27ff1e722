#pragma once

#include "import/scope.hpp"

namespace tenon::onnx {

/// Builds a tenon Loop node and its body. Errors are kept in `inner`, and reported by `close`.
class LoopBuilder {
 public:
  /// `initial` are the initial values of the loop-carried variables, in the outer graph.
  static Result<LoopBuilder> open(Scope& outer, Typing typing, const std::string& name,
                                  const Values& initial);

  /// The body's scope, and an emitter that adds nodes to the body.
  Scope body;
  Emitter inner;
  /// The body's inputs.
  ValueId iteration{};
  ValueId condition{};
  Values carried{};

  ValueId capture(ValueId outer) { return inner.checked(body.capture(outer)); }

  /// Adds the Loop to `outer`, and returns its outputs. The body's `results` are its condition, the
  /// loop-carried values and the scan outputs.
  Result<Values> close(Emitter& outer, ValueId trip_count, ValueId first_condition,
                       const Values& results);

 private:
  LoopBuilder(Scope scope, const std::string& name, Values initial);

  Values initial_;
};

}  // namespace tenon::onnx
