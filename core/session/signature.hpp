#pragma once

#include <tenon/tenon.h>

#include "ir/views.hpp"

namespace tenon::core {

class Signature : NonCopyable {
 public:
  /// The graph's last `state_count` inputs and outputs are the model's own state.
  Signature(const Graph& graph, size_t state_count);
  void mark_fed(size_t output, size_t input);
  void mark_fed_input(size_t input) { inputs_[input]->flags |= TENON_VALUE_FED; }
  const tenon_signature* get() const { return &signature_; }

 private:
  std::deque<ValueView> values_;
  std::vector<tenon_value*> inputs_;
  std::vector<tenon_value*> outputs_;
  tenon_signature signature_{};
};

}  // namespace tenon::core
