// TFLite's detection operators, which ONNX lacks. docs/reference/tflite.md defines them.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

constexpr int64_t corner_count = 4;

Result<> check_at_least(const NodeReader& node, Name name, int64_t least) {
  const int64_t value = node.attribute<int64_t>(name);
  return value < least ? invalid("'{}' is {}, but must be at least {}", name, value, least)
                       : Result<>();
}

bool may_reach(int64_t dim, int64_t least) { return dim == open_dim || dim >= least; }

Result<TensorTypes> infer_post_process(InferenceContext& node) {
  const bool by_class = node.attribute<int64_t>("by_class") != 0;
  TRY(check_at_least(node, "classes", 1));
  TRY(check_at_least(node, "max_detections", 0));
  TRY(check_at_least(node, "classes_per_detection", 1));
  TRY(check_at_least(node, "detections_per_class", by_class ? 1 : 0));
  if (node.attribute<std::vector<float>>("scales").size() != corner_count)
    return invalid("'scales' must have {} items", corner_count);

  const Dims boxes = node.input(0).dims;
  const Dims scores = node.input(1).dims;
  const Dims anchors = node.input(2).dims;
  const int64_t classes = node.attribute<int64_t>("classes");
  if (boxes.size() != 3 || scores.size() != 3 || anchors.size() != 2 ||
      !may_equal(boxes[0], scores[0]) || !may_equal(boxes[1], scores[1]) ||
      !may_equal(boxes[1], anchors[0]) || !may_reach(boxes[2], corner_count) ||
      !may_reach(scores[2], classes) || !may_equal(anchors[1], corner_count))
    return invalid(
        "boxes {}, scores {} and anchors {} do not fit together: expected [batch, n, >= 4], "
        "[batch, n, >= {}] and [n, 4]",
        to_string(boxes), to_string(scores), to_string(anchors), classes);
  const int64_t batch = merge_dim(boxes[0], scores[0]);
  TRY_ASSIGN(const int64_t rows, multiply_dims(node.attribute<int64_t>("max_detections"),
                                               node.attribute<int64_t>("classes_per_detection")));
  const TensorType list{TENON_FLOAT32, {batch, rows}};
  return TensorTypes{
      {TENON_FLOAT32, {batch, rows, corner_count}}, list, list, {TENON_FLOAT32, {batch}}};
}

Result<TensorTypes> infer_soft_suppression(InferenceContext& node) {
  const Dims boxes = node.input(0).dims;
  const Dims scores = node.input(1).dims;
  if (boxes.size() != 2 || scores.size() != 1 || !may_equal(boxes[0], scores[0]) ||
      !may_equal(boxes[1], corner_count))
    return invalid("boxes {} and scores {} do not fit together: expected [n, 4] and [n]",
                   to_string(boxes), to_string(scores));
  const auto limit = node.integers(2);
  if (limit) TRY(check_not_negative(*limit, "max_boxes"));
  const Dims length = limit.value_or(Dims{open_dim});
  return TensorTypes{{TENON_INT32, length}, {TENON_FLOAT32, length}, {TENON_INT32}};
}

constexpr OpSchemas detection_table() {
  using attribute::required;
  using attribute::with_default;
  constexpr ElementSet real{TENON_FLOAT32};
  return {
      {.op = tenon_op("DetectionPostProcess"),
       .inputs = {{"boxes", real}, {"scores", real}, {"anchors", real}},
       .attributes = {required("classes", TENON_ATTRIBUTE_INT),
                      required("max_detections", TENON_ATTRIBUTE_INT),
                      with_default("classes_per_detection", 1), with_default("by_class", 0),
                      with_default("detections_per_class", 100),
                      required("score_threshold", TENON_ATTRIBUTE_FLOAT),
                      required("iou_threshold", TENON_ATTRIBUTE_FLOAT),
                      required("scales", TENON_ATTRIBUTE_FLOATS)},
       .infer = infer_post_process,
       .max_outputs = 4},
      {.op = tenon_op("SoftNonMaxSuppression"),
       .inputs = {{"boxes", real},
                  {"scores", real},
                  Port{"max_boxes", {TENON_INT64}}.shaping().scalar(),
                  Port{"iou_threshold", real}.scalar(),
                  Port{"score_threshold", real}.scalar(),
                  Port{"sigma", real}.scalar()},
       .infer = infer_soft_suppression,
       .max_outputs = 3},
  };
}

}  // namespace

const Family detection_family = kept_schemas<detection_table>;

}  // namespace tenon::core::ops
