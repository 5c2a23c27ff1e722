// The loss and optimiser operators of a training step. docs/internals/gradients.md defines them.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

constexpr Port float32_port(Name name) { return {name, {TENON_FLOAT32}}; }

Result<TensorTypes> infer_cross_entropy(InferenceContext& node) {
  const TensorType logits = node.input(0);
  if (logits.rank() != 2 || logits.dims[1] == 0)
    return invalid("the logits have shape {}, but must be [rows, classes] with at least one class",
                   to_string(logits.dims));
  const bool has_indices = node.input(1).element == TENON_INT64;
  TRY(check_shape(node, 1, "targets", DimsView(logits.dims).first(has_indices ? 1 : 2)));
  return TensorTypes{{TENON_FLOAT32}, {TENON_INT64}, logits};
}

Result<TensorTypes> infer_gradient_scale(InferenceContext& /*node*/) {
  return one_output(TENON_FLOAT32, {});
}

// The inputs are the weights, their gradient, `Scalars` scalars, and then the optimiser's state.
template <size_t Scalars>
Result<TensorTypes> infer_step(InferenceContext& node) {
  const TensorType weights = node.input(0);
  TRY(check_shape(node, 1, "G", weights.dims));
  for (size_t i = 2; i < 2 + Scalars; ++i) TRY(check_scalar(node, i, "scale, rate or count"));
  TensorTypes outputs{weights};
  for (size_t i = 2 + Scalars; node.has_input(i); ++i) {
    TRY(check_shape(node, i, "state", weights.dims));
    if (!node.has_output(outputs.size())) return invalid("it lacks an output for its state");
    outputs.push_back(weights);
  }
  return outputs;
}

constexpr OpSchemas training_table() {
  using attribute::with_default;
  return {
      {.op = tenon_op("CrossEntropy"),
       .inputs = {float32_port("logits"),
                  {"targets", {TENON_FLOAT32, TENON_INT64}},
                  float32_port("weight").scalar()},
       .infer = infer_cross_entropy,
       .max_outputs = 3},
      {.op = tenon_op("GradientScale"),
       .inputs = {float32_port("loss").scalar(), float32_port("gradients").variadic()},
       .attributes = {with_default("clip_norm", 0.0F)},
       .infer = infer_gradient_scale},
      {.op = tenon_op("SgdStep"),
       .inputs = {float32_port("W"), float32_port("G"), float32_port("scale"), float32_port("rate"),
                  float32_port("V").optional()},
       .attributes = {with_default("momentum", 0.0F), with_default("nesterov", 0),
                      with_default("weight_decay", 0.0F)},
       .infer = infer_step<2>,
       .max_outputs = 2},
      {.op = tenon_op("AdamStep"),
       .inputs = {float32_port("W"), float32_port("G"), float32_port("scale"), float32_port("rate"),
                  float32_port("count"), float32_port("M"), float32_port("V")},
       .attributes = {with_default("beta1", 0.9F), with_default("beta2", 0.999F),
                      with_default("epsilon", 1e-8F), with_default("weight_decay", 0.0F),
                      with_default("decoupled", 0)},
       .infer = infer_step<3>,
       .max_outputs = 3},
  };
}

}  // namespace

const Family training_family = kept_schemas<training_table>;

}  // namespace tenon::core::ops
