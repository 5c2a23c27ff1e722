// Winograd's F(4x4, 3x3): a 3x3 convolution in a quarter of the multiplications. Each 6x6 tile of
// the input is transformed, multiplied place by place with the transformed weights (36 matrix
// products over the channels), and transformed back into 4x4 results.
#pragma once

#include "conv/filter.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The transformed weights are four times as large, so the image must be known to have enough
/// tiles to pay for fetching them, and the channels must be enough to pay for the transforms.
bool suits_winograd(Node conv, const Filter& filter);

/// `key` names all that the filter and the map depend on.
Result<Specializer> pack_winograd(const Request& request, const Filter& filter,
                                  const ChannelMap& map, const std::string& key);

}  // namespace tenon::cpu
