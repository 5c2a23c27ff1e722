// One of the file's nodes, with its names looked up, on its way into the graph.
#pragma once

#include <functional>

#include "scope.hpp"

namespace tenon::onnx {

/// A node's attributes by name. Inside a function they may be those of its caller.
using AttributeMap = std::map<Name, const AttributeProto*>;

using GraphTranslation =
    std::function<Result<Operands>(const GraphProto& graph, Scope& inner, const Operands& inputs)>;

struct Call {
  const NodeProto* proto;
  /// Goes before the names of the node and its outputs.
  std::string prefix;
  int64_t opset;
  AttributeMap attributes;

  std::string name() const;
};

/// Adds a node of a built-in or unknown operator, and gives an operand for each output. One that
/// tenon cannot translate is added as it stands, with the reason in its attribute `unsupported`, so
/// that a model is refused with all of them listed.
Result<Operands> add_call(const Call& call, Scope& scope, TensorReader& tensors,
                          const GraphTranslation& translate);

}  // namespace tenon::onnx
