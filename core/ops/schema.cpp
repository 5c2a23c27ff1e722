#include "ops/schema.hpp"

namespace tenon::core::attribute {

AttributeSpec required(Name name, tenon_attribute_kind kind) { return {name, kind, true}; }

AttributeSpec optional(Name name, tenon_attribute_kind kind) { return {name, kind}; }

AttributeSpec with_default(Name name, AttributeSpec::Fallback fallback) {
  AttributeSpec spec{.name = name, .fallback = fallback};
  spec.kind = kind_of(*default_of(spec));
  return spec;
}

std::optional<AttributeValue> default_of(const AttributeSpec& spec) {
  return std::visit(
      []<class T>(T fallback) -> std::optional<AttributeValue> {
        if constexpr (std::is_invocable_v<T>) {
          return fallback();
        } else if constexpr (std::is_same_v<T, std::monostate>) {
          return std::nullopt;
        } else {
          return fallback;
        }
      },
      spec.fallback);
}

}  // namespace tenon::core::attribute
