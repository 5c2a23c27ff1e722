// Gives nodes of older opsets the form that means the same at tenon's opset.
#pragma once

#include "draft.hpp"

namespace tenon::onnx {

/// Older opsets are read only as far as their operators have not changed since.
inline constexpr int64_t oldest_opset = 7;

/// For a node of the default domain. What cannot be upgraded fails the draft as unsupported.
void upgrade(Draft& draft);

}  // namespace tenon::onnx
