// Gemm, MatMul, Einsum, normalisations and reductions.
#include "gradients/cases.hpp"

namespace tenon::test {
namespace {

Case batch_normalization(const Dims& dims) {
  return {concat("BatchNormalization ", dims), [=](Probe& p) {
            const Dims channels{dims[1]};
            return p.op("BatchNormalization", {p.x(dims), p.w(channels), p.w(channels),
                                               p.fixed(channels), p.fixed(channels, {0.3F, 2})});
          }};
}

Case cumulative_sum(int64_t exclusive, int64_t reverse) {
  return {concat("CumSum ", exclusive, reverse), [=](Probe& p) {
            return p.op("CumSum", {p.x({3, 4}), p.indices({}, {reverse - 1})},
                        {{"exclusive", exclusive}, {"reverse", reverse}});
          }};
}

Cases matmul_cases() {
  Cases cases{
      of_layer("Gemm", {{2, 3}, {3, 4}, {4}}),
      of_layer("Gemm", {{2, 3}, {4, 3}, {2, 1}}, {{"transB", 1}, {"alpha", 0.5F}, {"beta", 2.0F}}),
      of_layer("Gemm", {{3, 2}, {3, 4}, {2, 4}}, {{"transA", 1}}),
      of_layer("Gemm", {{3, 2}, {4, 3}}, {{"transA", 1}, {"transB", 1}, {"alpha", -1.5F}}),
      of_variables("Gemm", {{2, 3}, {4, 3}, {}}, {{"transB", 1}}),
      of_variables("Einsum", {{2, 3, 4}, {2, 5, 4}}, {{"equation", "bid,bjd->bij"}}),
      of_variables("Einsum", {{2, 3, 3}}, {{"equation", "...ii->...i"}}),
      of_variables("Einsum", {{2, 3}, {3, 4}, {4}}, {{"equation", "ij,jk,k"}}),
      {"a matrix times itself",
       [](Probe& p) {
         const ValueId x = p.x({3, 3});
         return p.op("MatMul", {x, x});
       }},
      {"weights on the left",
       [](Probe& p) { return p.op("MatMul", {p.w({4, 3}), p.x({2, 3, 2})}); }},
  };
  for (const std::vector<Dims>& shapes : {std::vector<Dims>{{2, 3}, {3, 4}},
                                          {{2, 2, 3}, {3, 4}},
                                          {{2, 3}, {2, 3, 4}},
                                          {{2, 2, 3}, {2, 3, 4}},
                                          {{2, 1, 2, 3}, {3, 3, 2}},
                                          {Dims{3}, Dims{3}},
                                          {{3}, {3, 4}},
                                          {{3}, {2, 3, 4}},
                                          {{2, 2, 3}, {3}}}) {
    cases.push_back(of_layer("MatMul", shapes));
    cases.push_back(of_variables("MatMul", shapes));
  }
  return cases;
}

Cases reduction_cases() {
  Cases cases{
      cumulative_sum(0, 0),
      cumulative_sum(1, 1),
      of_variables("ReduceSum", {{2, 3}}, {{"noop_with_empty_axes", 1}}),
      of_variables("ReduceLogSum", {{2, 3}}, {}, {0.5F, 2}),
      {"ReduceProd with zeros",
       [](Probe& p) {
         const ValueId factors = p.op("Where", {p.mask({3, 3}), p.x({3, 3}), p.number(0)});
         return p.op("ReduceProd", {factors, p.list({0})});
       }},
  };
  for (const char* op : {"ReduceL1", "ReduceL2", "ReduceLogSumExp", "ReduceMax", "ReduceMean",
                         "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"}) {
    cases.push_back(of_lists(op, {2, 3, 4}, {{1}}));
    cases.push_back(of_lists(op, {2, 3, 2}, {{-1, 0}}, {{"keepdims", 0}}));
    cases.push_back(of_lists(op, {2, 2}, {}, {{"keepdims", 0}}));
  }
  return cases;
}

}  // namespace

Cases layer_cases() {
  Cases cases{
      batch_normalization({2, 3, 2, 2}),
      batch_normalization({2, 3}),
      of_layer("GroupNormalization", {{2, 4, 3}, {4}, {4}}, {{"num_groups", 2}}),
      of_layer("InstanceNormalization", {{2, 2, 2, 3}, {2}, {2}}),
      of_layer("LayerNormalization", {{2, 2, 5}, {5}, {5}}),
      of_layer("LayerNormalization", {{2, 2, 3}, {2, 3}}, {{"axis", 1}, {"epsilon", 0.1F}}),
      of_layer("LayerNormalization", {{2, 3}, {2, 3}, {2, 3}}, {{"axis", 0}}),
      of_layer("LayerNormalization", {{2, 2, 3}, {3}, {2, 1}}, {{"axis", -2}}),
      of_layer("RMSNormalization", {{3, 5}, {5}}),
      of_variables("LRN", {{2, 5, 2, 1}}, {{"size", 3}, {"alpha", 2.0F}}),
      of_variables("LRN", {{1, 5, 2, 2}}, {{"size", 4}, {"alpha", 2.0F}, {"beta", 0.5F}}),
      of_variables("LRN", {{1, 2, 2, 2}}, {{"size", 5}, {"alpha", 2.0F}, {"bias", 2.0F}}),
      of_variables("LpNormalization", {{3, 4}}),
      of_variables("LpNormalization", {{3, 4}}, {{"p", 1}, {"axis", 0}}),
      of_variables("MeanVarianceNormalization", {{2, 2, 2, 2}}),
      {"LayerNormalization that trains only its bias",
       [](Probe& p) {
         const ValueId normal =
             p.op("LayerNormalization", {p.fixed({2, 5}), p.fixed({5}), p.w({5})});
         return p.op("Mul", {normal, p.x({2, 5})});
       }},
      {"LayerNormalization that is frozen",
       [](Probe& p) {
         return p.op("LayerNormalization", {p.x({2, 5}), p.fixed({5}), p.fixed({5})});
       }},
      {"LayerNormalization whose statistics are read",
       [](Probe& p) {
         return p.op("Sum", p.op_with_outputs(3, "LayerNormalization", {p.x({2, 5}), p.w({5})}));
       }},
      {"SoftmaxCrossEntropyLoss",
       [](Probe& p) {
         return p.op("SoftmaxCrossEntropyLoss", {p.x({3, 4}), p.indices({3}, {1, 3, 0})});
       }},
  };
  for (const char* op : {"LogSoftmax", "Softmax"})
    for (const int64_t axis : {0, 1, -1})
      cases.push_back(of_variables(op, {{2, 3, 4}}, {{"axis", axis}}, {-2, 2}));
  for (const auto family : {matmul_cases, reduction_cases})
    for (const Case& item : family()) cases.push_back(item);
  return cases;
}

}  // namespace tenon::test
