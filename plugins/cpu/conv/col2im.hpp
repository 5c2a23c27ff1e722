// ConvTranspose as GEMM + col2im. The GEMM computes each input pixel's contribution through each
// tap, and col2im then sums the contributions that land on each output row.
#pragma once

#include "base/matrices.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The geometry of one image. The contributions are float32 or int32, laid out as [input y, input
/// x, tap y, tap x, channel].
struct Col2Im {
  /// Returns why this method cannot run the node, or null.
  static const char* unsupported_reason(Node node);
  static Result<Col2Im> create(const Request& request);

  /// One GEMM per tap.
  GemmBatch gemm_batch() const;

  int64_t input_size() const { return y.input * x.input * inputs; }
  int64_t row_size() const { return x.output * channels; }
  int64_t contribution_step() const { return y.kernel * x.kernel * channels; }
  int64_t output_step() const { return x.stride * channels; }

  /// Calls `add(offset in the row, offset in the contributions, pixel count)` for each tap that
  /// reaches output row `row`. The pixels are `output_step()` and `contribution_step()` apart.
  template <class Add>
  void for_each_tap(int64_t row, const Add& add) const {
    for (int64_t tap_y = 0; tap_y < y.kernel; ++tap_y) {
      const int64_t reach = row + y.pad_before - tap_y * y.dilation;
      if (reach < 0 || reach % y.stride != 0 || reach / y.stride >= y.input) continue;
      for (int64_t tap_x = 0; tap_x < x.kernel; ++tap_x) {
        // Input pixel i lands on `origin + i * stride`.
        const int64_t origin = tap_x * x.dilation - x.pad_before;
        const int64_t first = pixels_before(-origin);
        const int64_t end = pixels_before(x.output - origin);
        if (first == end) continue;
        add((origin + first * x.stride) * channels,
            (reach / y.stride * x.input + first) * contribution_step() +
                (tap_y * x.kernel + tap_x) * channels,
            end - first);
      }
    }
  }

  int64_t pixels_before(int64_t distance) const {
    return std::clamp<int64_t>((distance + x.stride - 1) / x.stride, 0, x.input);
  }

  WindowAxis y;
  WindowAxis x;
  int64_t images = 0;
  int64_t inputs = 0;
  int64_t channels = 0;
  size_t scratch = 0;  ///< The scratch buffer that holds the contributions.
};

}  // namespace tenon::cpu
