// Reads elementwise arithmetic as a polynomial, so that operator fusion matches a formula in
// whatever order an exporter wrote its operations.
#pragma once

#include <map>

#include "ir/graph.hpp"

namespace tenon::core {

/// Maps the exponents (i, j) to the coefficient of first^i * second^j.
using Polynomial = std::map<std::pair<int, int>, double>;

/// The value of a one-element float32 constant, or nullopt for anything else.
std::optional<float> scalar_of(const Graph& graph, ValueId value);

/// Whether `value` equals the polynomial `expected` in `first` and `second`, to within float32
/// rounding. Looks through a few levels of Add, Mul, Div and Pow. `second` may be an invalid
/// ValueId.
bool is_polynomial(const Graph& graph, ValueId value, ValueId first, ValueId second,
                   const Polynomial& expected);

}  // namespace tenon::core
