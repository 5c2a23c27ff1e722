#include "session/evaluator.hpp"

#include "execute/engine.hpp"
#include "ir/printer.hpp"
#include "ops/infer.hpp"

namespace tenon::core {
namespace {

// For each output that is not left out, a text that names how it is computed.
std::vector<std::string> recipes_of(const Graph& graph, const Node& node) {
  std::string recipe = formatted("{}/{}", to_string(node.op), node.op.version);
  for (const Attribute& attribute : node.attributes) recipe += " " + to_string(attribute);
  for (const ValueId input : node.inputs)
    recipe += input ? formatted(" {}#{:x}", key_of(graph.values[input].type),
                                graph.values[input].data->fingerprint)
                    : " _";
  std::vector<std::string> recipes;
  for (size_t i = 0; i < node.outputs.size(); ++i)
    if (node.outputs[i])
      recipes.push_back(
          formatted("{} {}: {}", recipe, i, key_of(graph.values[node.outputs[i]].type)));
  return recipes;
}

Result<Graph> graph_of_one(const Graph& graph, Node node) {
  GraphBuilder builder(infer_node);
  for (ValueId& input : node.inputs) {
    if (!input) continue;
    const Value& value = graph.values[input];
    TRY_ASSIGN(input, builder.add_constant(value.name, value.type, *value.data));
  }
  std::vector<NewOutput> declared;
  declared.reserve(node.outputs.size());
  for (const ValueId output : node.outputs)
    declared.push_back(output ? NewOutput(graph.values[output]) : std::nullopt);
  TRY_ASSIGN(const auto outputs, builder.add_node(std::move(node), std::move(declared)));
  for (const ValueId output : outputs)
    if (output) TRY(builder.add_output(output, ""));
  return std::move(builder).finish();
}

class NodeEvaluator {
 public:
  NodeEvaluator(std::function<Backends()> find_backends, SharedBytesCache& cache)
      : find_backends_(std::move(find_backends)), cache_(&cache) {}

  Result<std::vector<Constant>> operator()(const Graph& graph, NodeId id) {
    const Node& node = graph.nodes[id];
    const std::vector<std::string> recipes = recipes_of(graph, node);
    std::vector<AlignedBytes> fresh;
    std::vector<Constant> results;
    for (size_t i = 0; i < recipes.size(); ++i) {
      SharedBytes bytes = cache_->find(recipes[i]);
      if (!bytes && fresh.empty()) {
        TRY_ASSIGN(fresh, run(graph, node));
      }
      if (!bytes) bytes = cache_->insert(recipes[i], std::move(fresh[i]));
      results.push_back(Constant::computed(std::move(bytes), recipes[i]));
    }
    return results;
  }

 private:
  Result<std::vector<AlignedBytes>> run(const Graph& graph, const Node& node) {
    if (!backends_) backends_ = find_backends_();
    if (backends_->size() == 0)
      return fail(TENON_UNSUPPORTED, "no backend can evaluate {}", describe(node));
    TRY_ASSIGN(Graph alone, graph_of_one(graph, node));
    TRY_ASSIGN(const auto engine,
               Engine::create(std::move(alone), {*backends_, cache_, nullptr, "bump"}));
    TRY_ASSIGN(Plan * plan, engine->plan_for({}));
    std::vector<AlignedBytes> outputs(plan->graph().outputs.size());
    std::vector<std::byte*> addresses;
    for (AlignedBytes& output : outputs) {
      TRY_ASSIGN(output, AlignedBytes::allocate(plan->output(addresses.size()).size()));
      addresses.push_back(output.data());
    }
    TRY(engine->run(*plan, {}, addresses));
    return outputs;
  }

  std::function<Backends()> find_backends_;
  std::optional<Backends> backends_;
  SharedBytesCache* cache_;
};

}  // namespace

Evaluator make_evaluator(std::function<Backends()> find_backends, SharedBytesCache& cache) {
  return [evaluator = std::make_shared<NodeEvaluator>(std::move(find_backends), cache)](
             const Graph& graph, NodeId node) { return (*evaluator)(graph, node); };
}

}  // namespace tenon::core
