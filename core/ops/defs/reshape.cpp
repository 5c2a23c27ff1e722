// View operators, which change only the shape (Reshape, Squeeze and others), and Shape and Size.
#include <algorithm>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

// The dimension that -1 stands for. Dimensions that a 0 copies from the input are left out of both
// lists, so the result is known even if those are dynamic.
Result<int64_t> remaining_dim(DimsView available, DimsView taken) {
  TRY_ASSIGN(const int64_t total, element_count(available));
  TRY_ASSIGN(const int64_t part, element_count(taken));
  if (total == open_dim) return open_dim;
  if (part == 0 || total % part != 0)
    return invalid("cannot infer -1, as {} elements do not divide into parts of {}", total, part);
  return total / part;
}

Result<Dims> reshaped(const Dims& from, Dims shape, bool allows_zero) {
  Dims available = from;
  Dims taken;
  int64_t* inferred = nullptr;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64_t& dim = shape[axis];
    if (dim == 0 && !allows_zero) {
      if (axis >= from.size()) return invalid("the input has no axis {} for the 0 to copy", axis);
      dim = std::exchange(available[axis], 1);
    } else if (dim >= 0) {
      taken.push_back(dim);
    } else if (dim != -1 || std::exchange(inferred, &dim)) {
      return invalid("only one dimension may be negative, and it must be -1");
    }
  }
  if (inferred) {
    TRY_ASSIGN(*inferred, remaining_dim(available, taken));
  }
  TRY_ASSIGN(const int64_t before, element_count(from));
  TRY_ASSIGN(const int64_t after, element_count(shape));
  if (!may_equal(before, after))
    return invalid("the element counts {} and {} differ", before, after);
  return shape;
}

Result<TensorTypes> infer_reshape(InferenceContext& node) {
  const TensorType data = node.input(0);
  TRY_ASSIGN(const int64_t rank, list_length(node, 1, "shape"));
  const auto shape = node.integers(1);
  if (!shape) return dynamic_output(data.element, rank);
  const bool allows_zero = node.attribute<int64_t>("allowzero") != 0;
  TRY_ASSIGN(Dims dims, with_context(reshaped(data.dims, *shape, allows_zero), [&] {
               return formatted("cannot reshape {} to [{}]", to_string(data.dims), joined(*shape));
             }));
  return one_output(data.element, std::move(dims));
}

Result<TensorTypes> infer_flatten(InferenceContext& node) {
  const TensorType input = node.input(0);
  const int64_t rank = std::ssize(input.dims);
  const int64_t axis = node.attribute<int64_t>("axis");
  // The axis is a split point between dimensions, so it may equal the rank.
  if (axis < -rank || axis > rank) return invalid("axis {} is outside [{}, {}]", axis, -rank, rank);
  const size_t gap = axis < 0 ? axis + rank : axis;
  TRY_ASSIGN(const int64_t rows, element_count(DimsView(input.dims).first(gap)));
  TRY_ASSIGN(const int64_t columns, element_count(DimsView(input.dims).subspan(gap)));
  return one_output(input.element, {rows, columns});
}

Result<TensorTypes> infer_squeeze(InferenceContext& node) {
  TensorType data = node.input(0);
  if (!node.has_input(1)) {
    if (!data.is_fixed()) return dynamic_output(data.element, open_dim);
    std::erase(data.dims, 1);
    return TensorTypes{data};
  }
  TRY_ASSIGN(const int64_t count, list_length(node, 1, "axes"));
  const auto given = node.integers(1);
  if (!given)
    return dynamic_output(data.element,
                          count == open_dim ? open_dim : std::ssize(data.dims) - count);
  TRY_ASSIGN(const Dims axes, resolve_axes(*given, data.rank()));
  constexpr int64_t removed = -2;
  Dims dims = data.dims;
  for (const int64_t axis : axes)
    if (!may_equal(std::exchange(dims[axis], removed), 1))
      return invalid("axis {} of {} is not 1", axis, to_string(data.dims));
  std::erase(dims, removed);
  return one_output(data.element, std::move(dims));
}

Result<TensorTypes> infer_unsqueeze(InferenceContext& node) {
  const TensorType data = node.input(0);
  TRY_ASSIGN(const int64_t count, list_length(node, 1, "axes"));
  TRY_ASSIGN(const int64_t rank, add_dims(std::ssize(data.dims), count));
  const auto given = node.integers(1);
  if (!given) return dynamic_output(data.element, rank);
  TRY_ASSIGN(const Dims axes, resolve_axes(*given, rank));
  Dims dims(rank, 0);
  for (const int64_t axis : axes) dims[axis] = 1;
  auto next = data.dims.begin();
  for (int64_t& dim : dims)
    if (dim == 0) dim = *next++;
  return one_output(data.element, std::move(dims));
}

Result<TensorTypes> infer_shape(InferenceContext& node) {
  const Dims dims = node.input(0).dims;
  const int64_t rank = std::ssize(dims);
  const auto place = [rank](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = place(node.attribute<int64_t>("start"));
  const int64_t end = std::max(start, place(node.attribute_or("end", rank)));
  Dims part(dims.begin() + start, dims.begin() + end);
  if (is_fixed(part)) node.propagate(std::move(part));
  return one_output(TENON_INT64, {end - start});
}

Result<TensorTypes> infer_size(InferenceContext& node) {
  TRY_ASSIGN(const int64_t count, element_count(node.input(0).dims));
  if (count != open_dim) node.propagate({count});
  return one_output(TENON_INT64, {});
}

constexpr OpSchemas reshape_table() {
  const Port axes = Port{"axes", elements::indices}.shaping();
  return {
      {.op = onnx_op("Identity"), .inputs = {{"input"}}, .infer = infer_same, .kind = OpKind::view},
      {.op = onnx_op("Reshape"),
       .inputs = {{"data"}, Port{"shape", elements::indices}.shaping()},
       .attributes = {attribute::with_default("allowzero", 0)},
       .infer = infer_reshape,
       .kind = OpKind::view},
      {.op = onnx_op("Flatten"),
       .inputs = {{"input"}},
       .attributes = {attribute::with_default("axis", 1)},
       .infer = infer_flatten,
       .kind = OpKind::view},
      {.op = onnx_op("Squeeze"),
       .inputs = {{"data"}, axes.optional()},
       .infer = infer_squeeze,
       .kind = OpKind::view},
      {.op = onnx_op("Unsqueeze"),
       .inputs = {{"data"}, axes},
       .infer = infer_unsqueeze,
       .kind = OpKind::view},
      {.op = onnx_op("Shape"),
       .inputs = {{"data"}},
       .attributes = {attribute::with_default("start", 0),
                      attribute::optional("end", TENON_ATTRIBUTE_INT)},
       .infer = infer_shape,
       .kind = OpKind::shape_query},
      {.op = onnx_op("Size"),
       .inputs = {{"data"}},
       .infer = infer_size,
       .kind = OpKind::shape_query},
  };
}

}  // namespace

const Family reshape_family = kept_schemas<reshape_table>;

}  // namespace tenon::core::ops
