#pragma once

#include <tenon/tenon.h>

#include "ir/views.hpp"

namespace tenon::core {

/// Owns a graph's tenon_signature.
class Signature : Pinned {
 public:
  explicit Signature(const Graph& graph);
  const tenon_signature* get() const { return &signature_; }

 private:
  std::deque<ValueView> values_;
  std::vector<const tenon_value*> inputs_;
  std::vector<const tenon_value*> outputs_;
  tenon_signature signature_{};
};

}  // namespace tenon::core
