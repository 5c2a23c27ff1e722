// Matrix products.
#include <algorithm>

#include "ops/families.hpp"
#include "ops/rules.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_gemm(Inference& node) {
  Dims a = node.input(0).dims;
  Dims b = node.input(1).dims;
  if (a.size() != 2 || b.size() != 2)
    return invalid("{} and {} must both be matrices", to_string(a), to_string(b));
  if (node.attribute<int64_t>("transA") != 0) std::swap(a[0], a[1]);
  if (node.attribute<int64_t>("transB") != 0) std::swap(b[0], b[1]);
  if (!may_equal(a[1], b[0]))
    return invalid("cannot multiply {} by {} (after transA and transB)", to_string(a),
                   to_string(b));
  const Dims dims{a[0], b[1]};
  TRY(check_broadcasts_to(node, 2, "C", dims));
  return one_output(node.input(0).element, dims);
}

DimsView batch_of(DimsView dims) { return dims.first(std::max<size_t>(dims.size(), 2) - 2); }

// A vector counts as a row on the left and as a column on the right, and that axis is dropped.
Result<TensorTypes> infer_matmul(Inference& node) {
  const Dims a = node.input(0).dims;
  const Dims b = node.input(1).dims;
  auto dims = broadcast(batch_of(a), batch_of(b));
  if (a.empty() || b.empty() || !dims || !may_equal(a.back(), b[batch_of(b).size()]))
    return invalid("cannot multiply {} by {}", to_string(a), to_string(b));
  if (a.size() > 1) dims->push_back(a[a.size() - 2]);
  if (b.size() > 1) dims->push_back(b.back());
  return one_output(node.input(0).element, std::move(*dims));
}

}  // namespace

OpSchemas matrices() {
  using attribute::with_default;
  return {
      {.op = Operator::onnx("Gemm"),
       .inputs = {{"A", elements::numbers}, Port{"B"}.like(0), Port{"C"}.like(0).optional()},
       .attributes = {with_default("alpha", 1.0F), with_default("beta", 1.0F),
                      with_default("transA", 0), with_default("transB", 0)},
       .infer = infer_gemm},
      {.op = Operator::onnx("MatMul"),
       .inputs = {{"A", elements::numbers}, Port{"B"}.like(0)},
       .infer = infer_matmul},
  };
}

}  // namespace tenon::core::ops
