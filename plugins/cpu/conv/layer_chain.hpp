// Chains of float convolutions and pools that run as one LinePipeline, such as the expanding,
// depthwise and projecting convolutions of an inverted residual block.
#pragma once

#include "conv/packed_layer.hpp"

namespace tenon::cpu {

/// For Operator::extend. It adds the Transpose, gate or Concat before the head, the layers that
/// follow it, and the Transpose after them.
void extend_layer_chain(Pattern& pattern, const PatternSearch& search);

/// Builds the pipeline for the request's pattern, from an entry for each of its layers.
Result<Executable> specialize_layer_chain(const Request& request,
                                          const std::vector<PackedLayer>& layers);
/// For Operator::pack. It packs each layer, and leaves the rest to `specialize_layer_chain`.
Result<Specializer> pack_layer_chain(const Request& request);

}  // namespace tenon::cpu
