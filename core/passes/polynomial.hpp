// Reads elementwise arithmetic as a polynomial, so that a formula is recognised however an exporter
// has ordered its operations.
#pragma once

#include <map>

#include "ir/graph.hpp"

namespace tenon::core {

/// The coefficient for each pair of powers, of the first variable and of the second.
using Polynomial = std::map<std::pair<int, int>, double>;

/// Nothing unless the value is a constant that holds one plain float32.
std::optional<float> scalar_of(const Graph& graph, ValueId value);

/// Whether a few Add, Mul, Div and Pow nodes make `value` from scalar constants and the variables,
/// as `expected` does to within float32's rounding. `second` may be false.
bool is_polynomial(const Graph& graph, ValueId value, ValueId first, ValueId second,
                   const Polynomial& expected);

}  // namespace tenon::core
