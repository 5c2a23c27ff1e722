#include "train/gradients/rewrites.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ops/inference_context.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/polynomial.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core::train {
namespace {

// Rewrites producer-consumer pairs. Each rewrite is tried at the consumer and emits a replacement
// for both nodes. The old producer is then removed as dead.
class PairRewriter {
 public:
  PairRewriter(const Graph& graph, const ValueSet& requires_grad)
      : old_(&graph), requires_grad_(&requires_grad), uses_(graph), rewriter_(graph) {}

  Result<Graph> run() && {
    for (const Node& node : old_->nodes) {
      rewriter_.builder().derive_from(node);
      TRY(is_trained(node) ? rewrite(node) : rewriter_.keep(node));
    }
    return std::move(rewriter_).finish().and_then(remove_dead_nodes);
  }

 private:
  bool is_trained(const Node& node) const {
    const ValueId y = node.outputs.empty() ? ValueId() : node.outputs[0];
    return y && (*requires_grad_)[y] && old_->values[y].type.is_fixed() &&
           !old_->values[y].type.quantization;
  }

  Result<> rewrite(const Node& node) {
    if (node.op == Operator::tenon("MaxPoolChannelsLast")) return move_pool_before_clip(node);
    if (node.op == Operator::tenon("ConvChannelsLast")) return rewriter_.keep(fuse_pad(node));
    return rewriter_.keep(node.op == Operator::onnx("Mul") ? fuse_swish(node) : node);
  }

  const Node* single_use_producer(ValueId id, std::string_view op) const {
    const Value& value = old_->values[id];
    const bool matches = value.producer && old_->nodes[value.producer].op == Operator::onnx(op) &&
                         uses_.consumers[id].size() == 1 && !uses_.is_output[id] &&
                         !value.type.quantization;
    return matches ? &old_->nodes[value.producer] : nullptr;
  }

  // MaxPool commutes with Relu and Clip. Pooling first makes the saved activation smaller.
  Result<> move_pool_before_clip(const Node& pool) {
    const Node* relu = single_use_producer(pool.inputs[0], "Relu");
    const Node* clip = relu ? relu : single_use_producer(pool.inputs[0], "Clip");
    if (!clip) return rewriter_.keep(pool);
    Node first = rewriter_.with_mapped_inputs(pool);
    Node second = rewriter_.with_mapped_inputs(*clip);
    first.inputs[0] = second.inputs[0];
    TRY_ASSIGN(second.inputs[0], rewriter_.builder().apply(std::move(first)));
    second.outputs = pool.outputs;
    TRY_ASSIGN(const auto outputs, rewriter_.emit(std::move(second)));
    rewriter_.replace(pool.outputs[0], outputs[0]);
    return {};
  }

  // Fuses a zero Pad into the convolution, whose weight gradient would otherwise keep a padded copy
  // of the input alive.
  Node fuse_pad(Node conv) const {
    const Node* pad = single_use_producer(conv.inputs[0], "Pad");
    if (!pad || NodeReader(*old_, *pad).attribute<std::string>("mode") != "constant" ||
        (pad->input(2) && scalar_of(*old_, pad->input(2)) != 0.0F))
      return conv;
    const auto* outer = pad->canonical<Dims>("pads");
    Dims pads = *conv.canonical<Dims>("pads");
    const size_t space = pads.size() / 2;
    if (!outer || std::ranges::min(*outer) < 0) return conv;
    for (const size_t side : {0, 1}) {
      const DimsView added = DimsView(*outer).subspan(side * (space + 2), space + 2);
      if (added.front() != 0 || added.back() != 0) return conv;
      for (size_t axis = 0; axis < space; ++axis) pads[side * space + axis] += added[axis + 1];
    }
    set_attribute(conv.attributes, "pads", std::move(pads));
    set_attribute(conv.attributes, "auto_pad", "NOTSET");
    conv.inputs[0] = pad->inputs[0];
    return conv;
  }

  // Fuses x * Sigmoid(x) into Swish and x * HardSigmoid(x) into HardSwish, so that the backward
  // pass saves only x and not the gate.
  Node fuse_swish(Node mul) const {
    for (const size_t side : {0, 1}) {
      const ValueId x = mul.inputs[side];
      const Node* soft = single_use_producer(mul.inputs[1 - side], "Sigmoid");
      const Node* gate = soft ? soft : single_use_producer(mul.inputs[1 - side], "HardSigmoid");
      if (!gate || gate->inputs[0] != x || !(soft || is_hard_swish_gate({*old_, *gate}))) continue;
      mul.op = Operator::onnx(soft ? "Swish" : "HardSwish");
      mul.inputs = {x};
      break;
    }
    return mul;
  }

  static bool is_hard_swish_gate(const NodeReader& gate) {
    return std::abs(gate.attribute<float>("alpha") * 6 - 1) < 1e-6F &&
           gate.attribute<float>("beta") == 0.5F;
  }

  const Graph* old_;
  const ValueSet* requires_grad_;
  Uses uses_;
  Rewriter rewriter_;
};

}  // namespace

Result<Graph> freeze_statistics(const Graph& graph) {
  Rewriter rewriter(graph);
  for (Node node : graph.nodes) {
    if (node.op == Operator::onnx("BatchNormalization")) {
      set_attribute(node.attributes, "training_mode", 0);
      for (size_t i = 1; i < node.outputs.size(); ++i)
        if (node.outputs[i]) rewriter.replace(node.outputs[i], rewriter.mapped(node.inputs[2 + i]));
      node.outputs.resize(1);
    }
    TRY(rewriter.keep(node));
  }
  return std::move(rewriter).finish();
}

Result<Graph> reduce_saved_activations(const Graph& graph, const ValueSet& requires_grad) {
  return PairRewriter(graph, requires_grad).run();
}

Graph with_unique_names(Graph graph) {
  std::set<std::string> taken;
  for (const NodeId id : graph.nodes.ids())
    for (std::string& name = graph.nodes[id].name; !taken.insert(name).second;)
      name += formatted("#{}", id.value());
  return graph;
}

}  // namespace tenon::core::train
