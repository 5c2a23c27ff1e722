// Operators that draw random numbers.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_shaped(InferenceContext& node) {
  const Dims& shape = node.attribute<Dims>("shape");
  TRY(check_not_negative(shape, "the shape"));
  TRY_ASSIGN(const tenon_element element, read_element(node, "dtype", elements::floats));
  return one_output(element, shape);
}

Result<TensorTypes> shaped_like_input(const InferenceContext& node, ElementSet allowed) {
  TRY_ASSIGN(const tenon_element element, read_element(node, "dtype", allowed));
  return one_output(element, node.input(0).dims);
}

Result<TensorTypes> infer_like(InferenceContext& node) {
  return shaped_like_input(node, elements::floats);
}

Result<TensorTypes> infer_bernoulli(InferenceContext& node) {
  return shaped_like_input(node, elements::numbers | elements::boolean);
}

Result<TensorTypes> infer_multinomial(InferenceContext& node) {
  const Dims dims = node.input(0).dims;
  if (dims.size() != 2 || dims[1] == 0)
    return invalid("the input has shape {}, but must be [batch, classes] with at least one class",
                   to_string(dims));
  TRY_ASSIGN(const int64_t samples, read_positive(node, "sample_size"));
  TRY_ASSIGN(const tenon_element element, read_element(node, "dtype", elements::indices));
  return one_output(element, {dims[0], samples});
}

Decomposed decompose_bernoulli(DecompositionBuilder& node) {
  const tenon_element given = node.input(0).element;
  Attributes attributes{{"dtype", int64_t{TENON_FLOAT64}}};
  if (node.has_attribute("seed")) attributes.push_back({"seed", node.attribute<float>("seed")});
  const ValueId draws = node.apply("RandomUniformLike", {node.value(0)}, std::move(attributes));
  const ValueId hits = node.apply("Less", {draws, cast(node, node.value(0), given, TENON_FLOAT64)});
  return node.finish(
      {node.apply("Cast", {hits}, {{"to", node.attribute_or<int64_t>("dtype", given)}})});
}

constexpr OpSchemas random_table() {
  using attribute::with_default;
  const AttributeSpec seed = attribute::optional("seed", TENON_ATTRIBUTE_FLOAT);
  const AttributeSpec dtype = attribute::optional("dtype", TENON_ATTRIBUTE_INT);
  OpSchemas schemas{
      {.op = onnx_op("Bernoulli"),
       .inputs = {{"input", elements::floats}},
       .attributes = {seed, dtype},
       .infer = infer_bernoulli,
       .kind = OpKind::random,
       .decompose = decompose_bernoulli},
      {.op = onnx_op("Multinomial"),
       .inputs = {{"input", elements::floats}},
       .attributes = {seed, with_default("dtype", int64_t{TENON_INT32}),
                      with_default("sample_size", 1)},
       .infer = infer_multinomial,
       .kind = OpKind::random},
  };
  const auto add_distribution = [&](Name name, Name like, Name location, Name spread) {
    const AttributeSpec zero = with_default(location, 0.0F);
    const AttributeSpec one = with_default(spread, 1.0F);
    schemas.push_back(
        {.op = onnx_op(name),
         .attributes = {seed, zero, one, with_default("dtype", int64_t{TENON_FLOAT32}),
                        attribute::required("shape", TENON_ATTRIBUTE_INTS)},
         .infer = infer_shaped,
         .kind = OpKind::random});
    schemas.push_back({.op = onnx_op(like),
                       .inputs = {{"input"}},
                       .attributes = {seed, zero, one, dtype},
                       .infer = infer_like,
                       .kind = OpKind::random});
  };
  add_distribution("RandomNormal", "RandomNormalLike", "mean", "scale");
  add_distribution("RandomUniform", "RandomUniformLike", "low", "high");
  return schemas;
}

}  // namespace

const Family random_family = kept_schemas<random_table>;

}  // namespace tenon::core::ops
