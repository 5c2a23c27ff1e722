// One of the file's nodes, with its names looked up, on its way into the graph.
#pragma once

#include <functional>

#include "import/scope.hpp"

namespace tenon::onnx {

/// A node's attributes by name. Inside a function they may be those of its caller.
using AttributeMap = std::map<Name, const AttributeProto*>;
/// What its caller calls the outputs of a function.
using ResultNames = std::map<Name, std::string>;

using TranslateSubgraph =
    std::function<Result<Operands>(const GraphProto& graph, Scope& inner, const Operands& inputs)>;

struct ResolvedNode {
  const NodeProto* proto;
  /// Goes before the names of the node and its outputs.
  std::string prefix;
  const ResultNames* results;
  int64_t opset;
  AttributeMap attributes;

  std::string name() const;
  std::string value_name(Name output) const;
};

/// Adds a node of a built-in or unknown operator, and gives an operand for each output. One that
/// tenon cannot translate is added as it stands, with the reason in its attribute `unsupported`, so
/// that a model is refused with all of them listed.
Result<Operands> import_node(const ResolvedNode& source, Scope& scope, TensorReader& tensors,
                             const TranslateSubgraph& translate);

}  // namespace tenon::onnx
