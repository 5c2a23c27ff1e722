// ScatterElements, ScatterND and TensorScatter. Their kernels check that the indices are in range.

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Failure scatter_shape_error(const InferenceContext& node) {
  return invalid("indices of shape {} and updates of shape {} do not fit data of shape {}",
                 to_string(node.input(1).dims), to_string(node.input(2).dims),
                 to_string(node.input(0).dims));
}

Result<TensorTypes> infer_scatter_elements(InferenceContext& node) {
  const Dims data = node.input(0).dims;
  const Dims indices = node.input(1).dims;
  TRY_ASSIGN(const size_t axis, canonicalize_axis(node, data.size()));
  if (indices.size() != data.size() || !may_match(indices, node.input(2).dims))
    return scatter_shape_error(node);
  for (size_t other = 0; other < data.size(); ++other)
    if (other != axis && data[other] != open_dim && indices[other] > data[other])
      return scatter_shape_error(node);
  return infer_same(node);
}

Result<TensorTypes> infer_scatter_nd(InferenceContext& node) {
  const Dims data = node.input(0).dims;
  Dims updates = node.input(1).dims;
  if (updates.empty() || updates.back() > std::ssize(data)) return scatter_shape_error(node);
  const int64_t depth = updates.back();
  if (depth == open_dim) return infer_same(node);
  updates.pop_back();
  updates.insert(updates.end(), data.begin() + depth, data.end());
  if (!may_match(updates, node.input(2).dims)) return scatter_shape_error(node);
  return infer_same(node);
}

Result<TensorTypes> infer_tensor_scatter(InferenceContext& node) {
  const Dims cache = node.input(0).dims;
  const Dims update = node.input(1).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, cache.size()));
  if (axis == 0) return invalid("axis 0 is the batch, and cannot be the sequence");
  Dims wanted = cache;
  wanted[axis] = open_dim;
  if (!may_match(wanted, update) || (cache[axis] != open_dim && update[axis] > cache[axis]))
    return invalid("an update of shape {} does not fit a cache of shape {} along axis {}",
                   to_string(update), to_string(cache), axis);
  TRY(check_list(node, 2, "write_indices", cache[0]));
  return infer_same(node);
}

constexpr OpSchemas scatter_table() {
  using attribute::with_default;
  constexpr Port indices{"indices", elements::indices};
  const AttributeSpec reduction = with_default("reduction", "none", "none add mul max min");
  const Port updates = Port{"updates"}.like(0);
  return {
      {.op = onnx_op("ScatterElements"),
       .inputs = {{"data"}, indices, updates},
       .attributes = {with_default("axis", 0), reduction},
       .infer = infer_scatter_elements},
      {.op = onnx_op("ScatterND"),
       .inputs = {{"data"}, indices, updates},
       .attributes = {reduction},
       .infer = infer_scatter_nd},
      {.op = onnx_op("TensorScatter"),
       .inputs = {{"past_cache"},
                  Port{"update"}.like(0),
                  Port{"write_indices", elements::indices}.optional()},
       .attributes = {with_default("axis", -2), with_default("mode", "linear", "linear circular")},
       .infer = infer_tensor_scatter},
  };
}

}  // namespace

const Family scatter_family = kept_schemas<scatter_table>;

}  // namespace tenon::core::ops
