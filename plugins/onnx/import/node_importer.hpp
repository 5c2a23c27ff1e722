#pragma once

#include <functional>

#include "import/scope.hpp"

namespace tenon::onnx {

/// A node's attributes by name. Inside a function they may be those of its caller.
using AttributeMap = std::map<Name, const AttributeProto*>;
/// Maps a function's output names to the caller's names for them.
using ResultNames = std::map<Name, std::string>;

using TranslateSubgraph =
    std::function<Result<Operands>(const GraphProto& graph, Scope& inner, const Operands& inputs)>;

struct ResolvedNode {
  const NodeProto* proto;
  /// Prepended to the names of a node and its outputs inside an inlined function.
  std::string prefix;
  const ResultNames* results;
  int64_t opset;
  AttributeMap attributes;

  std::string name() const;
  std::string value_name(Name output) const;
};

/// Adds a node that is not a function call, and returns an operand for each output. A node that
/// cannot be translated is added unchanged, with the reason in an `unsupported` attribute, so that
/// the core can list every unsupported node in one error.
Result<Operands> import_node(const ResolvedNode& source, Scope& scope, TensorReader& tensors,
                             const TranslateSubgraph& translate);

}  // namespace tenon::onnx
