// Reading the scale and zero point inputs of ONNX's quantisation operators.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

struct ParameterInputs {
  ValueId scale;
  ValueId zero_point;  ///< May be left out.
  int64_t axis = 0;    ///< May count from the end.
  int64_t block_size = 0;
};

/// The type of the plain integer value `integers` with these parameters in it. Fails if they are
/// not constants, or if no type can have them.
[[nodiscard]] Result<TensorType> quantized_type(const Graph& graph, ValueId integers,
                                                const ParameterInputs& inputs);

/// That type for the output of a QuantizeLinear, or for the input of a DequantizeLinear.
[[nodiscard]] Result<TensorType> quantized_type(const Graph& graph, const Node& node);

}  // namespace tenon::core
