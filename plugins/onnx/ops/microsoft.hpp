// The operators that ONNX Runtime's quantisers and optimisers write, as standard ones.
#pragma once

#include "import/rewriter.hpp"

namespace tenon::onnx {

/// These leave other operators as they are.
void lower_qlinear(Draft& draft);
void lower_packed_weights(Draft& draft);
void lower_fused(Draft& draft);

inline void lower_microsoft(Draft& draft) {
  // ONNX Runtime keeps this one in the default domain.
  const bool is_stray =
      draft.node.domain.empty() && draft.node.op == "SimplifiedLayerNormalization";
  for (const auto lower : {lower_qlinear, lower_packed_weights, lower_fused})
    if (is_stray || draft.node.domain == "com.microsoft") lower(draft);
}

}  // namespace tenon::onnx
