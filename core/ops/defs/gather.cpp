// Gather, GatherElements and GatherND. Their kernels check that the indices are in range.
#include "ops/data_propagation.hpp"
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<> propagate_gather(InferenceContext& node, size_t axis, const Dims& output) {
  const auto items = propagated_contents(node, 0);
  auto indices = propagated_contents(node, 1);
  if (!items || !indices || !can_propagate(output)) return {};
  const Dims dims = node.input(0).dims;
  const int64_t dim = dims[axis];
  for (int64_t& index : *indices) {
    if (index < -dim || index >= dim)
      return invalid("index {} is outside an axis of {} elements", index, dim);
    if (index < 0) index += dim;
  }
  const int64_t slice = dense_strides(dims)[axis];
  Dims contents;
  for (auto block = items->begin(); block != items->end(); block += dim * slice)
    for (const int64_t index : *indices)
      contents.insert(contents.end(), block + index * slice, block + (index + 1) * slice);
  node.propagate(std::move(contents));
  return {};
}

Result<TensorTypes> infer_gather(InferenceContext& node) {
  TensorType output = node.input(0);
  const Dims indices = node.input(1).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, output.rank()));
  output.dims.insert(output.dims.erase(output.dims.begin() + axis), indices.begin(), indices.end());
  TRY(propagate_gather(node, axis, output.dims));
  return TensorTypes{output};
}

Failure gather_shape_error(const InferenceContext& node) {
  return invalid("indices of shape {} do not fit data of shape {}", to_string(node.input(1).dims),
                 to_string(node.input(0).dims));
}

Result<TensorTypes> infer_gather_elements(InferenceContext& node) {
  const TensorType data = node.input(0);
  const Dims indices = node.input(1).dims;
  TRY_ASSIGN(const size_t axis, canonicalize_axis(node, data.rank()));
  if (indices.size() != data.rank()) return gather_shape_error(node);
  for (size_t other = 0; other < data.rank(); ++other)
    if (other != axis && data.dims[other] != open_dim && indices[other] > data.dims[other])
      return gather_shape_error(node);
  return one_output(data.element, indices);
}

Result<TensorTypes> infer_gather_nd(InferenceContext& node) {
  const TensorType data = node.input(0);
  Dims dims = node.input(1).dims;
  const int64_t batch_rank = node.attribute<int64_t>("batch_dims");
  if (batch_rank < 0 || batch_rank >= std::ssize(dims) || batch_rank >= std::ssize(data.dims))
    return invalid("batch_dims {} does not fit data of shape {} and indices of shape {}",
                   batch_rank, to_string(data.dims), to_string(dims));
  for (int64_t axis = 0; axis < batch_rank; ++axis) {
    if (!may_equal(dims[axis], data.dims[axis])) return gather_shape_error(node);
    dims[axis] = merge_dim(dims[axis], data.dims[axis]);
  }
  const int64_t depth = dims.back();
  if (depth == open_dim) return dynamic_output(data.element, open_dim);
  if (batch_rank + depth > std::ssize(data.dims)) return gather_shape_error(node);
  dims.pop_back();
  dims.insert(dims.end(), data.dims.begin() + batch_rank + depth, data.dims.end());
  return one_output(data.element, std::move(dims));
}

constexpr OpSchema gather(Name name, std::string_view attribute_name, ShapeInferenceFn infer) {
  return {.op = onnx_op(name),
          .inputs = {Port{"data"}.trainable(), {"indices", elements::indices}},
          .attributes = {attribute::with_default(attribute_name, 0)},
          .infer = infer};
}

constexpr OpSchemas gather_table() {
  return {gather("Gather", "axis", infer_gather),
          gather("GatherElements", "axis", infer_gather_elements),
          gather("GatherND", "batch_dims", infer_gather_nd)};
}

}  // namespace

const Family gather_family = kept_schemas<gather_table>;

}  // namespace tenon::core::ops
