// Lowers the com.microsoft operators of ONNX Runtime's quantisers and optimisers to standard ones.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

/// These ignore any other operator.
void lower_qlinear(Rewriter& rewriter);
void lower_weight_only(Rewriter& rewriter);
void lower_fused(Rewriter& rewriter);

inline void lower_microsoft(Rewriter& rewriter) {
  // ONNX Runtime keeps this one in the default domain.
  const bool is_in_default_domain =
      rewriter.node.domain.empty() && rewriter.node.op == "SimplifiedLayerNormalization";
  for (const auto lower : {lower_qlinear, lower_weight_only, lower_fused})
    if (is_in_default_domain || rewriter.node.domain == "com.microsoft") lower(rewriter);
}

}  // namespace tenon::onnx
