#include "passes/qdq.hpp"

#include "ops/catalog.hpp"
#include "ops/integer_gemm.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/qdq_parameters.hpp"
#include "passes/qdq_targets.hpp"
#include "passes/quantized_constants.hpp"
#include "passes/quantized_types.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

namespace qlinear = ops::qlinear;

// Each old value maps to a new value of the same type, and may also have a quantised counterpart in
// `quantized_`. Whichever is unused is removed at the end. A rewrite that fails leaves only dead
// nodes behind, and the old node is then kept unchanged.
class QdqPass {
 public:
  explicit QdqPass(const Graph& graph)
      : old_(&graph),
        rewriter_(graph),
        targets_(quantization_targets(graph)),
        quantized_(graph.values.size()),
        is_static_(graph.values.size()) {}

  using Rewrite = Result<> (QdqPass::*)(const Node&);

  // The rewrite for one of ONNX's quantisation operators, or null for any other node.
  static Rewrite rewrite_of(const Node& node) {
    constexpr std::pair<std::string_view, Rewrite> rewrites[] = {
        {"DequantizeLinear", &QdqPass::dequantize},
        {"QLinearConv", &QdqPass::rewrite_qlinear},
        {"QLinearMatMul", &QdqPass::rewrite_qlinear},
        {"QuantizeLinear", &QdqPass::quantize}};
    for (const auto& [name, rewrite] : rewrites)
      if (node.op.name == name && find_schema(node.op)) return rewrite;
    return nullptr;
  }

  Result<Graph> run() && {
    for (const ValueId id : old_->values.ids())
      is_static_[id] = old_->values[id].kind == ValueKind::constant;
    for (const Node& node : old_->nodes) {
      builder().derive_from(node);
      const Rewrite rewrite = rewrite_of(node);
      if (!(rewrite ? (this->*rewrite)(node) : rewrite_other(node))) TRY(rewriter_.keep(node));
      const bool is_static =
          std::ranges::all_of(node.inputs, [&](ValueId id) { return !id || is_static_[id]; });
      for (const ValueId output : node.outputs)
        if (output) is_static_[output] = is_static;
    }
    return std::move(rewriter_).finish().and_then(remove_dead_nodes);
  }

 private:
  static Failure not_rewritten() { return Failure(Error{TENON_UNSUPPORTED}); }

  Result<> quantize(const Node& node) {
    TRY_ASSIGN(const TensorType stored, quantized_type(*old_, node));
    const ValueId x = node.inputs[0];
    const ValueId source = is_real(x) && quantized_[x] ? quantized_[x] : rewriter_.mapped(x);
    TRY_ASSIGN(const ValueId result, cast_like(builder(), source, stored, node.name));
    return replace_integers(node.outputs[0], result);
  }

  Result<> dequantize(const Node& node) {
    TRY_ASSIGN(const TensorType stored, quantized_type(*old_, node));
    TRY_ASSIGN(const ValueId quantized, reinterpreted(node.inputs[0], stored));
    TRY_ASSIGN(const ValueId reals,
               cast_like(builder(), quantized, type(node.outputs[0]), node.name));
    rewriter_.replace(node.outputs[0], reals);
    quantized_[node.outputs[0]] = quantized;
    return {};
  }

