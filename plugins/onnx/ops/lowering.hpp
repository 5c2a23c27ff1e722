// The operators that take more than tensors and plain attributes: subgraphs, or sequences.
#pragma once

#include <functional>

#include "import/rewriter.hpp"
#include "import/scope.hpp"

namespace tenon::onnx {

struct LoweringContext {
  /// Has the plain attributes, and those inputs that are tensors.
  Rewriter rewriter;
  Operands inputs;
  Scope* scope;
  /// Translates the graph in an attribute into `inner`, and gives its outputs.
  std::function<Result<Operands>(Name attribute, Scope& inner, const Operands& inputs)> translate;
};

/// Gives at least as many operands as the node has outputs, unless it fails or fails the draft.
using Lowering = Result<Operands> (*)(LoweringContext& context);

/// These give null for other operators.
Lowering find_control_lowering(Name op);
Lowering find_sequence_lowering(Name op);

}  // namespace tenon::onnx
