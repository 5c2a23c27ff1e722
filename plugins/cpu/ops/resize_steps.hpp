// A Resize changes one axis after another, shrinking first, so that no step is larger than both
// ends. Its gradient takes the same steps backwards.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

inline bool is_linear(Node resize) { return resize.text("mode") == "linear"; }

/// Why a Resize or its gradient is declined, or null.
const char* resize_unsupported_reason(Node node);

/// From [outer, length, inner] to [outer, samples, inner].
struct ResizeStep {
  /// An input index, mixed with `weight` of the next.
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

/// With the attributes of the request's head.
Result<std::vector<ResizeStep>> resize_steps(const Request& request, DimsView from, DimsView to,
                                             tenon_lifetime lifetime);

}  // namespace tenon::cpu
