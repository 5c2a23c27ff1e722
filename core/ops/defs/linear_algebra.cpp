// Einsum and Det.
#include <map>

#include "ops/defs/families.hpp"
#include "ops/einsum_decomposition.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<Equation> read_equation(const NodeReader& node) {
  std::vector<Dims> shapes;
  shapes.reserve(node.input_count());
  for (size_t i = 0; i < node.input_count(); ++i) shapes.push_back(node.input(i).dims);
  const auto& text = node.attribute<std::string>("equation");
  return with_context(Equation::parse(text, shapes), "equation '{}'", text);
}

using LabelDims = std::map<int64_t, int64_t>;

Result<LabelDims> label_dims(const Labels& labels, const Dims& dims) {
  LabelDims found;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    int64_t& dim = found.try_emplace(labels[axis], open_dim).first->second;
    if (!may_equal(dim, dims[axis]))
      return invalid("the axes of {} that are labelled '{}' differ", to_string(dims),
                     static_cast<char>(labels[axis]));
    dim = merge_dim(dim, dims[axis]);
  }
  return found;
}

// A label's dimension may be 1 in one input and larger in another, and is then broadcast.
Result<TensorTypes> infer_einsum(InferenceContext& node) {
  TRY_ASSIGN(const Equation equation, read_equation(node));
  LabelDims all;
  std::map<int64_t, size_t> deciding_input;
  for (size_t i = 0; i < node.input_count(); ++i) {
    TRY_ASSIGN(const LabelDims own, label_dims(equation.inputs[i], node.input(i).dims));
    for (const auto& [label, given] : own) {
      int64_t& dim = all.try_emplace(label, 1).first->second;
      const auto both = broadcast(Dims{dim}, Dims{given});
      if (!both)
        return invalid("the shapes {} and {} do not fit the equation '{}'",
                       to_string(node.input(deciding_input[label]).dims),
                       to_string(node.input(i).dims), node.attribute<std::string>("equation"));
      if (std::exchange(dim, both->front()) != both->front()) deciding_input[label] = i;
    }
  }
  Dims dims;
  for (const int64_t label : equation.output) dims.push_back(all.at(label));
  return one_output(node.input(0).element, std::move(dims));
}

Decomposed decompose_einsum(DecompositionBuilder& node) {
  TRY_ASSIGN(const Equation equation, read_equation(node));
  return node.finish({contract(node, equation)});
}

Result<TensorTypes> infer_determinant(InferenceContext& node) {
  TensorType output = node.input(0);
  if (!may_equal(output.dims.back(), output.dims[output.rank() - 2]))
    return invalid("the matrices of {} are not square", to_string(output.dims));
  output.dims.resize(output.rank() - 2);
  return TensorTypes{output};
}

constexpr OpSchemas linear_algebra_table() {
  return {
      {.op = onnx_op("Einsum"),
       .inputs = {Port{"Inputs", elements::numbers}.variadic()},
       .attributes = {attribute::required("equation", TENON_ATTRIBUTE_STRING)},
       .infer = infer_einsum,
       .decompose = decompose_einsum},
      {.op = onnx_op("Det"),
       .inputs = {Port{"X", elements::floats}.min_rank(2)},
       .infer = infer_determinant},
  };
}

}  // namespace

const Family linear_algebra_family = kept_schemas<linear_algebra_table>;

}  // namespace tenon::core::ops
