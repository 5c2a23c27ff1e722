#include "scope.hpp"

namespace tenon::onnx {

Scope::Scope(Builder builder, TensorReader& tensors, const GraphProto& graph)
    : builder_(builder), tensors_(&tensors) {
  for (const TensorProto& initializer : graph.initializers) define(initializer.name, initializer);
  for (const auto* infos : {&graph.value_infos, &graph.outputs})
    for (const ValueInfoProto& info : *infos)
      if (info.type && check_element(info.type->element)) declared_[info.name] = &*info.type;
}

const TensorProto* Scope::stored(Name name) const {
  const auto found = stored_.find(name);
  return found == stored_.end() ? nullptr : found->second;
}

std::optional<TensorType> Scope::declared_type(Name name) const {
  const auto found = declared_.find(name);
  if (found == declared_.end()) return std::nullopt;
  return *found->second;
}

Result<ValueId> Scope::find(Name name) {
  if (name.empty()) return ValueId();
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  const TensorProto* tensor = stored(name);
  if (!tensor) return invalid("the graph is damaged: '", name, "' is read, but never defined");
  TENON_TRY_ASSIGN(const Contents contents, tensors_->read(*tensor).context("tensor '", name, "'"));
  TENON_TRY_ASSIGN(const ValueId value,
                   builder_.add_constant(std::string(name), tensor->type, contents.bytes()));
  define(name, value);
  return value;
}

}  // namespace tenon::onnx
