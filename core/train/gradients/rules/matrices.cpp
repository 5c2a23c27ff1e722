// Gradients of Gemm and MatMul.
#include "passes/permutation.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

// A matrix, or its transpose.
struct Factor {
  Factor transposed() const { return {matrix, !is_transposed}; }

  Term matrix;
  bool is_transposed = false;
};

// The gradient of A (input 0) or B in alpha * A * B, in that operand's stored orientation.
Term factor_grad(Factor a, Factor b, Term dy, size_t input, float alpha = 1) {
  Factor left = input == 0 ? Factor{dy} : a.transposed();
  Factor right = input == 0 ? b.transposed() : Factor{dy};
  if ((input == 0 ? a : b).is_transposed)
    left = std::exchange(right, left.transposed()).transposed();
  return left.matrix.apply("Gemm", {right.matrix},
                           {{"alpha", alpha},
                            {"transA", int64_t{left.is_transposed}},
                            {"transB", int64_t{right.is_transposed}}});
}

Term gemm_grad(Backward& node, size_t input) {
  if (input == 2) return node.dy().summed_to(node.input(2).dims) * node.attribute<float>("beta");
  return factor_grad({node.x(0), node.attribute<int64_t>("transA") != 0},
                     {node.x(1), node.attribute<int64_t>("transB") != 0}, node.dy(), input,
                     node.attribute<float>("alpha"));
}

// B is a single matrix or vector, so A's batch axes are flattened into the rows of one GEMM.
Term flattened_matmul_grad(Backward& node, size_t input) {
  const Dims a = node.input(0).dims;
  const Dims b = node.input(1).dims;
  const int64_t rows = *element_count(DimsView(a).first(a.size() - 1));
  const int64_t columns = b.size() == 2 ? b[1] : 1;
  const Term left = input == 1 ? node.x(0).reshaped({rows, b[0]}) : node.x(0);
  const Term right = input == 0 ? node.x(1).reshaped({b[0], columns}) : node.x(1);
  return factor_grad({left}, {right}, node.dy().reshaped({rows, columns}), input)
      .reshaped(node.input(input).dims);
}

Term transpose_last_two(Term matrices, size_t rank) {
  Permutation perm = identity_permutation(rank);
  std::swap(perm[rank - 2], perm[rank - 1]);
  return matrices.transposed(perm);
}

Term matmul_grad(Backward& node, size_t input) {
  const Dims b = node.input(1).dims;
  if (b.size() <= 2) return flattened_matmul_grad(node, input);
  Dims a = node.input(0).dims;
  Dims y = node.y().dims();
  if (a.size() == 1) {
    a.insert(a.begin(), 1);
    y.insert(y.end() - 1, 1);
  }
  const Term dy = node.dy().reshaped(y);
  if (input == 0)
    return dy.apply("MatMul", {transpose_last_two(node.x(1), b.size())})
        .summed_to(node.input(0).dims);
  return transpose_last_two(node.x(0).reshaped(a), a.size()).apply("MatMul", {dy}).summed_to(b);
}

}  // namespace

GradientRules matrix_rules() { return {{"Gemm", gemm_grad}, {"MatMul", matmul_grad}}; }

}  // namespace tenon::core::train
