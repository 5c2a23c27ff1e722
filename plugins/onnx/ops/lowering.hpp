// Lowering of the operators that take subgraphs or sequences.
#pragma once

#include <functional>

#include "import/rewriter.hpp"
#include "import/scope.hpp"

namespace tenon::onnx {

struct LoweringContext {
  /// Holds the node's non-graph attributes and its tensor inputs.
  Rewriter rewriter;
  Operands inputs;
  Scope* scope;
  /// Imports the graph in `attribute` into `inner`, and returns its outputs.
  std::function<Result<Operands>(Name attribute, Scope& inner, const Operands& inputs)> translate;
};

/// Returns at least one operand for each output. Errors are returned, or set in `rewriter`.
using Lowering = Result<Operands> (*)(LoweringContext& context);

/// These return null for any other operator.
Lowering find_control_lowering(Name op);
Lowering find_sequence_lowering(Name op);

/// Lowers Scan to a Loop that indexes the scan inputs with the iteration number.
Result<Operands> lower_scan(LoweringContext& context, Typing typing);

}  // namespace tenon::onnx
