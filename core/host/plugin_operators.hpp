#pragma once

#include "ops/schema.hpp"
#include "registry/registry.hpp"

namespace tenon::core {

/// The operators that a runtime's plugins define. Safe from any thread.
class PluginOperators {
 public:
  explicit PluginOperators(Registry& registry) : registry_(&registry) {}

  /// Loads the plugins that list the operator's domain, until one defines it. Null if none does.
  [[nodiscard]] Result<const PluginOperator*> find(const Operator& op);

  /// Gives the definitions to a graph that was built without them, and to its subgraphs.
  [[nodiscard]] Result<Graph> define_in(Graph graph);

 private:
  Result<bool> add_definitions(Graph& graph);

  Registry* registry_;
  std::mutex mutex_;
  std::map<const void*, PluginOperator> definitions_;  ///< By their plugins' entries.
};

}  // namespace tenon::core
