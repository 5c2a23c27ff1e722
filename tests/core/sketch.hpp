#pragma once

#include "must.hpp"
#include "ops/infer_node.hpp"

namespace tenon::core::test {

/// A shorthand for building float32 graphs in tests.
struct Sketch {
  ValueId input(Dims dims) { return must(builder.add_input("", {TENON_FLOAT32, std::move(dims)})); }
  ValueId zeros(const Dims& dims) {
    return must(builder.add_constant("zeros", {TENON_FLOAT32, dims},
                                     Constant::of(std::vector<float>(must(element_count(dims))))));
  }
  ValueId op(std::string_view name, std::vector<ValueId> inputs, Attributes attributes = {}) {
    return must(builder.apply({Operator::onnx(name), std::move(inputs), std::move(attributes)}));
  }
  Graph finish(ValueId output) {
    must(builder.add_output(output, "y"));
    return builder.graph();
  }

  GraphBuilder builder{infer_node};
};

/// An Evaluator that stands in for a backend, on graphs whose constants are all zero.
inline Result<std::vector<Constant>> zero_results(const Graph& graph, NodeId node) {
  const TensorType& type = graph.values[graph.nodes[node].outputs[0]].type;
  return std::vector{Constant::of(std::vector<std::byte>(byte_size(type)))};
}

/// The operators in order, such as "Conv Relu".
inline std::string operators(const Graph& graph) {
  std::vector<std::string> names;
  for (const Node& node : graph.nodes) names.push_back(node.op.name);
  return joined(names, " ");
}

}  // namespace tenon::core::test
