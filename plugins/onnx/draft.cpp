#include "draft.hpp"

#include <algorithm>

namespace tenon::onnx {

Draft::Draft(Builder builder, NewNode original, int64_t opset)
    : node(std::move(original)), builder_(builder), opset_(opset) {}

ValueId Draft::input(size_t index) const {
  return index < node.inputs.size() ? node.inputs[index] : ValueId();
}

void Draft::set_input(size_t index, ValueId value) {
  if (value && index >= node.inputs.size()) node.inputs.resize(index + 1);
  if (index < node.inputs.size()) node.inputs[index] = value;
}

Value Draft::constant_of(ValueId value, tenon_element element) const {
  const Value shown = describe(value);
  return shown && shown.is_constant() && shown.element() == element ? shown : Value();
}

std::optional<Attribute::Data> Draft::remove(std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  if (found == node.attributes.end()) return std::nullopt;
  Attribute::Data value = std::move(found->value);
  node.attributes.erase(found);
  return value;
}

void Draft::set(std::string name, Attribute::Data value) {
  remove(name);
  node.attributes.push_back({std::move(name), std::move(value)});
}

ValueId Draft::add(NewNode helper) {
  if (!status_) return {};
  helper.name = concat(node.name, '/', helper.op);
  const auto outputs = builder_.add_node(helper);
  return outputs ? outputs->front() : checked(outputs.error());
}

ValueId Draft::scalar(float value) {
  const ValueId real = checked(builder_.scalar(value));
  const Value model = describe(input(0));
  if (!model || model.element() == TENON_FLOAT32 || model.element() == TENON_UNDEFINED) return real;
  return add({"Cast", {real}, {{"to", int64_t{model.element()}}}});
}

void Draft::replace(NewNode other) {
  node.op = std::move(other.op);
  node.inputs = std::move(other.inputs);
  node.attributes = std::move(other.attributes);
}

void Draft::split_off_last_output(NewNode maker) {
  maker.outputs = {std::move(node.outputs.back())};
  node.outputs.pop_back();
  later_outputs_.insert(later_outputs_.begin(), add(std::move(maker)));
}

void Draft::fail(Error error) {
  if (status_) status_ = std::move(error);
}

ValueId Draft::checked(const Result<ValueId>& result) {
  if (result) return *result;
  fail(result.error());
  return {};
}

Result<std::vector<ValueId>> Draft::finish() {
  TENON_TRY(status_.context(node.op, " node '", node.name, "'"));
  TENON_TRY_ASSIGN(auto outputs, builder_.add_node(node));
  outputs.insert(outputs.end(), later_outputs_.begin(), later_outputs_.end());
  return outputs;
}

}  // namespace tenon::onnx
