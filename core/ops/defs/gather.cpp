// Gather, GatherElements and GatherND. Their kernels check that the indices are in range.
#include "ops/data_propagation.hpp"
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<> carry_gathered(Inference& node, size_t axis, const Dims& output) {
  const auto items = small_contents(node, 0);
  auto indices = small_contents(node, 1);
  if (!items || !indices || !is_small(output)) return {};
  const Dims dims = node.input(0).dims;
  const int64_t extent = dims[axis];
  for (int64_t& index : *indices) {
    if (index < -extent || index >= extent)
      return invalid("index {} is outside an axis of {} elements", index, extent);
    if (index < 0) index += extent;
  }
  const int64_t slice = dense_strides(dims)[axis];
  Dims contents;
  for (auto block = items->begin(); block != items->end(); block += extent * slice)
    for (const int64_t index : *indices)
      contents.insert(contents.end(), block + index * slice, block + (index + 1) * slice);
  node.carry(std::move(contents));
  return {};
}

Result<TensorTypes> infer_gather(Inference& node) {
  TensorType output = node.input(0);
  const Dims indices = node.input(1).dims;
  TRY_ASSIGN(const int64_t axis, settle_axis(node, output.rank()));
  output.dims.insert(output.dims.erase(output.dims.begin() + axis), indices.begin(), indices.end());
  TRY(carry_gathered(node, axis, output.dims));
  return TensorTypes{output};
}

Failure misfit(const Inference& node) {
  return invalid("indices of shape {} do not fit data of shape {}", to_string(node.input(1).dims),
                 to_string(node.input(0).dims));
}

Result<TensorTypes> infer_gather_elements(Inference& node) {
  const TensorType data = node.input(0);
  const Dims indices = node.input(1).dims;
  TRY_ASSIGN(const size_t axis, settle_axis(node, data.rank()));
  if (indices.size() != data.rank()) return misfit(node);
  for (size_t other = 0; other < data.rank(); ++other)
    if (other != axis && data.dims[other] != open_dim && indices[other] > data.dims[other])
      return misfit(node);
  return one_output(data.element, indices);
}

Result<TensorTypes> infer_gather_nd(Inference& node) {
  const TensorType data = node.input(0);
  Dims dims = node.input(1).dims;
  const int64_t batch_rank = node.attribute<int64_t>("batch_dims");
  if (batch_rank < 0 || batch_rank >= std::ssize(dims) || batch_rank >= std::ssize(data.dims))
    return invalid("batch_dims {} does not fit data of shape {} and indices of shape {}",
                   batch_rank, to_string(data.dims), to_string(dims));
  for (int64_t axis = 0; axis < batch_rank; ++axis) {
    if (!may_equal(dims[axis], data.dims[axis])) return misfit(node);
    dims[axis] = common_extent(dims[axis], data.dims[axis]);
  }
  const int64_t depth = dims.back();
  if (depth == open_dim) return open_output(data.element, open_dim);
  if (batch_rank + depth > std::ssize(data.dims)) return misfit(node);
  dims.pop_back();
  dims.insert(dims.end(), data.dims.begin() + batch_rank + depth, data.dims.end());
  return one_output(data.element, std::move(dims));
}

OpSchema gather(Name name, std::string_view attribute_name, ShapeRule infer) {
  return {.op = Operator::onnx(name),
          .inputs = {Port{"data"}.trainable(), {"indices", elements::indices}},
          .attributes = {attribute::with_default(attribute_name, 0)},
          .infer = infer};
}

}  // namespace

OpSchemas gathering() {
  return {gather("Gather", "axis", infer_gather),
          gather("GatherElements", "axis", infer_gather_elements),
          gather("GatherND", "batch_dims", infer_gather_nd)};
}

}  // namespace tenon::core::ops
