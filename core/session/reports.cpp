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

Json nodes_of(const Plan& plan, const Backends& backends) {
  const Graph& graph = plan.graph();
  std::map<NodeId, size_t> group_of;
  size_t groups = 0;
  for (const Step& step : plan.program().steps) {
    if (const auto* kernel = std::get_if<KernelStep>(&step)) {
      for (const NodeId node : kernel->group.nodes) group_of[node] = groups;
      ++groups;
    }
  }
  Json nodes = Json::array();
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    const NodePlacement& placed = plan.program().placement.nodes[id];
    Json declined = Json::array();
    for (const Decline& decline : placed.declines)
      declined.push_back(
          {{"backend", backends[decline.backend]->name()}, {"reason", decline.reason}});
    const bool has_output = !node.outputs.empty() && node.outputs[0];
    nodes.push_back({{"name", node.name},
                     {"op", node.op.name},
                     {"domain", node.op.domain},
                     {"backend", placed.backend ? backends[placed.backend]->name() : "core"},
                     {"group", placed.backend ? Json(group_of[id]) : Json()},
                     {"type", has_output ? to_string(graph.values[node.outputs[0]].type) : ""},
                     {"fell_back", placed.fell_back()},
                     {"declined", std::move(declined)}});
  }
  return nodes;
}

Json transfers_of(const Plan& plan, const Backends& backends) {
  Json transfers = Json::array();
  for (const Step& step : plan.program().steps) {
    const auto* transfer = std::get_if<Transfer>(&step);
    if (!transfer) continue;
    const Slot& from = plan.program().slots[transfer->from];
    const Value& value = plan.graph().values[from.value];
    transfers.push_back({{"value", value.name},
                         {"from", to_string(from.where, backends)},
                         {"to", to_string(plan.program().slots[transfer->to].where, backends)},
                         {"bytes", byte_size(value.type)}});
  }
  return transfers;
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

Json memory_of(const Engine& engine, const Plan& plan) {
  KernelMemory kernels;
  for (const Task& task : plan.tasks()) {
    const auto* launch = std::get_if<Launch>(&task);
    if (launch) kernels.add(launch->step->kernel);
    if (launch && launch->executable) kernels.add(*launch->executable);
  }
  ArenaSize total;
  std::map<std::string, ArenaSize> by_space;
  for (const auto& [id, arena] : plan.memory().arenas) {
    const Location where =
        id.space == TENON_SPACE_HOST ? Location() : Location{id.backend, id.space};
    for (ArenaSize* sum : {&total, &by_space[to_string(where, engine.backends())]}) {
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
          {"planner", engine.planner()},
          {"spaces", std::move(spaces)}};
}

}  // namespace

std::string explain_plan(const Engine& engine, const Plan& plan) {
  Json backends = Json::array();
  for (const BackendContext* backend : engine.backends()) backends.push_back(backend->name());
  return to_text({{"backends", std::move(backends)},
                  {"nodes", nodes_of(plan, engine.backends())},
                  {"transfers", transfers_of(plan, engine.backends())},
                  {"memory", memory_of(engine, plan)}});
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
