#include "session/signature.hpp"

#include "base/abi.hpp"

namespace tenon::core {

Signature::Signature(const Graph& graph, size_t state_count) {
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
  const auto states = static_cast<uint32_t>(state_count);
  signature_ = {TENON_SIZED(tenon_signature),
                .input_count = count_of(inputs_) - states,
                .output_count = count_of(outputs_) - states,
                .inputs = inputs_.data(),
                .outputs = outputs_.data(),
                .state_count = states,
                .states = inputs_.data() + inputs_.size() - states};
}

void Signature::mark_fed(size_t output, size_t input) {
  outputs_[output]->flags |= TENON_VALUE_FED;
  mark_fed_input(input);
}

}  // namespace tenon::core
