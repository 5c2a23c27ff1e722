// Gives nodes of older opsets the form that means the same at tenon's opset.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

/// Older opsets are read only as far as their operators have not changed since.
inline constexpr int64_t oldest_opset = 7;

/// For a node of the default domain. What cannot be upgraded fails the draft as unsupported.
void upgrade(Rewriter& rewriter);

/// A node that ends Softmax, or one of its kin, as it was before opset 13: over `axis` and all
/// later axes together.
NewNode flattened_softmax(Emitter& emitter, const std::string& op, ValueId data, int64_t axis);

}  // namespace tenon::onnx
