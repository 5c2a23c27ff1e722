#include "passes/widen_floats.hpp"

#include <algorithm>

#include "ops/catalog.hpp"
#include "passes/matching.hpp"
#include "passes/qdq_targets.hpp"
#include "passes/quantized_types.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

bool is_16_bit_float(const Graph& graph, ValueId value) {
  return value &&
         ElementSet{TENON_FLOAT16, TENON_BFLOAT16}.contains(graph.values[value].type.element);
}

bool is_cast_node(const Node& node) {
  return node.op == Operator::onnx("Cast") || node.op == Operator::onnx("CastLike");
}

// A key-value cache keeps its type, since it is updated in place.
bool updates_cache(const Node& node) { return is_onnx(node, "TensorScatter"); }

// Whether the node means something else on float32, or has results whose type cannot change.
bool needs_own_types(const Graph& graph, const Node& node) {
  const OpKind kind = kind_of(node.op);
  return !find_schema(node.op) || kind == OpKind::random || kind == OpKind::sized_by_kernel ||
         kind == OpKind::control || kind == OpKind::append || updates_cache(node) ||
         node.op == Operator::tenon("Reinterpret") || node.op.name == "BitCast" ||
         std::ranges::any_of(node.outputs,
                             [&](ValueId id) { return id && !graph.values[id].type.is_known(); });
}

// Whether the node is as exact on 16 bits. Widening an embedding table would double its size.
bool only_moves_data(const Node& node) {
  return rearranged_inputs(node) > 0 || node.op == Operator::onnx("Gather") ||
         kind_of(node.op) == OpKind::shape_query;
}

// The sums of an integer product pass the range of float16 until they are scaled, and the operators
// that give them leave a model no way to scale them before the Cast.
bool casts_integer_product(const Graph& graph, const Node& node) {
  if (!is_cast_node(node) || !is_16_bit_float(graph, node.outputs[0])) return false;
  const NodeId producer = graph.values[node.inputs[0]].producer;
  return producer && (graph.nodes[producer].op == Operator::onnx("MatMulInteger") ||
                      graph.nodes[producer].op == Operator::onnx("ConvInteger"));
}

class FloatWidener {
 public:
  explicit FloatWidener(const Graph& graph)
      : old_(&graph), rewriter_(graph), converted_(graph.values.size()) {}

  Result<> add(const Node& old, bool stays) {
    if (!stays && casts_integer_product(*old_, old)) {
      builder().derive_from(old);
      TRY_ASSIGN(const ValueId sums,
                 cast_like(builder(), rewriter_.mapped(old.inputs[0]), {TENON_FLOAT32}, old.name));
      rewriter_.replace(old.outputs[0], sums);
      return {};
    }
    if (!stays && is_widening_cast(*old_, old) && is_widened(old.inputs[0])) {
      rewriter_.replace(old.outputs[0], rewriter_.mapped(old.inputs[0]));
      return {};
    }
    Node node = old;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      TRY_ASSIGN(node.inputs[i], !stays && reads_float32(old, i) ? widened(old.inputs[i], old)
                                                                 : rounded(old.inputs[i]));
    }
    TRY_ASSIGN(const auto outputs, rewriter_.emit(std::move(node)));
    for (size_t i = 0; i < outputs.size(); ++i)
      if (outputs[i]) rewriter_.replace(old.outputs[i], outputs[i]);
    return {};
  }

  Result<Graph> finish() && {
    for (const GraphOutput& output : old_->outputs) {
      TRY_ASSIGN(const ValueId result, rounded(output.value));
      rewriter_.replace(output.value, result);
    }
    return std::move(rewriter_).finish();
  }

 private:
  GraphBuilder& builder() { return rewriter_.builder(); }

  bool reads_float32(const Node& old, size_t input) {
    if (!is_16_bit_float(*old_, old.inputs[input]) || needs_own_types(*old_, old)) return false;
    // The second input of CastLike only names a type.
    if (is_cast_node(old)) return input == 0 && is_widened(old.inputs[0]);
    return !only_moves_data(old) ||
           std::ranges::any_of(old.inputs, [this](ValueId id) { return is_widened(id); });
  }

  // Whether the old value has 16 bits, and its new producer gives float32.
  bool is_widened(ValueId old) {
    return is_16_bit_float(*old_, old) &&
           !is_16_bit_float(builder().graph(), rewriter_.mapped(old));
  }

  Result<ValueId> widened(ValueId old, const Node& reader) {
    return is_widened(old) ? rewriter_.mapped(old) : converted(old, TENON_FLOAT32, reader);
  }

  Result<ValueId> rounded(ValueId old) {
    if (!is_widened(old)) return rewriter_.mapped(old);
    const Value& value = old_->values[old];
    return converted(old, value.type.element, old_->nodes[value.producer]);
  }

  Result<ValueId> converted(ValueId old, tenon_element element, const Node& origin) {
    if (!converted_[old]) {
      builder().derive_from(origin);
      TRY_ASSIGN(converted_[old], cast_like(builder(), rewriter_.mapped(old), {element},
                                            formatted("{}/{}", old_->values[old].name,
                                                      tenon_element_name(element))));
    }
    return converted_[old];
  }

  const Graph* old_;
  Rewriter rewriter_;
  IndexedVector<ValueId, ValueId> converted_;  ///< Each value in the type that it was not made in.
};

}  // namespace

bool computes_in_16_bits(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return std::ranges::any_of(node.inputs, std::bind_front(is_16_bit_float, std::cref(graph))) &&
           !is_cast_node(node) && !updates_cache(node);
  });
}

Result<Graph> widen_floats(const Graph& graph, const std::function<bool(const Node&)>& stays) {
  FloatWidener widener(graph);
  for (const Node& node : graph.nodes) TRY(widener.add(node, stays && stays(node)));
  return std::move(widener).finish();
}

bool is_widening_cast(const Graph& graph, const Node& node) {
  return node.op == Operator::onnx("Cast") && is_16_bit_float(graph, node.inputs[0]) &&
         graph.values[node.outputs[0]].type.element == TENON_FLOAT32;
}

}  // namespace tenon::core
