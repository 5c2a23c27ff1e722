// Runs shape inference on a graph of one node, and returns the result as text.
#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "ir/builder.hpp"

namespace tenon::core::test {

/// An input of the node. A default-constructed Operand is an omitted input.
struct Operand {
  TensorType type;
  std::optional<Constant> data;
};

/// A float32 placeholder.
Operand tensor(Dims dims);
/// An int64 placeholder: its contents are not known yet.
Operand integers(Dims dims);
Operand list(const Dims& items);
Operand number(int64_t item);
Operand reals(const std::vector<float>& items);

class OneNode {
 public:
  OneNode(std::string_view op, const std::vector<Operand>& operands, Attributes attributes = {},
          size_t output_count = 1);

  /// The outputs' types, such as "float32[2, ?]", or else the error message.
  const std::string& outcome() const { return outcome_; }
  /// The contents that data propagation gave the first output, or "unknown".
  std::string propagated() const;
  template <class T = Dims>
  T canonical(std::string_view name) const {
    const AttributeValue* value =
        find_attribute(graph().nodes[NodeId(0)].canonical_attributes, name);
    REQUIRE(value != nullptr);
    return std::get<T>(*value);
  }
  /// The types of the outputs of the node's decomposition, or else its error.
  std::string decomposed();

  const Graph& graph() const { return builder_.graph(); }

 private:
  std::string types_of(const std::vector<ValueId>& values) const;

  GraphBuilder builder_;
  std::string outcome_;
};

std::string infer(std::string_view op, const std::vector<Operand>& operands,
                  Attributes attributes = {}, size_t output_count = 1);

}  // namespace tenon::core::test
