#pragma once

#include <map>

#include "ir/graph.hpp"

namespace tenon::core::train {

using Settings = std::map<std::string, double>;

/// An optimiser's settings, and the operator that applies them.
struct Optimizer {
  /// Fills in the defaults. Fails on an unknown name or setting, or a value out of range.
  [[nodiscard]] static Result<Optimizer> create(const std::string& name, const Settings& given);

  std::string name;
  float learning_rate = 0;
  float clip_norm = 0;  ///< 0 disables gradient clipping.
  Operator op;
  Attributes attributes;
  bool reads_step_count = false;
  /// The names, as in a checkpoint, of the state tensors that it keeps for each parameter.
  std::vector<std::string> state;
};

[[nodiscard]] Result<> check_setting(const std::string& name, double value);

}  // namespace tenon::core::train
