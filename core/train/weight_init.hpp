#pragma once

#include "train/layers.hpp"

namespace tenon::core::train {

/// Initial values for a parameter, determined by the seed, its name and its use. Weights are
/// uniform and scaled by fan-in. The last layer's are smaller, so that its first predictions are
/// near uniform. Biases, gains and normalisations start as the identity.
std::vector<float> initial_weights(const Graph& graph, const ParameterUse& use, bool is_last,
                                   uint64_t seed);

}  // namespace tenon::core::train
