#include "ops/data_propagation.hpp"

#include <algorithm>

namespace tenon::core::ops {
namespace {

Dims read_strided(const Dims& items, DimsView dims, DimsView strides, int64_t start) {
  Dims picked(element_count(dims).value_or(0));
  for (int64_t i = 0; i < std::ssize(picked); ++i) {
    int64_t offset = start;
    int64_t rest = i;
    for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
      offset += rest % dims[axis] * strides[axis];
    picked[i] = items[offset];
  }
  return picked;
}

}  // namespace

bool can_propagate(DimsView dims) {
  const int64_t count = element_count(dims).value_or(open_dim);
  return count >= 0 && count <= InferenceContext::max_propagated_elements;
}

std::optional<Dims> propagated_contents(const NodeReader& node, size_t input) {
  const std::optional<Bytes> bytes = node.contents(input);
  if (!bytes) return std::nullopt;
  const TensorType type = node.input(input);
  if (!can_propagate(type.dims)) return std::nullopt;
  if (type.element != TENON_BOOL) return node.integers(input);
  return transformed(*bytes, [](std::byte byte) -> int64_t { return byte != std::byte(); });
}

std::optional<Dims> broadcast_contents(const NodeReader& node, size_t input, DimsView dims) {
  const auto items = propagated_contents(node, input);
  if (!items || !can_propagate(dims)) return std::nullopt;
  Dims own = node.input(input).dims;
  own.insert(own.begin(), dims.size() - own.size(), 1);
  Dims strides = dense_strides(own);
  for (size_t axis = 0; axis < own.size(); ++axis)
    if (own[axis] == 1) strides[axis] = 0;
  return read_strided(*items, dims, strides, 0);
}

Dims dense_strides(DimsView dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * dims[axis - 1];
  return strides;
}

void propagate_strided(InferenceContext& node, DimsView dims, DimsView strides, int64_t start) {
  if (const auto items = propagated_contents(node, 0); items && can_propagate(dims))
    node.propagate(read_strided(*items, dims, strides, start));
}

namespace exact {

bool add(int64_t a, int64_t b, int64_t& result) { return !__builtin_add_overflow(a, b, &result); }

bool subtract(int64_t a, int64_t b, int64_t& result) {
  return !__builtin_sub_overflow(a, b, &result);
}

bool multiply(int64_t a, int64_t b, int64_t& result) {
  return !__builtin_mul_overflow(a, b, &result);
}

bool divide(int64_t a, int64_t b, int64_t& result) {
  if (b == 0 || (a == INT64_MIN && b == -1)) return false;
  result = a / b;
  return true;
}

bool remainder(int64_t a, int64_t b, int64_t& result) {
  if (a < 0 || b <= 0) return false;
  result = a % b;
  return true;
}

bool smaller(int64_t a, int64_t b, int64_t& result) {
  result = std::min(a, b);
  return true;
}

bool larger(int64_t a, int64_t b, int64_t& result) {
  result = std::max(a, b);
  return true;
}

}  // namespace exact

void propagate_elementwise(InferenceContext& node, DimsView dims, Arithmetic combine) {
  auto results = broadcast_contents(node, 0, dims);
  if (!results) return;
  for (size_t input = 1; input < node.input_count(); ++input) {
    const auto items = broadcast_contents(node, input, dims);
    if (!items) return;
    for (size_t i = 0; i < items->size(); ++i)
      if (!combine((*results)[i], (*items)[i], (*results)[i])) return;
  }
  node.propagate(std::move(*results));
}

}  // namespace tenon::core::ops
