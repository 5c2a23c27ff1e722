// Winograd F(4x4, 3x3): a 3x3 convolution with a quarter of the multiplications. Each 6x6 input
// tile is transformed, multiplied by the transformed weights (one GEMM over the channels for each
// of the 36 positions), and transformed back into 4x4 outputs.
#pragma once

#include "conv/winograd_weights.hpp"

namespace tenon::cpu {

/// Whether the Conv is 3x3 at stride 1, with enough channels and pixels to pay for the transforms,
/// and if `makes_weights` for that of the weights too. An image of unknown size may have enough.
bool suits_winograd(Node conv, bool makes_weights);

/// Whether the weights have no NaN, infinity or outlier.
bool suits_winograd(Magnitudes weights);

Result<Executable> specialize_winograd(const Request& request,
                                       std::shared_ptr<const WinogradWeights> weights);

}  // namespace tenon::cpu
