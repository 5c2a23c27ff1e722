// Reads the scale and zero point inputs of ONNX's quantisation operators into a TensorType.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

struct ParameterInputs {
  ValueId scale;
  ValueId zero_point;  ///< May be omitted.
  int64_t axis = 0;    ///< May be negative.
  int64_t block_size = 0;
};

/// The type of the plain integer value `integers`, with these parameters added. Fails if they are
/// not constants, or if a TensorType cannot represent them.
[[nodiscard]] Result<TensorType> quantized_type(const Graph& graph, ValueId integers,
                                                const ParameterInputs& inputs);

/// The quantised type of a QuantizeLinear's output, or of a DequantizeLinear's input.
[[nodiscard]] Result<TensorType> quantized_type(const Graph& graph, const Node& node);

}  // namespace tenon::core
