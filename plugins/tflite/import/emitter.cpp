#include "import/emitter.hpp"

#include <algorithm>

namespace tenon::tflite {

bool has_same_quantization(const TensorType& a, const TensorType& b) {
  if (!a.quantization || !b.quantization) return !a.quantization && !b.quantization;
  const auto zero_points = [](Quantization parameters) {
    parameters.zero_points.resize(parameters.scales.size());
    return parameters.zero_points;
  };
  return a.element == b.element && a.quantization->scales == b.quantization->scales &&
         zero_points(*a.quantization) == zero_points(*b.quantization);
}

ValueId Emitter::fail(Error error) {
  if (*status_) *status_ = std::move(error);
  return {};
}

void Emitter::expect(ValueId value, const TensorType& type) {
  expected_[value.id] = {type.quantization ? tenon_element{TENON_FLOAT32} : type.element,
                         type.has_rank ? std::optional(std::ssize(type.dims)) : std::nullopt};
}

TensorType Emitter::type(ValueId value) const {
  TensorType found = type_of(describe(value));
  if (found.element == TENON_UNDEFINED) found.element = element(value);
  if (const auto count = rank(value); count && !found.has_rank) {
    found.dims.assign(*count, TENON_OPEN_DIM);
    found.has_rank = true;
  }
  return found;
}

tenon_element Emitter::element(ValueId value) const {
  if (!value) return TENON_UNDEFINED;
  if (is_quantized(value)) return TENON_FLOAT32;
  const tenon_element info = describe(value).element();
  const auto found = expected_.find(value.id);
  return info == TENON_UNDEFINED && found != expected_.end() ? found->second.element : info;
}

bool Emitter::is_quantized(ValueId value) const {
  return value && describe(value).type().quantization();
}

int64_t Emitter::dim(ValueId value, size_t axis) const {
  const Value info = describe(value);
  return info && axis < info.rank() ? info.dims()[axis] : int64_t{TENON_OPEN_DIM};
}

Result<int64_t> Emitter::rank(ValueId value) const {
  if (!value) return invalid("an input is missing");
  const TypeView info = describe(value).type();
  if (info.has_rank()) return static_cast<int64_t>(info.rank());
  const auto found = expected_.find(value.id);
  if (const auto rank = found == expected_.end() ? std::nullopt : found->second.rank) return *rank;
  return unsupported("the rank of its input is not known");
}

bool Emitter::has_rank(ValueId value, int64_t rank) const {
  const Value info = describe(value);
  return info && info.type().has_rank() && std::cmp_equal(info.rank(), rank);
}

std::optional<Dims> Emitter::known_ints(ValueId value) const {
  const Value info = describe(value);
  if (!info || !info.has_data()) return std::nullopt;
  if (info.element() == TENON_INT64) return info.to_vector<int64_t>();
  if (info.element() != TENON_INT32) return std::nullopt;
  const auto items = info.to_vector<int32_t>();
  return Dims(items.begin(), items.end());
}

ValueId Emitter::add(NewNode node) { return add_with_outputs(1, std::move(node))[0]; }

ValueId Emitter::add_like(const TensorType& like, NewNode node) {
  if (like.quantization) node.outputs = {{"", like}};
  return add(std::move(node));
}

// Per-axis quantisation can be kept only through a Transpose. Other operators get a float result.
ValueId Emitter::add_like_input(NewNode node) {
  TensorType like = type(node.inputs[0]);
  if (like.quantization && like.quantization->scales.size() > 1) {
    if (node.op != "Transpose" || like.quantization->block_size != 0) return add(std::move(node));
    const Dims& order = std::get<Dims>(node.attributes[0].value);
    int32_t& axis = like.quantization->axis;
    axis = static_cast<int32_t>(std::ranges::find(order, axis) - order.begin());
  }
  return add_like(like, std::move(node));
}

Values Emitter::add_with_outputs(size_t count, NewNode node) {
  if (!*status_) return Values(count);
  if (node.name.empty()) node.name = concat(name_, '/', node.op);
  node.outputs.resize(count);
  auto outputs = builder_.add_node(node);
  return outputs ? *std::move(outputs) : Values(count, fail(outputs.error()));
}

ValueId Emitter::scalar(float item, tenon_element element) {
  const ValueId real = checked(builder_.scalar(item));
  return element == TENON_UNDEFINED ? real : converted(real, element);
}

ValueId Emitter::converted(ValueId value, tenon_element element) {
  return this->element(value) == element && !is_quantized(value) ? value
                                                                 : add(cast(value, element));
}

ValueId Emitter::requantized(ValueId value, const TensorType& like) {
  if (has_same_quantization(type(value), like)) return value;
  return add_like(like, cast(value, TENON_FLOAT32));
}

ValueId Emitter::subshape(ValueId value, int64_t first, int64_t end) {
  if (first >= 0 && end == first + 1 && dim(value, first) != TENON_OPEN_DIM)
    return list({dim(value, first)});
  return add({"Shape", {value}, {{"start", first}, {"end", end}}});
}

ValueId Emitter::as_scalar(ValueId value) {
  return has_rank(value, 0) ? value : add_like_input(reshape(value, list({})));
}

NewNode Emitter::slice(ValueId value, int64_t axis, int64_t first, int64_t end, int64_t step) {
  return {"Slice", {value, list({first}), list({end}), list({axis}), list({step})}};
}

NewNode Emitter::activation(ValueId value, format::Activation kind, tenon_element element) {
  using enum format::Activation;
  const auto bound = [&](float item) { return scalar(item, element); };
  if (kind == NONE) return identity(value);
  if (kind == RELU) return {"Relu", {value}};
  if (kind == RELU6) return {"Clip", {value, bound(0), bound(6)}};
  if (kind == RELU_N1_TO_1) return {"Clip", {value, bound(-1), bound(1)}};
  if (kind == TANH) return {"Tanh", {value}};
  if (kind == SIGN_BIT) return {"Where", {add({"Less", {value, bound(0)}}), bound(1), bound(0)}};
  return identity(
      fail(unsupported("fused activation ", static_cast<int>(kind), " is not supported")));
}

NewNode Emitter::activated(NewNode node, format::Activation kind, const TensorType& like) {
  using enum format::Activation;
  if (kind == NONE) return node;
  // Clamping commutes with rounding, so the value before it can use the output's quantisation.
  const bool clamps = kind != TANH && kind != SIGN_BIT;
  const ValueId value = clamps ? add_like(like, std::move(node)) : add(std::move(node));
  return activation(value, kind, like.quantization ? tenon_element{TENON_FLOAT32} : like.element);
}

Result<Emitter> Emitter::nested() const {
  TENON_TRY_ASSIGN(const Builder graph, builder_.add_graph());
  Emitter inner(graph, name_);
  inner.status_ = status_;
  inner.outer_ = this;
  return inner;
}

ValueId Emitter::capture(ValueId outer) {
  if (!outer_ || !outer) return outer;
  const Value info = outer_->describe(outer);
  if (info.has_data())
    return checked(builder_.add_constant(concat(info.name()), type_of(info), info.bytes()));
  captured_.push_back(outer);
  return add_input(outer_->type(outer));
}

void Emitter::add_outputs(const Values& values) {
  for (const ValueId value : values)
    if (const Status added = builder_.add_output("", value); !added) fail(added.error());
}

TensorType type_of(Value value) {
  if (!value) return {.has_rank = false};
  return copy_of(value.type());
}

bool is_float(tenon_element element) {
  return element == TENON_FLOAT32 || element == TENON_FLOAT16 || element == TENON_BFLOAT16 ||
         element == TENON_FLOAT64;
}

Result<int64_t> resolve_axis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) return invalid("rank ", rank, " has no axis ", axis);
  return axis < 0 ? axis + rank : axis;
}

