// Winograd F(4x4, 3x3): a 3x3 convolution with a quarter of the multiplications. Each 6x6 input
// tile is transformed, multiplied by the transformed weights (one GEMM over the channels for each
// of the 36 positions), and transformed back into 4x4 outputs.
#pragma once

#include "conv/filter.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The transformed weights are four times as large, so Winograd pays off only for an image with
/// enough tiles, and with enough channels to amortise the transforms.
bool suits_winograd(Node conv, const Filter& filter);

/// Whether the weights have no NaN, infinity or outlier.
bool suits_winograd(Magnitudes weights);

/// The kernel also reads the unpacked weights, for the tiles that hold a NaN, an infinity or an
/// outlier.
Result<Specializer> pack_winograd(const Request& request, const Filter& filter,
                                  const ChannelMap& map);

}  // namespace tenon::cpu
