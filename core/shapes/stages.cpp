#include "shapes/stages.hpp"

#include <algorithm>
#include <map>

#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

// Whether a value is small enough to compute while planning.
bool is_propagatable(const TensorType& type) {
  const int64_t count = element_count(type.dims).value_or(0);
  if (count == open_dim) return type.rank() == 1 && elements::indices.contains(type.element);
  return count <= InferenceContext::max_propagated_elements && !type.quantization;
}

// Whether a stage input is small enough for its contents to be part of the plan cache's key.
bool fits_in_plan_key(const TensorType& type) { return type.rank() <= 1 && is_propagatable(type); }

// Identifies a stage, and sorts stages in running order. Each round has one planned stage, followed
// by single-node stages that read from it. In x -> Relu -> If -> NonZero -> Neg, round 0 has Relu
// and then the If, round 1 has NonZero, and round 2 has Neg.
struct StageKey {
  size_t round = 0;
  StageKind kind = StageKind::planned;
  NodeId single_node;

  bool operator==(const StageKey&) const = default;
  bool operator<(const StageKey& other) const {
    return std::tuple(round, kind != StageKind::planned, single_node) <
           std::tuple(other.round, other.kind != StageKind::planned, other.single_node);
  }
};

constexpr StageKey by_rank_key{SIZE_MAX, StageKind::by_rank};

// Assigns each node to the earliest stage in which it can run.
class StageAssignment {
 public:
  explicit StageAssignment(const Graph& graph) : graph_(&graph), times_(graph.values.size()) {
    for (const NodeId id : graph.nodes.ids()) {
      const Node& node = graph.nodes[id];
      const StageKey key = keys[keys.push(stage_key_of(id))];
      if (key == by_rank_key) continue;
      const bool ends_round = key.single_node || is_sized_by_kernel(graph, node);
      const bool is_known = !ends_round && is_known_when_planning(node, key);
      is_single_stage = is_single_stage && key == StageKey() && !ends_round;
      for (const ValueId output : node.outputs)
        if (output)
          times_[output] = {key.round + (ends_round ? 1 : 0), key.round + (is_known ? 0 : 1)};
    }
    is_single_stage = is_single_stage && std::ranges::count(keys, by_rank_key) == 0;
  }

  IndexedVector<NodeId, StageKey> keys;
  bool is_single_stage = true;

 private:
  // The first round in which a kernel (`ready`) and shape inference (`known`) can read a value.
  struct Times {
    size_t ready = 0;
    size_t known = 0;
  };

  StageKey stage_key_of(NodeId id) const {
    const Node& node = graph_->nodes[id];
    StageKey key;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const ValueId input = node.inputs[port];
      if (!input || graph_->values[input].data) continue;
      const Value& value = graph_->values[input];
      if (!value.type.is_known() || (value.producer && keys[value.producer] == by_rank_key))
        return by_rank_key;
      const auto [ready, known] = times_[input];
      key.round = std::max(key.round, decides_shape(node.op, port) ? known : ready);
    }
    if (kind_of(node.op) == OpKind::control) return {key.round, StageKind::control, id};
    const auto is_unknown = [&](ValueId output) {
      return output && !graph_->values[output].type.is_known();
    };
    if (std::ranges::any_of(node.outputs, is_unknown)) return {key.round, StageKind::by_shape, id};
    return key;
  }

  // ShapeFlow evaluates all that a stage's shapes depend on, so this check must keep that small.
  bool is_known_when_planning(const Node& node, const StageKey& key) const {
    if (kind_of(node.op) == OpKind::shape_query) return true;
    const auto stays_small = [&](ValueId output) {
      return !output || is_propagatable(graph_->values[output].type);
    };
    return is_foldable(node.op) && std::ranges::all_of(node.outputs, stays_small) &&
           std::ranges::all_of(node.inputs, [&](ValueId input) {
             if (!input || graph_->values[input].data) return true;
             const Value& value = graph_->values[input];
             return value.producer && keys[value.producer] == key ? times_[input].known == key.round
                                                                  : fits_in_plan_key(value.type);
           });
  }

  const Graph* graph_;
  IndexedVector<ValueId, Times> times_;
};

