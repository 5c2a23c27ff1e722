#include "train/batch_graph.hpp"

#include <algorithm>

#include "ops/infer_node.hpp"
#include "passes/inline_branches.hpp"
#include "passes/rewriter.hpp"
#include "train/rebatch.hpp"

namespace tenon::core::train {
namespace {

// Sets the inputs' batch size, repeats shape inference and inlines the branches that are now fixed.
Result<Graph> specialize_to_batch(const Graph& graph, std::span<const TensorType> inputs,
                                  int64_t samples, const Evaluator& evaluate) {
  std::vector<TensorType> types(inputs.begin(), inputs.end());
  for (TensorType& type : types) type.dims[0] = samples;
  for (size_t i = types.size(); i < graph.inputs.size(); ++i)
    types.push_back(graph.values[graph.inputs[i].value].type);
  Rewriter rewriter(graph, types);
  for (const Node& node : graph.nodes) TRY(rewriter.keep(node));
  TRY_ASSIGN(const Graph shaped, std::move(rewriter).finish());
  return inline_branches(shaped, evaluate);
}

bool outputs_have_batch_axis(const Graph& graph, int64_t samples) {
  return std::ranges::all_of(graph.outputs, [&](const GraphOutput& output) {
    const TensorType& type = graph.values[output.value].type;
    return type.is_fixed() && type.rank() > 0 && type.dims[0] == samples;
  });
}

// Gives every output a leading batch axis. A model saved with batch size 1 may have squeezed it
// away.
Result<Graph> with_batch_axes(Graph graph, int64_t samples) {
  const std::vector<GraphOutput> outputs = std::exchange(graph.outputs, {});
  GraphBuilder builder(infer_node, std::move(graph));
  for (auto [value, name] : outputs) {
    TensorType type = builder.type(value);
    if (!type.is_fixed())
      return invalid("the shape of output '{}' depends on the data: {}", name, to_string(type));
    if (type.rank() == 0 || type.dims[0] != samples) {
      if (samples != 1)
        return invalid("output '{}' is {}, but its first dimension must be the batch size, {}",
                       name, to_string(type), samples);
      type.dims.insert(type.dims.begin(), 1);
      TRY_ASSIGN(value,
                 builder.apply({Operator::onnx("Reshape"), {value, builder.integers(type.dims)}}));
    }
    TRY(builder.add_output(value, name));
  }
  return std::move(builder).finish();
}

}  // namespace

Result<int64_t> saved_batch_size(const TrainableModel& model) {
  int64_t size = open_dim;
  for (const GraphInput& input : std::span(model.graph.inputs).first(model.input_count())) {
    const Value& value = model.graph.values[input.value];
    if (!value.type.has_rank || (value.type.rank() > 0 && value.type.dims[0] == open_dim)) continue;
    if (value.type.rank() == 0 || value.type.dims[0] == 0 ||
        (size != open_dim && value.type.dims[0] != size))
      return fail(TENON_UNSUPPORTED,
                  "input '{}' is {}, but its first dimension must be a nonzero batch size that all "
                  "inputs share",
                  value.name, to_string(value.type));
    size = value.type.dims[0];
  }
  return size == open_dim ? 1 : size;
}

Result<Graph> graph_for_batch(const TrainableModel& model, std::span<const TensorType> inputs,
                              const Evaluator& evaluate) {
  const int64_t samples = inputs[0].dims[0];
  TRY_ASSIGN(const int64_t saved, saved_batch_size(model));
  // First try shape inference with the new batch size. A model saved with batch size 1 skips this,
  // because it could mix samples without any shape error.
  const TensorType& declared = model.graph.values[model.graph.inputs[0].value].type;
  if (samples != saved && (!declared.has_rank || declared.dims[0] != 1))
    if (auto direct = specialize_to_batch(model.graph, inputs, samples, evaluate);
        direct && outputs_have_batch_axis(*direct, samples))
      return direct;
  if (samples % saved != 0)
    return fail(TENON_UNSUPPORTED,
                "the model's shapes are fixed for {} samples, and the batch size {} is not a "
                "multiple of that; export the model with batch size 1 or a dynamic batch dimension",
                saved, samples);
  TRY_ASSIGN(Graph graph, specialize_to_batch(model.graph, inputs, saved, evaluate));
  TRY_ASSIGN(graph, with_batch_axes(std::move(graph), saved));
  if (samples == saved) return graph;
  return rebatch(graph, inputs.size(), samples / saved, evaluate);
}

}  // namespace tenon::core::train
