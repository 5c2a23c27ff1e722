#include "session/reports.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "ir/printer.hpp"

namespace tenon::core {
namespace {

using Json = nlohmann::json;

// Names come from files, and need not be UTF-8.
std::string to_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json node_json(const Node& node, std::string_view backend) {
  return {{"name", node.name},  {"op", node.op.name},       {"domain", node.op.domain},
          {"backend", backend}, {"group", Json()},          {"type", ""},
          {"fell_back", false}, {"declined", Json::array()}};
}

// With the shapes of the last plan, if there is one.
const Graph& shaped_graph(const Engine& engine) {
  return engine.last_plan() ? engine.last_plan()->graph() : *engine.program().graph;
}

// `groups` counts the kernels so far.
void add_nodes(const Engine& engine, size_t& groups, Json& nodes) {
  const Graph& graph = shaped_graph(engine);
  const Backends& backends = engine.backends();
  std::map<NodeId, size_t> group_of;
  for (const Step& step : engine.program().steps) {
    if (const auto* kernel = std::get_if<KernelStep>(&step)) {
      for (const NodeId node : kernel->group.nodes) group_of[node] = groups;
      ++groups;
    }
  }
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    const NodePlacement& placed = engine.program().placement.nodes[id];
    Json& json = nodes.emplace_back(
        node_json(node, placed.backend ? backends[placed.backend]->name() : "core"));
    if (placed.backend) json["group"] = group_of[id];
    if (!node.outputs.empty() && node.outputs[0])
      json["type"] = to_string(graph.values[node.outputs[0]].type);
    json["fell_back"] = placed.fell_back();
    for (const Decline& decline : placed.declines)
      json["declined"].push_back(
          {{"backend", backends[decline.backend]->name()}, {"reason", decline.reason}});
  }
}

void add_transfers(const Engine& engine, Json& transfers) {
  const Program& program = engine.program();
  for (const Step& step : program.steps) {
    const auto* transfer = std::get_if<Transfer>(&step);
    if (!transfer) continue;
    const Slot& from = program.slots[transfer->from];
    const Value& value = shaped_graph(engine).values[from.value];
    transfers.push_back({{"value", value.name},
                         {"from", to_string(from.where, engine.backends())},
                         {"to", to_string(program.slots[transfer->to].where, engine.backends())},
                         {"bytes", value.type.is_fixed() ? byte_size(value.type) : 0}});
  }
}

struct KernelMemory {
  void add(const KernelObject& object) {
    held += object.held_bytes;
    uint64_t scratch = 0;
    for (const tenon_scratch_args& tensor : object.scratch) scratch += tensor.size;
    largest_scratch = std::max(largest_scratch, scratch);
    for (const auto& [bytes, was_found] : object.packed) {
      if (!seen.insert(bytes.get()).second) continue;
      packed += bytes->size();
      if (was_found) shared += bytes->size();
    }
  }

  std::set<const AlignedBytes*> seen;
  uint64_t packed = 0;
  uint64_t shared = 0;
  uint64_t held = 0;
  uint64_t largest_scratch = 0;
};

Json memory_of(const Environment& environment, const std::vector<const Engine*>& engines) {
  KernelMemory kernels;
  std::map<ArenaId, ArenaSize> arenas;  // Stages take turns in them.
  for (const Engine* engine : engines) {
    for (const Step& step : engine->program().steps)
      if (const auto* kernel = std::get_if<KernelStep>(&step)) kernels.add(kernel->kernel);
    if (!engine->last_plan()) continue;
    for (const Task& task : engine->last_plan()->tasks())
      if (const auto* launch = std::get_if<Launch>(&task); launch && launch->executable)
        kernels.add(*launch->executable);
    for (const auto& [id, arena] : engine->last_plan()->memory().arenas)
      arenas[id] = {std::max(arenas[id].size, arena.size),
                    std::max(arenas[id].lower_bound, arena.lower_bound)};
  }
  ArenaSize total;
  std::map<std::string, ArenaSize> by_space;
  for (const auto& [id, arena] : arenas) {
    const Location where =
        id.space == TENON_SPACE_HOST ? Location() : Location{id.backend, id.space};
    for (ArenaSize* sum : {&total, &by_space[to_string(where, environment.backends)]}) {
      sum->size += arena.size;
      sum->lower_bound += arena.lower_bound;
    }
  }
  Json spaces = Json::array();
  for (const auto& [name, sum] : by_space)
    spaces.push_back(
        {{"name", name}, {"arena_bytes", sum.size}, {"lower_bound_bytes", sum.lower_bound}});
  return {{"arena_bytes", total.size},
          {"lower_bound_bytes", total.lower_bound},
          {"scratch_bytes", kernels.largest_scratch},
          {"packed_bytes", kernels.packed},
          {"packed_shared_bytes", kernels.shared},
          {"held_bytes", kernels.held},
          {"planner", environment.planner},
          {"spaces", std::move(spaces)}};
}

}  // namespace

std::string explain_plan(const Environment& environment, const Outline& parts) {
  Json backends = Json::array();
  for (const BackendContext* backend : environment.backends) backends.push_back(backend->name());
  Json nodes = Json::array();
  Json transfers = Json::array();
  std::vector<const Engine*> engines;
  size_t groups = 0;
  bool is_complete = true;
  for (const auto& part : parts) {
    if (const auto* lone = std::get_if<LoneNode>(&part)) {
      nodes.push_back(node_json(*lone->node, lone->is_waiting ? "undecided" : "core"));
      is_complete = is_complete && !lone->is_waiting;
      continue;
    }
    const Engine& engine = *engines.emplace_back(std::get<const Engine*>(part));
    add_nodes(engine, groups, nodes);
    add_transfers(engine, transfers);
    is_complete = is_complete && engine.last_plan();
  }
  return to_text({{"backends", std::move(backends)},
                  {"nodes", std::move(nodes)},
                  {"transfers", std::move(transfers)},
                  {"stages", engines.size()},
                  {"is_complete", is_complete},
                  {"memory", memory_of(environment, engines)}});
}

std::string describe_plugins(Registry& registry) {
  Json folders = Json::array();
  for (const SearchFolder& folder : registry.folders())
    folders.push_back({{"path", folder.path}, {"exists", folder.exists}});
  Json plugins = Json::array();
  for (const Candidate& candidate : registry.candidates()) {
    const auto loaded = registry.try_load(candidate);
    const Manifest manifest = candidate.manifest.value_or(Manifest());
    Json plugin{{"name", candidate.name},
                {"kind", candidate.manifest ? to_string(manifest.kind) : "unknown"},
                {"version", manifest.version},
                {"description", manifest.description},
                {"usable", loaded.has_value()},
                {"manifest", candidate.manifest_path},
                {"library", candidate.library_path}};
    if (!loaded) plugin["reason"] = loaded.error().message;
    plugins.push_back(std::move(plugin));
  }
  return to_text({{"folders", std::move(folders)}, {"plugins", std::move(plugins)}});
}

}  // namespace tenon::core
