#pragma once

#include <set>

#include "ir/builder.hpp"
#include "ir/views.hpp"

namespace tenon::core {

/// The entry point of shape inference. Checks the node against its schema, fills in default
/// attributes and infers the outputs. An operator that neither the core nor a plugin defines keeps
/// its declared types. If an input of a core operator has an unknown type or rank, so do its
/// outputs.
[[nodiscard]] Result<> infer_node(const Graph& graph, Node& node, std::span<Value> outputs);

/// Applies infer_node to a node of the graph again, after its inputs have changed.
[[nodiscard]] Result<> infer_again(Graph& graph, NodeId id);

/// While it lives, adds to `names` each operator whose schema this thread uses. A trimmed build
/// needs them all, even those whose nodes a pass later removes.
class OperatorRecorder : NonCopyable {
 public:
  explicit OperatorRecorder(std::set<std::string>* names);
  ~OperatorRecorder();

 private:
  std::set<std::string>* outer_;
};

}  // namespace tenon::core
