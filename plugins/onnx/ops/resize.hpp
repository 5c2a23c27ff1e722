#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

void upgrade_upsample(Rewriter& rewriter);
void upgrade_resize_10(Rewriter& rewriter);
/// Applied at every opset, because exporters still write these opset-11 forms in later ones.
void upgrade_resize_11(Rewriter& rewriter);

}  // namespace tenon::onnx
