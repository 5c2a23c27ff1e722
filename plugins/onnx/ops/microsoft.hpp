// Lowers the com.microsoft operators of ONNX Runtime's quantisers and optimisers to standard ones.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

/// These ignore any other operator.
void lower_qlinear(Rewriter& rewriter);
void lower_weight_only(Rewriter& rewriter);
void lower_fused(Rewriter& rewriter);
void lower_fused_attention(Rewriter& rewriter);
void lower_decoder(Rewriter& rewriter);

inline void lower_microsoft(Rewriter& rewriter) {
  // ONNX Runtime keeps this one in the default domain.
  if (rewriter.node.domain.empty() && rewriter.node.op == "SimplifiedLayerNormalization")
    lower_fused(rewriter);
  // The domain has only one version so far. A later one might mean something else.
  for (const auto lower :
       {lower_qlinear, lower_weight_only, lower_fused, lower_fused_attention, lower_decoder})
    if (rewriter.node.domain == "com.microsoft" && rewriter.opset() == 1) lower(rewriter);
  if (rewriter.node.domain == "com.microsoft.nchwc")
    rewriter.fail(unsupported("ONNX Runtime laid it out for one processor; use the original ",
                              "model, or save it at the level ORT_ENABLE_EXTENDED"));
}

}  // namespace tenon::onnx
