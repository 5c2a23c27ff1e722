#include <nlohmann/json.hpp>

#include "support/devices.hpp"

namespace tenon::test {

Explanation::Explanation(const Session& session, const Arrays& inputs) {
  Bindings bindings = must(Bindings::create(session));
  for (uint32_t i = 0; i < inputs.size(); ++i)
    if (!session.signature().inputs()[i].type().is_fixed())
      must(bindings.set_input(i, inputs[i].dims, inputs[i].items));
  const auto report = nlohmann::json::parse(must(bindings.explain()));
  const auto add = [](std::string& list, const std::string& item) {
    list += (list.empty() ? "" : " ") + item;
  };
  const auto text = [](const nlohmann::json& object, const char* key) {
    return object.at(key).get<std::string>();
  };

  std::map<size_t, std::string> kernels;
  std::string others;
  for (const auto& node : report.at("nodes")) {
    PlacedNode& placed = nodes.emplace_back(PlacedNode{text(node, "name"), text(node, "backend")});
    for (const auto& decline : node.at("declined")) {
      placed.declined_by.push_back(text(decline, "backend"));
      add(reasons, concat(text(decline, "backend"), ": ", text(decline, "reason")));
    }
    if (node.at("group").is_null()) {
      add(others, "core:" + text(node, "op"));
    } else {
      std::string& kernel = kernels[node.at("group").get<size_t>()];
      kernel += (kernel.empty() ? text(node, "backend") + ":" : "+") + text(node, "op");
    }
  }
  for (const auto& [group, kernel] : kernels) add(steps, kernel);
  if (!others.empty()) add(steps, others);
  for (const auto& transfer : report.at("transfers"))
    add(transfers, concat(text(transfer, "from"), ">", text(transfer, "to")));
  const auto& memory = report.at("memory");
  arena_bytes = memory.at("arena_bytes");
  lower_bound_bytes = memory.at("lower_bound_bytes");
  packed_bytes = memory.at("packed_bytes");
  packed_shared_bytes = memory.at("packed_shared_bytes");
}

std::optional<std::string> why_unusable(const std::string& plugin) {
  const Status loaded = make_runtime(1).load_plugin(plugin);
  return loaded ? std::nullopt : std::optional(loaded.error().message());
}

}  // namespace tenon::test
