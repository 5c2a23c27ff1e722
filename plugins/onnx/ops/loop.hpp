// The core's Loop, while its body is being built.
#pragma once

#include "import/scope.hpp"

namespace tenon::onnx {

/// A failure of any step is kept by `inner`, and reported by `close`.
class LoopBuilder {
 public:
  /// `initial` are the outer values with which the carried ones start.
  static Result<LoopBuilder> open(Scope& outer, Typing typing, const std::string& name,
                                  const Values& initial);

  /// The body's scope, and a formula in it.
  Scope body;
  Emitter inner;
  /// The body's inputs.
  ValueId iteration{};
  ValueId condition{};
  Values carried{};

  ValueId capture(ValueId outer) { return inner.checked(body.capture(outer)); }

  /// Adds the Loop to `outer`, and gives its outputs. The body's `results` are its condition, the
  /// carried values and the scan outputs.
  Result<Values> close(Emitter& outer, ValueId trip_count, ValueId first_condition,
                       const Values& results);

 private:
  LoopBuilder(Scope scope, const std::string& name, Values initial);

  Values initial_;
};

}  // namespace tenon::onnx
