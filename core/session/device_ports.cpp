#include "session/device_ports.hpp"

#include "session/device_buffer.hpp"

namespace tenon::core {
namespace {

Result<Location> location_on(const std::string& name, const Backends& backends) {
  for (const BackendId id : backends.ids()) {
    if (backends[id]->name() != name) continue;
    TRY_ASSIGN(const tenon_space space, shared_space_of(*backends[id]));
    return Location{id, space};
  }
  return invalid("the session does not use backend '{}'", name);
}

}  // namespace

Result<PortLocations> locate_ports(const StatefulGraph& stateful, const SessionOptions& options,
                                   const Backends& backends) {
  const Graph& graph = stateful.graph;
  // The inputs and then the outputs.
  std::vector<std::string> names = graph.of_inputs(&Value::name);
  for (const GraphOutput& output : graph.outputs) names.push_back(output.name);
  std::vector<Location> locations(names.size());

  const auto add = [&](const DevicePort& port) -> Result<> {
    if (std::ranges::count(names, port.name) == 0)
      return invalid("there is no such input or output; {}", suggestion(port.name, names));
    for (const StateSpec& state : stateful.states)
      if (port.name == state.input_name || port.name == state.output_name)
        return fail(TENON_UNSUPPORTED, "it is state, which the session keeps in host memory");
    for (const GraphInput& input : graph.inputs)
      if (input.default_data && graph.values[input.value].name == port.name &&
          std::ranges::count(options.shapes, port.name, &InputShape::name) == 0)
        return invalid("it is fixed to its default; to bind it, list it in the session's shapes");
    TRY_ASSIGN(const Location where, location_on(port.backend, backends));
    for (size_t i = 0; i < names.size(); ++i)
      if (names[i] == port.name) locations[i] = where;
    return {};
  };
  for (const DevicePort& port : options.device_ports)
    TRY(with_context(add(port), "device port '{}'", port.name));
  const auto outputs = locations.begin() + std::ssize(graph.inputs);
  return PortLocations{{locations.begin(), outputs}, {outputs, locations.end()}};
}

}  // namespace tenon::core
