// Resize as one step per axis, which its gradient runs in reverse. Shrinking steps go first, so
// that no intermediate tensor is larger than both the input and the output.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

inline bool is_linear(Node resize) { return resize.text("mode") == "linear"; }

/// Returns why a ResizeGradient is unsupported, or null.
const char* resize_unsupported_reason(Node node);

/// Resizes [outer, length, inner] to [outer, samples.size(), inner].
struct ResizeStep {
  /// The output is input[index] * (1 - weight) + input[index + 1] * weight.
  struct Sample {
    size_t index;
    float weight;
  };

  size_t outer;
  size_t length;
  size_t inner;
  std::vector<Sample> samples{};
  std::optional<size_t> scratch{};  ///< Holds the results of any step but the last.
};

/// Plans the steps from shape `from` to shape `to`, using the head node's attributes.
Result<std::vector<ResizeStep>> resize_steps(const Request& request, DimsView from, DimsView to,
                                             tenon_lifetime lifetime);

}  // namespace tenon::cpu
