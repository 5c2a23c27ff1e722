// The table of functions whose gradients are checked.
#pragma once

#include <functional>

#include "gradients/probe.hpp"

namespace tenon::test {

struct Case {
  std::string name;
  std::function<ValueId(Probe& p)> build;
};
using Cases = std::vector<Case>;

/// An operator whose inputs are variables of these shapes.
Case of_variables(const std::string& op, const std::vector<Dims>& shapes,
                  const Attributes& attributes = {}, Range range = {});
/// The same, but the inputs after the first are weights (see Probe::w).
Case of_layer(const std::string& op, const std::vector<Dims>& shapes,
              const Attributes& attributes = {});
/// An operator whose inputs after the first are these int64 constants.
Case of_lists(const std::string& op, const Dims& shape, const std::vector<Dims>& lists,
              const Attributes& attributes = {});

Cases elementwise_cases();
Cases layer_cases();
Cases movement_cases();
Cases network_cases();
Cases window_cases();

}  // namespace tenon::test
