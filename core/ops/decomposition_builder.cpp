#include "ops/decomposition_builder.hpp"

namespace tenon::core {

ValueId DecompositionBuilder::apply(std::string_view op, std::vector<ValueId> inputs,
                                    Attributes attributes) {
  if (error_) return {};
  auto result = builder_->apply({Operator::onnx(op), std::move(inputs), std::move(attributes),
                                 formatted("{}/{}_{}", node().name, op, added_++)});
  if (!result) error_ = std::move(result.error());
  return result.value_or(ValueId());
}

ValueId DecompositionBuilder::apply(const char* op, std::initializer_list<ValueId> inputs) {
  return apply(op, inputs, {});
}

ValueId DecompositionBuilder::apply(const char* op, std::initializer_list<ValueId> inputs,
                                    std::initializer_list<Attribute> attributes) {
  return apply(std::string_view(op), std::vector(inputs), Attributes(attributes));
}

ValueId DecompositionBuilder::number(float item, tenon_element element) {
  const ValueId scalar = builder_->scalar(item);
  return element == TENON_FLOAT32 ? scalar : apply("Cast", {scalar}, {{"to", int64_t{element}}});
}

Result<std::vector<ValueId>> DecompositionBuilder::finish(std::vector<ValueId> outputs) const {
  if (error_) return Failure(*error_);
  return outputs;
}

}  // namespace tenon::core
