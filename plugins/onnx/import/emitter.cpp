#include "import/emitter.hpp"

namespace tenon::onnx {

Value Emitter::constant_of(ValueId value, tenon_element element) const {
  const Value info = describe(value);
  return is_known(info) && info.element() == element ? info : Value();
}

std::optional<Dims> Emitter::integers(ValueId value) const {
  if (const Value wide = constant_of(value, TENON_INT64)) return wide.to_vector<int64_t>();
  const Value narrow = constant_of(value, TENON_INT32);
  if (!narrow) return std::nullopt;
  const std::vector<int32_t> items = narrow.to_vector<int32_t>();
  return Dims(items.begin(), items.end());
}

std::optional<int64_t> Emitter::rank(ValueId value) const {
  const Value info = describe(value);
  if (!info || !info.type().has_rank()) return std::nullopt;
  return static_cast<int64_t>(info.rank());
}

std::optional<int64_t> Emitter::dim(ValueId value, int64_t axis) const {
  const int64_t count = rank(value).value_or(0);
  if (axis < -count || axis >= count) return std::nullopt;
  const int64_t found = describe(value).dims()[static_cast<size_t>(axis < 0 ? axis + count : axis)];
  if (found == TENON_OPEN_DIM) return std::nullopt;
  return found;
}

Values Emitter::add(NewNode node, size_t output_count) {
  node.name = concat(name_, '/', node.op);
  node.outputs.resize(output_count);
  Values outputs = status_ ? checked(builder_.add_node(node)) : Values();
  outputs.resize(output_count);
  return outputs;
}

ValueId Emitter::constant(const std::string& name, const TensorType& type,
                          Span<const std::byte> bytes) {
  return status_ ? checked(builder_.add_constant(name, type, bytes)) : ValueId();
}

ValueId Emitter::constant(const std::string& name, tenon_element element, const Dims& dims,
                          const tenon_quantization& parameters, Span<const std::byte> bytes) {
  const tenon_tensor_type type{TENON_SIZED(tenon_tensor_type), .element = element,
                               .rank = static_cast<int32_t>(dims.size()), .dims = dims.data(),
                               .quantization = &parameters};
  const tenon_new_value value{TENON_SIZED(tenon_new_value), .name = name.c_str(), .type = &type,
                              .data = bytes.data(), .size = bytes.size()};
  ValueId added;
  if (status_)
    status_ = detail::call(builder_.get()->add_constant, builder_.get()->self, &value, &added.id);
  return added;
}

ValueId Emitter::number_like(float item, ValueId like) {
  return cast_like(checked(builder_.scalar(item)), like);
}

ValueId Emitter::cast(ValueId value, tenon_element element) {
  const Value info = describe(value);
  if (info && info.element() == element) return value;
  return add({"Cast", {value}, {{"to", int64_t{element}}}});
}

ValueId Emitter::cast_like(ValueId value, ValueId like) {
  const Value info = describe(like);
  if (info && info.element() != TENON_UNDEFINED) return cast(value, info.element());
  return add({"CastLike", {value, like}});
}

ValueId Emitter::shape(ValueId value, int64_t start, int64_t end) {
  return add({"Shape", {value}, {{"start", start}, {"end", end}}});
}

NewNode Emitter::reshape_node(ValueId value, const Values& shape_parts) {
  return {"Reshape", {value, join(shape_parts)}, {{"allowzero", int64_t{1}}}};
}

ValueId Emitter::join(Values parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : add({"Concat", std::move(parts), {{"axis", axis}}});
}

void Emitter::fail(Error error) {
  if (status_) status_ = std::move(error);
}

}  // namespace tenon::onnx