  Result<> rewrite_qlinear(const Node& node) {
    const bool is_convolution = node.op.name == "QLinearConv";
    const auto typed = [&](ValueId integers, size_t scale, int64_t axis) -> Result<TensorType> {
      // A quantised type cannot describe separate parameters for each matrix of a batch.
      for (const ValueId parameter : {node.inputs[scale], node.inputs[scale + 1]})
        if (type(parameter).rank() > 1 && element_count(type(parameter).dims) != 1)
          return not_rewritten();
      return quantized_type(*old_, integers, {node.inputs[scale], node.inputs[scale + 1], axis});
    };
    TRY_ASSIGN(const TensorType y, typed(node.outputs[0], qlinear::y_scale, 0));
    TRY_ASSIGN(const TensorType x, typed(node.inputs[qlinear::x], qlinear::x_scale, -2));
    TRY_ASSIGN(const TensorType w,
               typed(node.inputs[qlinear::w], qlinear::w_scale, is_convolution ? 0 : -1));
    if (x.quantization.varies()) return not_rewritten();

    Node ordinary{
        Operator::onnx(is_convolution ? "Conv" : "MatMul"), {}, node.attributes, node.name};
    TRY_ASSIGN(ordinary.inputs.emplace_back(), reinterpreted(node.inputs[qlinear::x], x));
    TRY_ASSIGN(ordinary.inputs.emplace_back(), reinterpreted(node.inputs[qlinear::w], w));
    if (const ValueId bias = node.input(qlinear::bias)) {
      std::vector scales(w.quantization->scales.begin(), w.quantization->scales.end());
      for (float& scale : scales) scale *= x.quantization->scales[0];
      Quantization unit{.scales = scales, .zero_points = std::vector<int32_t>(scales.size())};
      TRY_ASSIGN(ordinary.inputs.emplace_back(),
                 reinterpreted(bias, {TENON_INT32, type(bias).dims, true, std::move(unit)}));
    }
    TRY_ASSIGN(const ValueId result, builder().apply(std::move(ordinary), y));
    return replace_integers(node.outputs[0], result);
  }

  Result<> rewrite_other(const Node& node) {
    const OpKind kind = kind_of(node.op);
    if (!is_foldable(node.op) || kind == OpKind::append) return not_rewritten();
    if (std::ranges::none_of(node.inputs, [&](ValueId id) { return id && quantized_[id]; }))
      return not_rewritten();
    if (kind == OpKind::shape_query) {
      TRY_ASSIGN(
          const ValueId result,
          builder().apply({node.op, {quantized_[node.inputs[0]]}, node.attributes, node.name}));
      rewriter_.replace(node.outputs[0], result);
      return {};
    }
    const auto has_target = [&](ValueId id) { return id && targets_[id].quantization; };
    return std::ranges::any_of(node.outputs, has_target) ? fuse(node) : select_integers(node);
  }

  // Fuses DequantizeLinear -> operator -> QuantizeLinear into the operator on quantised types.
  Result<> fuse(const Node& old) {
    const OpSchema& schema = *find_schema(old.op);
    const auto is_quantized = [&](ValueId id) {
      return id && builder().type(rewriter_.mapped(id)).quantization;
    };
    // If an input was already quantised by an earlier fusion, this node only clamps or rearranges
    // it, and must be fused too.
    const bool passes_along = std::ranges::any_of(old.inputs, is_quantized);
    Node node = rewriter_.with_mapped_inputs(old);
    size_t dequantized = 0;
    for (size_t i = 0; i < old.inputs.size(); ++i) {
      const ValueId input = old.inputs[i];
      if (!is_real(input) || schema.port(i).decides_shape) continue;
      const bool has_real_weights =
          old_->values[input].kind == ValueKind::constant && is_weight_input(old.op, i);
      if (quantized_[input]) {
        node.inputs[i] = quantized_[input];
        ++dequantized;
      } else if (!passes_along && (!is_static_[input] || has_real_weights)) {
        return not_rewritten();
      }
    }
    if (dequantized == 0) return not_rewritten();
    // Requantize before a data movement operator, so that it only copies integers or is an alias.
    for (size_t i = 0; old.outputs.size() == 1 && i < rearranged_inputs(old); ++i) {
      TRY_ASSIGN(node.inputs[i], cast_like(builder(), node.inputs[i], targets_[old.outputs[0]],
                                           formatted("{}/input_{}", old.name, i)));
    }
    TRY_ASSIGN(const auto results, emit(std::move(node), [&](ValueId id) { return targets_[id]; }));
    for (size_t i = 0; i < results.size(); ++i) {
      if (!results[i]) continue;
      if (builder().type(results[i]).quantization) {
        quantized_[old.outputs[i]] = results[i];
        rewriter_.replace(old.outputs[i], results[i]);
        continue;
      }
      TRY_ASSIGN(const ValueId plain, cast_like(builder(), results[i], type(old.outputs[i]),
                                                formatted("{}/output_{}", old.name, i)));
      rewriter_.replace(old.outputs[i], plain);
    }
    return {};
  }