Dims axes_from(int64_t first, int64_t end) {
  Dims axes;
  for (int64_t axis = first; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

Dims inverse_of(const Dims& permutation) {
  Dims inverse(permutation.size());
  for (int64_t axis = 0; axis < std::ssize(inverse); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

NewNode identity(ValueId value) { return {"Identity", {value}}; }

NewNode cast(ValueId value, tenon_element element) {
  return {"Cast", {value}, {{"to", int64_t{element}}}};
}

NewNode transpose(ValueId value, Dims permutation) {
  return {"Transpose", {value}, {{"perm", std::move(permutation)}}};
}

NewNode reshape(ValueId value, ValueId shape) {
  return {"Reshape", {value, shape}, {{"allowzero", int64_t{1}}}};
}

NewNode join(Values values, int64_t axis) {
  return {"Concat", std::move(values), {{"axis", axis}}};
}

NewNode gather(ValueId value, ValueId indices, int64_t axis) {
  return {"Gather", {value, indices}, {{"axis", axis}}};
}

NewNode reduce(const char* name, ValueId value, ValueId axes) {
  return {name, {value, axes}, {{"keepdims", int64_t{0}}, {"noop_with_empty_axes", int64_t{1}}}};
}

NewNode in_tenon_domain(const char* name, Values inputs, Attributes attributes) {
  return {.op = name,
          .inputs = std::move(inputs),
          .attributes = std::move(attributes),
          .domain = TENON_DOMAIN_TENON};
}

}  // namespace tenon::tflite
