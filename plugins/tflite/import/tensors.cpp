#include "import/tensors.hpp"

#include <algorithm>

#include "format/sparsity.hpp"
#include "format/tensor_types.hpp"

namespace tenon::tflite {
namespace {

// Sign-extends packed int2 to packed int4. Both put the first element in a byte's low bits.
std::vector<std::byte> int2_as_int4(Bytes stored, const Dims& dims) {
  std::vector<std::byte> wide;
  const auto extended = [](unsigned bits) { return (bits & 2U) != 0 ? bits | 12U : bits; };
  for (const std::byte four : stored)
    for (const unsigned shift : {0U, 4U}) {
      const unsigned two = std::to_integer<unsigned>(four) >> shift;
      wide.push_back(static_cast<std::byte>(extended(two & 3U) | extended(two >> 2U & 3U) << 4U));
    }
  uint64_t count = 1;  // Only count % 4 is used, so overflow is harmless.
  for (const int64_t dim : dims) count *= static_cast<uint64_t>(dim);
  if (!wide.empty() && (count % 4 == 1 || count % 4 == 2)) wide.pop_back();
  return wide;
}

}  // namespace

Result<TensorType> Tensors::saved_type(int32_t index) const {
  return tflite::saved_type(*file_, file_->graph(graph_), stored(index))
      .context("tensor '", name(index), "'");
}

Result<TensorType> Tensors::type(int32_t index) const {
  const format::Tensor& tensor = stored(index);
  TENON_TRY_ASSIGN(TensorType type, saved_type(index));
  const Dims signature = dims_of(tensor.shape_signature());
  if (signature.size() == flatbuffers::VectorLength(tensor.shape()) &&
      file_->contents(tensor).empty())
    for (size_t axis = 0; axis < signature.size(); ++axis)
      if (signature[axis] < 0) type.dims[axis] = TENON_OPEN_DIM;
  return type;
}

Result<Variables::Variable> Tensors::variable(int32_t index) const {
  TENON_TRY_ASSIGN(TensorType type, saved_type(index));
  return Variables::Variable{concat(name(index), '#', graph_, '.', index), std::move(type)};
}

Status Tensors::define(int32_t index, ValueId value) {
  if (!stored(index).is_variable()) {
    values_[index] = value;
    return {};
  }
  TENON_TRY_ASSIGN(const auto target, variable(index));
  return variables_->assign(target, value);
}

Result<ValueId> Tensors::value(int32_t index) {
  if (index == no_tensor) return ValueId();
  if (stored(index).is_variable()) {
    TENON_TRY_ASSIGN(const auto source, variable(index));
    return variables_->read(source);
  }
  ValueId& value = values_[index];
  if (value) return value;
  TENON_TRY_ASSIGN(value, add_constant(index));
  return value;
}

Result<ValueId> Tensors::add_constant(int32_t index) const {
  const format::Tensor& tensor = stored(index);
  Bytes contents = file_->contents(tensor);
  const auto refuse = [&](const char* kind) {
    return unsupported("tensor '", name(index), "' is ", kind, ", which is not supported");
  };
  const auto as_damage = [&](const Error& error) {
    return error.code() == TENON_INVALID ? file_->damaged(error.message()) : error;
  };
  if (file_->is_circle() && tensor.storage().value_or(0) != 0) return refuse("compressed");
  if (!file_->is_circle() && tensor.storage() && contents.empty()) return refuse("in another file");

  TENON_TRY_ASSIGN(const TensorType type, saved_type(index));
  std::vector<std::byte> unpacked;
  if (tensor.sparsity()) {
    auto dense = densify(*tensor.sparsity(), type, contents, file_->max_tensor_bytes())
                     .context("tensor '", name(index), "'");
    if (!dense) return as_damage(dense.error());
    unpacked = *std::move(dense);
  } else if (tensor.element() == format::Element::INT2) {
    unpacked = int2_as_int4(contents, type.dims);
  }
  if (!unpacked.empty()) contents = unpacked;
  if (contents.empty() && std::ranges::count(type.dims, 0) == 0)
    return file_->damaged("tensor '", name(index), "' is read before it is written");
  auto added = builder_.add_constant(names_constants_ ? name(index) : "", type, contents);
  return added ? added : as_damage(added.error());
}

}  // namespace tenon::tflite