class StageCutter {
 public:
  StageCutter(const Graph& whole, Stage& stage) : whole_(&whole), stage_(&stage) {}

  void add_node(Node node) {
    Graph& graph = stage_->graph;
    for (ValueId& input : node.inputs)
      if (input) input = read(input);
    for (ValueId& output : node.outputs) {
      if (!output) continue;
      Value result = whole_->values[output];
      result.producer = NodeId(graph.nodes.size());
      const ValueId copy = graph.values.push(std::move(result));
      copies_[std::exchange(output, copy)] = copy;
    }
    graph.nodes.push(std::move(node));
  }

  void add_output(ValueId value) {
    stage_->graph.outputs.push_back({copies_.at(value), whole_->values[value].name});
    stage_->outputs.push_back(value);
  }

 private:
  ValueId read(ValueId value) {
    ValueId& copy = copies_[value];
    if (copy) return copy;
    const Value& from = whole_->values[value];
    copy = stage_->graph.values.push({from.name, from.type,
                                      from.data ? ValueKind::constant : ValueKind::placeholder,
                                      from.data});
    if (!from.data) {
      stage_->graph.inputs.push_back({copy});
      stage_->inputs.push_back(value);
    }
    return copy;
  }

  const Graph* whole_;
  Stage* stage_;
  std::map<ValueId, ValueId> copies_;
};

Stage cut_out(const Graph& graph, const Uses& uses, const IndexedVector<NodeId, StageKey>& keys,
              const std::vector<NodeId>& nodes) {
  const StageKey& key = keys[nodes.front()];
  Stage stage{.kind = key.kind, .node = nodes.front()};
  if (key.kind == StageKind::control) {
    stage.inputs = graph.nodes[stage.node].inputs;
    stage.outputs = graph.nodes[stage.node].outputs;
    return stage;
  }
  StageCutter cutter(graph, stage);
  const auto is_elsewhere = [&](NodeId reader) { return keys[reader] != key; };
  for (const NodeId id : nodes) {
    const Node& node = graph.nodes[id];
    cutter.add_node(node);
    // An output with a data-dependent shape cannot be in the arena, so export it even if unused.
    const bool outputs_all = key != by_rank_key && is_sized_by_kernel(graph, node);
    for (const ValueId output : node.outputs)
      if (output && (outputs_all || uses.is_output[output] ||
                     std::ranges::any_of(uses.consumers[output], is_elsewhere)))
        cutter.add_output(output);
  }
  return stage;
}

}  // namespace

bool is_sized_by_kernel(const Graph& graph, const Node& node) {
  if (const OpSchema* schema = find_schema(node.op)) return schema->kind == OpKind::sized_by_kernel;
  if (node.op.definition) return node.op.definition->is_sized_by_kernel;
  return std::ranges::any_of(node.outputs,
                             [&](ValueId id) { return id && !graph.values[id].type.is_fixed(); });
}

std::optional<std::vector<Stage>> cut_into_stages(const Graph& graph) {
  const StageAssignment assignment(graph);
  const auto is_known = [&](const GraphInput& input) {
    return graph.values[input.value].type.is_known();
  };
  if (assignment.is_single_stage && std::ranges::all_of(graph.inputs, is_known))
    return std::nullopt;
  std::map<StageKey, std::vector<NodeId>> members;
  for (const NodeId id : graph.nodes.ids()) members[assignment.keys[id]].push_back(id);
  const Uses uses(graph);
  return transformed(members, [&](const auto& member) {
    return cut_out(graph, uses, assignment.keys, member.second);
  });
}

}  // namespace tenon::core
