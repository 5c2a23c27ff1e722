#pragma once

#include <tenon/cpp/graph.hpp>

#include <utility>

#include "base/matrices.hpp"

namespace tenon::cpu {

/// A strided view of Conv or ConvTranspose weights, with the axes in ONNX order however they are
/// stored: [outputs, inputs / group, kernel...] or [inputs, outputs / group, kernel...].
struct Filter : StridedView {
  Filter(Node conv, Value weights);
  explicit Filter(Node conv);

  /// Returns why the node's weights cannot be prepacked, or null.
  static const char* unsupported_reason(Node conv);
  /// The same for a ConvTranspose kernel that takes them `by_tap`.
  static const char* by_tap_unsupported_reason(Node conv);

  size_t outputs() const { return is_transposed ? dims[1] * groups : dims[0]; }
  /// Whether there are several groups, each with one input and one output channel.
  bool is_depthwise() const {
    return groups > 1 && std::cmp_equal(dims[0], groups) && dims[1] == 1;
  }
  /// For Conv: one matrix per group, with rows in the order of a channels-last window.
  MatrixStack by_group() const;
  /// For depthwise Conv: a single matrix with a row per tap and a column per channel.
  MatrixStack by_channel() const;
  /// For ConvTranspose: one matrix per tap.
  MatrixStack by_tap() const;
  /// The same with the taps of the last `axes` axes in one matrix, whose columns are theirs in
  /// turn.
  MatrixStack by_joined_taps(size_t axes) const;
  /// For the indirect Conv and ConvTranspose: `by_channel()` if depthwise, and otherwise one matrix
  /// per group, with a row for each tap and input channel.
  MatrixStack matrices() const;

  Value values;
  bool is_transposed;
  size_t groups;
};

}  // namespace tenon::cpu
