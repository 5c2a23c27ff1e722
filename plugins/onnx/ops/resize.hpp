// Adapters for the earlier generations of Resize.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

void upgrade_upsample(Rewriter& rewriter);
void upgrade_resize_10(Rewriter& rewriter);
/// Exporters go on writing these forms of opset 11 under later opsets.
void upgrade_resize_11(Rewriter& rewriter);

}  // namespace tenon::onnx
