// Upgrades nodes from older opsets to the equivalent at tenon's opset.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

/// Below this opset, only operators that have not changed since are supported.
inline constexpr int64_t oldest_opset = 7;

/// Upgrades a node of the default domain. If it cannot, it sets an error in `rewriter`.
void upgrade(Rewriter& rewriter);

/// Softmax, LogSoftmax or Hardmax as before opset 13: over `axis` and all later axes together.
/// Returns the last node of the expansion, which the caller adds.
NewNode flattened_softmax(Emitter& emitter, const std::string& op, ValueId data, int64_t axis);

}  // namespace tenon::onnx
