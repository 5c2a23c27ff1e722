#include "tensors.hpp"

#include <algorithm>

namespace tenon::tflite {
namespace {

using format::Element;

constexpr std::pair<Element, tenon_element> shared_elements[] = {
    {Element::FLOAT16, TENON_FLOAT16}, {Element::BFLOAT16, TENON_BFLOAT16},
    {Element::FLOAT32, TENON_FLOAT32}, {Element::FLOAT64, TENON_FLOAT64},
    {Element::INT4, TENON_INT4},       {Element::INT8, TENON_INT8},
    {Element::INT16, TENON_INT16},     {Element::INT32, TENON_INT32},
    {Element::INT64, TENON_INT64},     {Element::UINT8, TENON_UINT8},
    {Element::UINT16, TENON_UINT16},   {Element::UINT32, TENON_UINT32},
    {Element::UINT64, TENON_UINT64},   {Element::BOOL, TENON_BOOL},
};

Result<tenon_element> counterpart(Element element, bool is_circle) {
  if (element == (is_circle ? Element::CIRCLE_UINT4 : Element::TFLITE_UINT4)) return TENON_UINT4;
  for (const auto& [stored, ours] : shared_elements)
    if (stored == element) return ours;
  return unsupported("its element type (number ", static_cast<int>(element), ") is not supported");
}

bool can_be_quantized(tenon_element element) {
  constexpr tenon_element others[] = {TENON_FLOAT16, TENON_BFLOAT16, TENON_FLOAT32, TENON_FLOAT64,
                                      TENON_BOOL};
  return std::ranges::find(others, element) == std::end(others);
}

Result<std::vector<int32_t>> zero_points_of(const format::Quantization& stored, size_t count) {
  std::vector<int32_t> zero_points;
  for (uint32_t i = 0; i < flatbuffers::VectorLength(stored.zero_points()); ++i) {
    int64_t zero_point = 0;  // The verifier does not require a vector's items to be aligned.
    std::memcpy(&zero_point, stored.zero_points()->Data() + i * sizeof zero_point,
                sizeof zero_point);
    if (!std::in_range<int32_t>(zero_point)) return invalid("its zero point is ", zero_point);
    zero_points.push_back(static_cast<int32_t>(zero_point));
  }
  if (zero_points.size() == 1) return std::vector(count, zero_points[0]);
  if (!zero_points.empty() && zero_points.size() != count)
    return invalid("it has ", count, " scales, but ", zero_points.size(), " zero points");
  return zero_points;
}

Status read_quantization(const format::Quantization& stored, TensorType& type) {
  if (stored.details_tag() != 0) return unsupported("its kind of quantisation is not supported");
  std::vector<float> scales = items_of(stored.scales());
  // Converters leave parameters on float tensors, and zero scales on plain integers.
  if (!can_be_quantized(type.element) ||
      std::ranges::all_of(scales, [](float scale) { return scale == 0; }))
    return {};
  TENON_TRY_ASSIGN(auto zero_points, zero_points_of(stored, scales.size()));
  // Early converters gave a bias the axis of its weights.
  const int32_t axis = type.dims.size() == 1 ? 0 : stored.axis();
  type.quantization = Quantization{std::move(scales), std::move(zero_points), axis};
  return {};
}

}  // namespace

std::string Tensors::name(int32_t index) const {
  const std::string stored = flatbuffers::GetCstring(file_->tensor(index).name());
  return stored.empty() ? concat("tensor_", index) : stored;
}

Result<TensorType> Tensors::type(int32_t index) const {
  const format::Tensor& tensor = file_->tensor(index);
  const std::string context = concat("tensor '", name(index), "'");
  TensorType type{.dims = dims_of(tensor.shape())};
  TENON_TRY_ASSIGN(type.element,
                   counterpart(tensor.element(), file_->is_circle()).context(context));
  const Dims signature = dims_of(tensor.shape_signature());
  if (signature.size() == type.dims.size() && file_->contents(tensor).empty())
    for (size_t axis = 0; axis < signature.size(); ++axis)
      if (signature[axis] < 0) type.dims[axis] = TENON_OPEN_DIM;
  if (tensor.quantization())
    TENON_TRY(read_quantization(*tensor.quantization(), type).context(context));
  return type;
}

Result<ValueId> Tensors::value(int32_t index) {
  if (index == no_tensor) return ValueId();
  ValueId& value = values_[static_cast<size_t>(index)];
  if (value) return value;
  TENON_TRY_ASSIGN(value, add_constant(index));
  return value;
}

Result<ValueId> Tensors::add_constant(int32_t index) const {
  const format::Tensor& tensor = file_->tensor(index);
  const Bytes contents = file_->contents(tensor);
  const auto refuse = [&](const char* kind) {
    return unsupported("tensor '", name(index), "' is ", kind, ", which is not supported");
  };
  if (tensor.is_variable()) return refuse("a variable");
  if (tensor.sparsity()) return refuse("sparse");
  if (file_->is_circle() && tensor.storage().value_or(0) != 0) return refuse("compressed");
  if (!file_->is_circle() && tensor.storage() && contents.empty()) return refuse("in another file");

  TENON_TRY_ASSIGN(const TensorType declared, type(index));
  if (contents.empty() && std::ranges::count(declared.dims, 0) == 0)
    return file_->damaged("tensor '", name(index), "' is read before it is written");
  auto added = builder_.add_constant(name(index), declared, contents);
  if (!added && added.error().code() == TENON_INVALID)
    return file_->damaged(added.error().message());
  return added;
}

}  // namespace tenon::tflite
