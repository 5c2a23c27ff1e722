#pragma once

#include "train/layers.hpp"

namespace tenon::core::train {

/// Starting values for a parameter, which depend only on the seed, its name and what it is for.
/// Weights are uniform, and scaled to keep the size of a signal; those of the `last` layer are
/// smaller, so that it starts undecided. Biases, gains and normalisations start as the identity.
std::vector<float> initial_weights(const Graph& graph, const ParameterUse& use, bool is_last,
                                   uint64_t seed);

}  // namespace tenon::core::train