  // Runs an operator that only moves or selects plain integers on their quantised counterparts.
  Result<> select_integers(const Node& old) {
    const bool selects = old.op == Operator::onnx("MaxPool") || old.op == Operator::onnx("Gather");
    const size_t count = selects ? 1 : rearranged_inputs(old);
    if (count == 0 || is_real(old.inputs[0]) || !quantized_[old.inputs[0]]) return not_rewritten();
    const TensorType stored = builder().type(quantized_[old.inputs[0]]);
    Node node = rewriter_.with_mapped_inputs(old);
    for (size_t i = 0; i < count; ++i) {
      node.inputs[i] = quantized_[old.inputs[i]];
      if (!node.inputs[i] || !preserves_order(stored) ||
          !are_stored_alike(builder().type(node.inputs[i]), stored))
        return not_rewritten();
    }
    TRY_ASSIGN(const auto results, emit(std::move(node), [&](ValueId id) {
                 return type(id).element == stored.element ? stored : TensorType();
               }));
    for (size_t i = 0; i < results.size(); ++i)
      if (results[i]) TRY(replace_integers(old.outputs[i], results[i]));
    return {};
  }

  // Adds a node whose `outputs` are still old values. `declare(old output)` gives each one's type.
  template <class Declare>
  Result<std::vector<ValueId>> emit(Node node, const Declare& declare) {
    std::vector<NewOutput> outputs;
    outputs.reserve(node.outputs.size());
    for (const ValueId id : node.outputs)
      outputs.push_back(id ? NewOutput({old_->values[id].name, declare(id)}) : std::nullopt);
    return builder().add_node(std::move(node), std::move(outputs));
  }

  // Returns the bytes of an old integer value as the quantised type `stored`.
  Result<ValueId> reinterpreted(ValueId old, const TensorType& stored) {
    const Value& value = old_->values[old];
    if (value.kind == ValueKind::constant)
      return builder().add_constant(value.name, stored, *value.data);
    const ValueId source = quantized_[old] ? quantized_[old] : rewriter_.mapped(old);
    if (are_stored_alike(builder().type(source), stored)) return source;
    TRY_ASSIGN(
        quantized_[old],
        builder().apply({Operator::tenon("Reinterpret"), {source}, {}, value.name + "/quantised"},
                        stored));
    return quantized_[old];
  }

  // Replaces an old integer value by `result`, through a Reinterpret if `result` is quantised.
  Result<> replace_integers(ValueId old, ValueId result) {
    if (builder().type(result).quantization) {
      quantized_[old] = result;
      TRY_ASSIGN(result, builder().apply({Operator::tenon("Reinterpret"),
                                          {result},
                                          {},
                                          old_->values[old].name + "/integers"}));
    }
    rewriter_.replace(old, result);
    return {};
  }

  const TensorType& type(ValueId old) const { return old_->values[old].type; }
  bool is_real(ValueId old) const { return old && elements::floats.contains(type(old).element); }
  GraphBuilder& builder() { return rewriter_.builder(); }

  const Graph* old_;
  Rewriter rewriter_;
  IndexedVector<ValueId, TensorType> targets_;
  // The quantised value that replaces each old one. It has the same real numbers if the old one
  // was float, and the same bytes if it was an integer.
  IndexedVector<ValueId, ValueId> quantized_;
  IndexedVector<ValueId, bool> is_static_;  // Whether the value depends only on constants.
};

}  // namespace

bool has_qdq_nodes(const Graph& graph) {
  return std::ranges::any_of(graph.nodes,
                             [](const Node& node) { return QdqPass::rewrite_of(node) != nullptr; });
}

Result<Graph> fold_qdq(const Graph& graph) { return QdqPass(graph).run(); }

Result<Graph> fold_all(const Graph& graph, const Evaluator& evaluate, DequantizedWeights weights) {
  TRY_ASSIGN(Graph folded, fold_constants(graph, evaluate, weights));
  constexpr bool keeps_qdq = is_kept("QuantizeLinear") || is_kept("DequantizeLinear") ||
                             is_kept("QLinearConv") || is_kept("QLinearMatMul");
  if (!keeps_qdq || !has_qdq_nodes(folded)) return folded;
  TRY_ASSIGN(const Graph typed, fold_qdq(folded));
  return fold_constants(typed, evaluate, weights);
}

}  // namespace tenon::core
