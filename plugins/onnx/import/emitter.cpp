#include "import/emitter.hpp"

namespace tenon::onnx {

Value Formula::constant_of(ValueId value, tenon_element element) const {
  const Value shown = describe(value);
  return is_known(shown) && shown.element() == element ? shown : Value();
}

std::optional<Dims> Formula::integers(ValueId value) const {
  if (const Value wide = constant_of(value, TENON_INT64)) return wide.to_vector<int64_t>();
  const Value narrow = constant_of(value, TENON_INT32);
  if (!narrow) return std::nullopt;
  const std::vector<int32_t> items = narrow.to_vector<int32_t>();
  return Dims(items.begin(), items.end());
}

std::optional<int64_t> Formula::rank(ValueId value) const {
  const Value shown = describe(value);
  if (!shown || !shown.type().has_rank()) return std::nullopt;
  return static_cast<int64_t>(shown.rank());
}

std::optional<int64_t> Formula::extent(ValueId value, int64_t axis) const {
  const int64_t count = rank(value).value_or(0);
  if (axis < -count || axis >= count) return std::nullopt;
  const int64_t found = describe(value).dims()[static_cast<size_t>(axis < 0 ? axis + count : axis)];
  if (found == TENON_OPEN_DIM) return std::nullopt;
  return found;
}

Values Formula::add(NewNode node, size_t output_count) {
  node.name = concat(name_, '/', node.op);
  node.outputs.resize(output_count);
  Values outputs = status_ ? checked(builder_.add_node(node)) : Values();
  outputs.resize(output_count);
  return outputs;
}

ValueId Formula::constant(const std::string& name, const TensorType& type,
                          Span<const std::byte> bytes) {
  return status_ ? checked(builder_.add_constant(name, type, bytes)) : ValueId();
}

ValueId Formula::number_like(float item, ValueId model) {
  return cast_like(checked(builder_.scalar(item)), model);
}

ValueId Formula::cast(ValueId value, tenon_element element) {
  const Value shown = describe(value);
  if (shown && shown.element() == element) return value;
  return add({"Cast", {value}, {{"to", int64_t{element}}}});
}

ValueId Formula::cast_like(ValueId value, ValueId model) {
  const Value shown = describe(model);
  if (shown && shown.element() != TENON_UNDEFINED) return cast(value, shown.element());
  return add({"CastLike", {value, model}});
}

ValueId Formula::shape(ValueId value, int64_t start, int64_t end) {
  return add({"Shape", {value}, {{"start", start}, {"end", end}}});
}

NewNode Formula::reshaping(ValueId value, const Values& shape_parts) {
  return {"Reshape", {value, join(shape_parts)}, {{"allowzero", int64_t{1}}}};
}

ValueId Formula::join(Values parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : add({"Concat", std::move(parts), {{"axis", axis}}});
}

void Formula::fail(Error error) {
  if (status_) status_ = std::move(error);
}

}  // namespace tenon::onnx
