#pragma once

#include <tenon/graph.h>

#include <variant>

#include "ir/constant.hpp"

namespace tenon::core {

struct TensorAttribute {
  TensorType type;
  Constant data;
};

struct Graph;
/// An If branch or a Loop body. It has no implicit captures: all outer values are explicit inputs.
using Subgraph = std::shared_ptr<const Graph>;

/// The alternatives must stay in the order of tenon_attribute_kind.
using AttributeValue = std::variant<int64_t, float, std::string, Dims, std::vector<float>,
                                    std::vector<std::string>, TensorAttribute, Subgraph>;

struct Attribute {
  std::string name;
  AttributeValue value;
};
using Attributes = std::vector<Attribute>;

inline tenon_attribute_kind kind_of(const AttributeValue& value) {
  return static_cast<tenon_attribute_kind>(value.index() + TENON_ATTRIBUTE_INT);
}

/// Null if there is no such attribute.
const AttributeValue* find_attribute(const Attributes& attributes, Name name);
/// Adds the attribute, or replaces the one of that name.
void set_attribute(Attributes& attributes, Name name, AttributeValue value);

/// "name=value". Distinct values give distinct text, except for subgraphs.
std::string to_string(const Attribute& attribute);

}  // namespace tenon::core
