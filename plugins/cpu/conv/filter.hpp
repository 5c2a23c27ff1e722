#pragma once

#include <tenon/cpp/graph.hpp>

#include <utility>

#include "base/matrices.hpp"

namespace tenon::cpu {

/// The weights of a convolution or a transposed one, with their axes in ONNX's order wherever the
/// file has them: [outputs, inputs of a group, kernel...] or [inputs, outputs of a group,
/// kernel...].
struct Filter {
  /// That of a ConvWeightGradient is its output.
  explicit Filter(Node conv);

  /// Why the node's weights cannot be packed, or null.
  static const char* unsupported_reason(Node conv);

  /// Whether a convolution has one input and one output in each of several groups.
  bool is_depthwise() const {
    return groups > 1 && std::cmp_equal(dims[0], groups) && dims[1] == 1;
  }
  /// A convolution's matrix for each group, with rows in the order of a channels-last window.
  MatrixStack by_group() const;
  /// A depthwise convolution's one matrix, with a row for each tap.
  MatrixStack by_channel() const;
  /// A transposed convolution's matrix for each tap.
  MatrixStack by_tap() const;
  /// For either kind: `by_channel` if it is depthwise, and else a matrix for each group, with a row
  /// for each tap and input channel.
  MatrixStack matrices() const;

  Value values;
  bool is_transposed;
  size_t groups;
  Dims dims;
  Dims strides;
};

}  // namespace tenon::cpu
