#include "session/signature.hpp"

#include "base/abi.hpp"

namespace tenon::core {

Signature::Signature(const Graph& graph) {
  for (const GraphInput& input : graph.inputs) {
    Value value = graph.values[input.value];
    value.data = input.default_data;
    tenon_value* view = values_.emplace_back(input.value, value, input.dim_names).get();
    if (input.default_data) view->flags |= TENON_VALUE_HAS_DEFAULT;
    inputs_.push_back(view);
  }
  for (const GraphOutput& output : graph.outputs) {
    tenon_value* view =
        values_.emplace_back(output.value, Value{output.name, graph.values[output.value].type})
            .get();
    view->flags |= TENON_VALUE_GRAPH_OUTPUT;
    outputs_.push_back(view);
  }
  signature_ = {TENON_SIZED(tenon_signature), .input_count = count_of(inputs_),
                .output_count = count_of(outputs_), .inputs = inputs_.data(),
                .outputs = outputs_.data()};
}

}  // namespace tenon::core
