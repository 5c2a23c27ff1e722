#pragma once

#include <map>

#include "ir/graph.hpp"

namespace tenon::core::train {

using Settings = std::map<std::string, double>;

/// An optimiser's settings, and the operator that applies them.
struct Optimizer {
  /// Fills in the defaults. Refuses an unknown name or setting, and a value out of range.
  [[nodiscard]] static Result<Optimizer> create(const std::string& name, const Settings& given);

  std::string name;
  float learning_rate = 0;
  float clip_norm = 0;  ///< 0 for none.
  Operator op;
  Attributes attributes;
  bool reads_step_count = false;
  /// The tensors that it keeps for each parameter, by their names in a checkpoint.
  std::vector<std::string> state;
};

[[nodiscard]] Result<> check_setting(const std::string& name, double value);

}  // namespace tenon::core::train
