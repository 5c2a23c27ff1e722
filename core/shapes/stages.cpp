#include "shapes/stages.hpp"

#include <algorithm>
#include <map>

#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

// Whether a value is small enough to be worked out while planning.
bool is_small(const TensorType& type) {
  const int64_t count = element_count(type.dims).value_or(0);
  if (count == open_dim) return type.rank() == 1 && elements::indices.contains(type.element);
  return count <= Inference::max_propagated_elements && !type.quantization;
}

// Whether plans may be told apart by this input's contents.
bool is_short(const TensorType& type) { return type.rank() <= 1 && is_small(type); }

// Stages sort by this. A round is a planned stage, and then the lone nodes that read from it. In
// x -> Relu -> If -> NonZero -> Neg, round 0 has Relu and then the If alone, round 1 NonZero, and
// round 2 Neg.
struct StageKey {
  size_t round = 0;
  StageKind kind = StageKind::planned;
  NodeId lone;

  bool operator==(const StageKey&) const = default;
  bool operator<(const StageKey& other) const {
    return std::tuple(round, kind != StageKind::planned, lone) <
           std::tuple(other.round, other.kind != StageKind::planned, other.lone);
  }
};

constexpr StageKey last_turn{SIZE_MAX, StageKind::by_rank};

// Gives each node the earliest turn that it can have.
class StageAssignment {
 public:
  explicit StageAssignment(const Graph& graph) : graph_(&graph), times_(graph.values.size()) {
    for (const NodeId id : graph.nodes.ids()) {
      const Node& node = graph.nodes[id];
      const StageKey turn = turns[turns.push(turn_of(id))];
      if (turn == last_turn) continue;
      const bool ends_round = turn.lone || is_sized_by_kernel(graph, node);
      const bool is_known = !ends_round && is_known_when_planning(node, turn);
      is_one_piece = is_one_piece && turn == StageKey() && !ends_round;
      for (const ValueId output : node.outputs)
        if (output)
          times_[output] = {turn.round + (ends_round ? 1 : 0), turn.round + (is_known ? 0 : 1)};
    }
    is_one_piece = is_one_piece && std::ranges::count(turns, last_turn) == 0;
  }

  IndexedVector<NodeId, StageKey> turns;
  bool is_one_piece = true;

 private:
  // The first rounds in which a kernel, and a shape rule, can read a value.
  struct Times {
    size_t ready = 0;
    size_t known = 0;
  };

  StageKey turn_of(NodeId id) const {
    const Node& node = graph_->nodes[id];
    StageKey turn;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const ValueId input = node.inputs[port];
      if (!input || graph_->values[input].data) continue;
      const Value& value = graph_->values[input];
      if (!value.type.is_known() || (value.producer && turns[value.producer] == last_turn))
        return last_turn;
      const auto [ready, known] = times_[input];
      turn.round = std::max(turn.round, decides_shape(node.op, port) ? known : ready);
    }
    if (kind_of(node.op) == OpKind::control) return {turn.round, StageKind::control, id};
    const auto is_unknown = [&](ValueId output) {
      return output && !graph_->values[output].type.is_known();
    };
    if (std::ranges::any_of(node.outputs, is_unknown)) return {turn.round, StageKind::by_shape, id};
    return turn;
  }

  // ShapeFlow resolves whatever a stage's shapes need, so this alone keeps that work small.
  bool is_known_when_planning(const Node& node, const StageKey& turn) const {
    if (kind_of(node.op) == OpKind::shape_query) return true;
    const auto stays_small = [&](ValueId output) {
      return !output || is_small(graph_->values[output].type);
    };
    return is_foldable(node.op) && std::ranges::all_of(node.outputs, stays_small) &&
           std::ranges::all_of(node.inputs, [&](ValueId input) {
             if (!input || graph_->values[input].data) return true;
             const Value& value = graph_->values[input];
             return value.producer && turns[value.producer] == turn
                        ? times_[input].known == turn.round
                        : is_short(value.type);
           });
  }

  const Graph* graph_;
  IndexedVector<ValueId, Times> times_;
};

// Copies nodes into a stage's own graph.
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

Stage cut_out(const Graph& graph, const Uses& uses, const IndexedVector<NodeId, StageKey>& turns,
              const std::vector<NodeId>& nodes) {
  const StageKey& turn = turns[nodes.front()];
  Stage stage{.kind = turn.kind, .node = nodes.front()};
  if (turn.kind == StageKind::control) {
    stage.inputs = graph.nodes[stage.node].inputs;
    stage.outputs = graph.nodes[stage.node].outputs;
    return stage;
  }
  StageCutter cutter(graph, stage);
  const auto is_elsewhere = [&](NodeId reader) { return turns[reader] != turn; };
  for (const NodeId id : nodes) {
    const Node& node = graph.nodes[id];
    cutter.add_node(node);
    // The arena has no room for what a kernel sizes, even if nothing reads it.
    const bool gives_all = turn != last_turn && is_sized_by_kernel(graph, node);
    for (const ValueId output : node.outputs)
      if (output && (gives_all || uses.is_output[output] ||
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
  const StageAssignment timetable(graph);
  const auto is_known = [&](const GraphInput& input) {
    return graph.values[input.value].type.is_known();
  };
  if (timetable.is_one_piece && std::ranges::all_of(graph.inputs, is_known)) return std::nullopt;
  std::map<StageKey, std::vector<NodeId>> members;
  for (const NodeId id : graph.nodes.ids()) members[timetable.turns[id]].push_back(id);
  const Uses uses(graph);
  std::vector<Stage> stages;
  stages.reserve(members.size());
  for (const auto& [turn, nodes] : members)
    stages.push_back(cut_out(graph, uses, timetable.turns, nodes));
  return stages;
}

}  // namespace tenon::core
