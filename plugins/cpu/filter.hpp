#pragma once

#include <tenon/cpp/graph.hpp>

#include "strides.hpp"

namespace tenon::cpu {

/// The weights of a convolution or a transposed one, with their axes in ONNX's order wherever the
/// file has them.
struct Filter {
  explicit Filter(Node conv) : values(conv.input(1)), groups(conv.integer("group")) {
    const Dims stored_strides = dense_strides(values.dims());
    for (const int64_t axis : conv.integers("weight_perm")) {
      dims.push_back(values.dims()[axis]);
      strides.push_back(stored_strides[axis]);
    }
  }

  /// Why the node's weights cannot be packed, or null.
  static const char* objection(Node conv) {
    if (!conv.input(1).is_constant() || (conv.input(2) && !conv.input(2).is_constant()))
      return "its kernel needs constant weights and bias";
    return conv.input(1).type().count() == 0 ? "its weights are empty" : nullptr;
  }

  Value values;
  size_t groups;
  Dims dims;
  Dims strides;
};

}  // namespace tenon::cpu
