// TopK, and operators whose output shape depends on the data: NonZero, Compress, Unique and
// NonMaxSuppression.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_top_k(InferenceContext& node) {
  TensorType values = node.input(0);
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, values.rank()));
  TRY_ASSIGN(const int64_t k, read_count(node, 1, "K"));
  if (values.dims[axis] != open_dim && k > values.dims[axis])
    return invalid("K is {}, more than axis {} of {} holds", k, axis, to_string(values.dims));
  values.dims[axis] = k;
  return TensorTypes{values, {TENON_INT64, values.dims}};
}

Result<TensorTypes> infer_non_zero(InferenceContext& node) {
  return one_output(TENON_INT64, {std::ssize(node.input(0).dims), open_dim});
}

// The type of a subset of the input's slices along `axis`, and the total number of slices.
struct Selection {
  TensorType output;
  int64_t candidates;
};

// Without the `axis` attribute, the input is flattened.
Result<Selection> select_slices(InferenceContext& node) {
  TensorType data = node.input(0);
  if (!node.has_attribute("axis")) {
    TRY_ASSIGN(const int64_t count, element_count(data.dims));
    return Selection{{data.element, {open_dim}}, count};
  }
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, data.rank()));
  const int64_t count = std::exchange(data.dims[axis], open_dim);
  return Selection{data, count};
}

Result<TensorTypes> infer_compress(InferenceContext& node) {
  TRY(list_length(node, 1, "condition"));
  TRY_ASSIGN(const Selection selection, select_slices(node));
  return TensorTypes{selection.output};
}

Result<TensorTypes> infer_unique(InferenceContext& node) {
  TRY_ASSIGN(const Selection selection, select_slices(node));
  const TensorType each_unique{TENON_INT64, {open_dim}};
  return TensorTypes{
      selection.output, each_unique, {TENON_INT64, {selection.candidates}}, each_unique};
}

Result<TensorTypes> infer_suppression(InferenceContext& node) {
  const Dims boxes = node.input(0).dims;
  const Dims scores = node.input(1).dims;
  if (scores.size() != 3 || !may_match(boxes, Dims{scores[0], scores[2], 4}))
    return invalid("boxes {} and scores {} must be [batch, boxes, 4] and [batch, classes, boxes]",
                   to_string(boxes), to_string(scores));
  return one_output(TENON_INT64, {open_dim, 3});
}

constexpr OpSchemas selection_table() {
  using attribute::with_default;
  using elements::floats;
  const AttributeSpec axis = attribute::optional("axis", TENON_ATTRIBUTE_INT);
  return {
      {.op = onnx_op("TopK"),
       .inputs = {{"X", elements::numbers}, Port{"K", elements::indices}.shaping()},
       .attributes = {with_default("axis", -1), with_default("largest", 1),
                      with_default("sorted", 1)},
       .infer = infer_top_k,
       .max_outputs = 2},
      {.op = onnx_op("NonZero"),
       .inputs = {{"X"}},
       .infer = infer_non_zero,
       .kind = OpKind::sized_by_kernel},
      {.op = onnx_op("Compress"),
       .inputs = {{"input"}, {"condition", elements::boolean}},
       .attributes = {axis},
       .infer = infer_compress,
       .kind = OpKind::sized_by_kernel},
      {.op = onnx_op("Unique"),
       .inputs = {{"X"}},
       .attributes = {axis, with_default("sorted", 1)},
       .infer = infer_unique,
       .kind = OpKind::sized_by_kernel,
       .max_outputs = 4},
      {.op = onnx_op("NonMaxSuppression"),
       .inputs = {{"boxes", floats},
                  {"scores", floats},
                  Port{"max_output_boxes_per_class", elements::indices}.optional().scalar(),
                  Port{"iou_threshold", floats}.optional().scalar(),
                  Port{"score_threshold", floats}.optional().scalar()},
       .attributes = {with_default("center_point_box", 0)},
       .infer = infer_suppression,
       .kind = OpKind::sized_by_kernel},
  };
}

}  // namespace

const Family selection_family = kept_schemas<selection_table>;

}  // namespace tenon::core::ops
