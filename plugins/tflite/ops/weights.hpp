// How TFLite's kernels read the weights and the bias of a layer.
#pragma once

#include "import/emitter.hpp"

namespace tenon::tflite {

/// The operands of a convolution or a matrix product.
struct Layer {
  ValueId data, weights, bias{};
};

/// Gives the constants the types that TFLite's kernels take them to have, whatever the file says.
Layer with_kernel_types(Emitter& emitter, Layer layer);
/// The same stored integers with other scales. An absent value or a real one stays as it is.
ValueId with_scales(Emitter& emitter, ValueId constant, std::vector<float> scales);
/// Early converters labelled the signed weights of float layers as uint8.
ValueId as_float_layer_weights(Emitter& emitter, ValueId weights);
/// data * transpose(weights) + bias, for a matrix of data.
NewNode dense(Emitter& emitter, const Layer& layer);

}  // namespace tenon::tflite
