#include "ir/attribute.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

struct AttributePrinter {
  std::string operator()(int64_t number) const { return std::to_string(number); }
  std::string operator()(float number) const { return formatted("{}", number); }
  std::string operator()(const std::string& text) const { return formatted("{:?}", text); }
  std::string operator()(const TensorAttribute& tensor) const {
    return formatted("{}#{:x}", to_string(tensor.type), tensor.data.fingerprint);
  }
  std::string operator()(const Subgraph& /*graph*/) const { return "{...}"; }
  template <class T>
  std::string operator()(const std::vector<T>& list) const {
    return formatted("[{}]", joined(transformed(list, *this)));
  }
};

}  // namespace

const AttributeValue* find_attribute(const Attributes& attributes, Name name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

void set_attribute(Attributes& attributes, Name name, AttributeValue value) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) {
    attributes.push_back({std::string(name), std::move(value)});
  } else {
    found->value = std::move(value);
  }
}

std::string to_string(const Attribute& attribute) {
  return formatted("{}={}", attribute.name, std::visit(AttributePrinter(), attribute.value));
}

}  // namespace tenon::core
