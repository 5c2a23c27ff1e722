#include "one_node.hpp"

#include "ops/catalog.hpp"
#include "ops/infer_node.hpp"

namespace tenon::core::test {

Operand tensor(Dims dims) { return {{TENON_FLOAT32, std::move(dims)}}; }
Operand integers(Dims dims) { return {{TENON_INT64, std::move(dims)}}; }
Operand list(const Dims& items) {
  return {{TENON_INT64, {std::ssize(items)}}, Constant::of(items)};
}
Operand number(int64_t item) { return {{TENON_INT64}, Constant::of(Dims{item})}; }
Operand reals(const std::vector<float>& items) {
  return {{TENON_FLOAT32, {std::ssize(items)}}, Constant::of(items)};
}

OneNode::OneNode(std::string_view op, const std::vector<Operand>& operands, Attributes attributes,
                 size_t output_count)
    : builder_(infer_node) {
  Node node{op.ends_with("ChannelsLast") ? Operator::tenon(op) : Operator::onnx(op)};
  REQUIRE(find_schema(node.op) != nullptr);
  node.attributes = std::move(attributes);
  for (const auto& [type, data] : operands) {
    if (type.element == TENON_UNDEFINED) {
      node.inputs.emplace_back();
    } else {
      node.inputs.push_back(
          (data ? builder_.add_constant("", type, *data) : builder_.add_input("", type)).value());
    }
  }
  const auto outputs = builder_.add_node(
      std::move(node), std::vector<NewOutput>(output_count, Value{.type = TensorType::unknown()}));
  if (outputs) {
    outcome_ = types_of(*outputs);
  } else {
    // Strip the "node 'name' (Op): " prefix.
    const std::string& message = outputs.error().message;
    outcome_ = message.substr(message.find(": ") + 2);
  }
}

std::string OneNode::propagated() const {
  REQUIRE_MESSAGE(graph().nodes.size() > 0, outcome_);
  const Value& value = graph().values[graph().nodes[NodeId(0)].outputs[0]];
  return value.data ? joined(read_integers(*value.data, value.type.element).value()) : "unknown";
}

std::string OneNode::decomposed() {
  REQUIRE_MESSAGE(graph().nodes.size() > 0, outcome_);
  const Node node = graph().nodes[NodeId(0)];
  DecompositionBuilder steps(builder_, node);
  const auto outputs = find_schema(node.op)->decompose(steps);
  return outputs ? types_of(*outputs) : outputs.error().message;
}

std::string OneNode::types_of(const std::vector<ValueId>& values) const {
  std::vector<std::string> types;
  types.reserve(values.size());
  for (const ValueId value : values) types.push_back(to_string(builder_.type(value)));
  return joined(types, " ");
}

std::string infer(std::string_view op, const std::vector<Operand>& operands, Attributes attributes,
                  size_t output_count) {
  return OneNode(op, operands, std::move(attributes), output_count).outcome();
}

}  // namespace tenon::core::test
