#include "operation.hpp"

namespace tenon::tflite {
namespace {

// Any other output type is left to the operator's shape rule.
NewOutput keep_if_quantized(NewOutput output) {
  if (output.type && !output.type->quantization) output.type.reset();
  return output;
}

}  // namespace

Operation::Operation(const ModelFile& file, const format::Operator& op, Builder builder,
                     NewNode node)
    : file_(&file), op_(&op), builder_(builder), node_(std::move(node)) {}

const void* Operation::empty_table() {
  // A vtable with no slots, and then a table that points back at it.
  alignas(4) static constexpr uint8_t bytes[] = {4, 0, 4, 0, 4, 0, 0, 0};
  return &bytes[4];
}

ValueId Operation::input(size_t index) const {
  return index < node_.inputs.size() ? node_.inputs[index] : ValueId();
}

ValueId Operation::indices(size_t index) {
  const ValueId value = input(index);
  if (element(value) == TENON_INT64) return value;
  if (const auto items = known(value))
    return checked(builder_.constant(*items, describe(value).dims().to_vector()));
  return add(cast(value, TENON_INT64));
}

ValueId Operation::index_list(size_t index) {
  ValueId value = input(index);
  if (const auto items = known(value)) return list(*items);
  if (!value || describe(value).rank() != 1) value = add(reshape(value, list({-1})));
  return element(value) == TENON_INT64 ? value : add(cast(value, TENON_INT64));
}

bool Operation::has_output_signature() const {
  return flatbuffers::VectorLength(file_->tensor(op_->outputs()->Get(0)).shape_signature()) != 0;
}

tenon_element Operation::element(ValueId value) const {
  if (!value) return TENON_UNDEFINED;
  return is_quantized(value) ? TENON_FLOAT32 : describe(value).element();
}

bool Operation::is_quantized(ValueId value) const {
  return value && describe(value).type().quantization();
}

int64_t Operation::extent(ValueId value, size_t axis) const {
  const Value shown = describe(value);
  return shown && axis < shown.rank() ? shown.dims()[axis] : int64_t{TENON_OPEN_DIM};
}

Result<int64_t> Operation::rank(ValueId value) const {
  if (!value) return invalid("an input is missing");
  const TypeView type = describe(value).type();
  if (!type.has_rank()) return unsupported("the rank of its input is not known");
  return static_cast<int64_t>(type.rank());
}

std::optional<Dims> Operation::known(ValueId value) const {
  const Value shown = describe(value);
  if (!shown || !shown.has_data()) return std::nullopt;
  if (shown.element() == TENON_INT64) return shown.to_vector<int64_t>();
  if (shown.element() != TENON_INT32) return std::nullopt;
  const auto items = shown.to_vector<int32_t>();
  return Dims(items.begin(), items.end());
}

Result<Dims> Operation::constant_list(size_t index, const char* role) const {
  if (!input(index)) return invalid("its input for the ", role, " is missing");
  if (auto items = known(input(index))) return *std::move(items);
  return unsupported("the ", role, " must be constant");
}

Result<int64_t> Operation::constant_number(size_t index, const char* role) const {
  TENON_TRY_ASSIGN(const Dims items, constant_list(index, role));
  if (items.size() != 1) return invalid("the ", role, " must be one number, not ", items);
  return items[0];
}

ValueId Operation::add(NewNode helper) {
  if (!status_) return {};
  if (helper.name.empty()) helper.name = concat(node_.name, '/', helper.op);
  const auto outputs = builder_.add_node(helper);
  return outputs ? outputs->front() : checked(outputs.error());
}

ValueId Operation::add_like_output(NewNode helper) {
  helper.outputs = {keep_if_quantized({"", output_type()})};
  return add(std::move(helper));
}

ValueId Operation::scalar(float item) {
  const ValueId real = checked(builder_.scalar(item));
  const tenon_element wanted = element(input(0));
  return wanted == TENON_FLOAT32 || wanted == TENON_UNDEFINED ? real : add(cast(real, wanted));
}

Translation Operation::activated(NewNode node, format::Activation activation) {
  using enum format::Activation;
  if (activation == NONE) return node;
  if (activation == TANH) return NewNode{"Tanh", {add(std::move(node))}};
  if (activation != RELU && activation != RELU6 && activation != RELU_N1_TO_1)
    return unsupported("fused activation ", static_cast<int>(activation), " is not supported");
  // Clamping commutes with rounding, so the value before it can be quantised as the result is.
  const ValueId value = add_like_output(std::move(node));
  if (activation == RELU) return NewNode{"Relu", {value}};
  if (activation == RELU6) return NewNode{"Clip", {value, scalar(0), scalar(6)}};
  return NewNode{"Clip", {value, scalar(-1), scalar(1)}};
}

void Operation::split_off_last_output(NewNode maker) {
  maker.name = node_.outputs.back().name;
  maker.outputs = {keep_if_quantized(std::move(node_.outputs.back()))};
  node_.outputs.pop_back();
  later_outputs_.push_back(add(std::move(maker)));
}

ValueId Operation::checked(const Result<ValueId>& result) {
  if (result) return *result;
  if (status_) status_ = result.error();
  return {};
}

Result<std::vector<ValueId>> Operation::finish(Translation translation) {
  TENON_TRY(status_);
  TENON_TRY_ASSIGN(NewNode last, std::move(translation));
  last.name = node_.name;
  last.outputs.clear();
  for (const NewOutput& output : node_.outputs) last.outputs.push_back(keep_if_quantized(output));
  TENON_TRY_ASSIGN(auto outputs, builder_.add_node(last));
  outputs.insert(outputs.end(), later_outputs_.rbegin(), later_outputs_.rend());
  return outputs;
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

NewNode cast(ValueId value, tenon_element element) {
  return {"Cast", {value}, {{"to", int64_t{element}}}};
}

NewNode transpose(ValueId value, Dims permutation) {
  return {"Transpose", {value}, {{"perm", std::move(permutation)}}};
}

NewNode reshape(ValueId value, ValueId shape) {
  return {"Reshape", {value, shape}, {{"allowzero", int64_t{1}}}};
}

NewNode join(std::vector<ValueId> values, int64_t axis) {
  return {"Concat", std::move(values), {{"axis", axis}}};
}

}  // namespace tenon::tflite
