#include "session/feeds.hpp"

#include <algorithm>

#include "passes/inline_branches.hpp"

namespace tenon::core {
namespace {

Result<size_t> position_of(const std::string& name, std::string_view kind,
                           std::span<const tenon_value* const> values) {
  std::vector<std::string> names;
  for (const tenon_value* value : values) names.emplace_back(value->name);
  const size_t position = std::ranges::find(names, name) - names.begin();
  if (position < names.size()) return position;
  return invalid("there is no {} '{}' to feed; {}", kind, name, suggestion(name, names));
}

StateSpec spec_for(const Graph& graph, size_t input, size_t output) {
  const Value& value = graph.values[graph.inputs[input].value];
  return {{input, output}, value.name,      graph.outputs[output].name,
          value.type,      value.type.dims, graph.inputs[input].default_data};
}

// Returns `shapes` with an entry for each state input, replacing any that the user gave for it.
std::vector<InputShape> shapes_with(std::vector<InputShape> shapes,
                                    std::span<const StateSpec> specs) {
  for (const StateSpec& spec : specs) {
    std::erase_if(shapes, [&](const InputShape& shape) { return shape.name == spec.input_name; });
    shapes.push_back({spec.input_name, spec.type.dims});
  }
  return shapes;
}

// Infers each fed output's shape after one step from the shapes `starts`, with other inputs'
// dynamic dimensions set to `others`. A data-dependent dimension stays dynamic. Returns nullopt if
// shape inference fails.
std::optional<std::vector<Dims>> trial_step(const Graph& graph, std::span<const StateSpec> feeds,
                                            const std::vector<Dims>& starts, int64_t others,
                                            const Evaluator& evaluate) {
  std::vector<InputShape> shapes;
  for (const GraphInput& input : graph.inputs) {
    const Value& value = graph.values[input.value];
    Dims dims = value.type.dims;
    std::ranges::replace(dims, open_dim, others);
    for (size_t i = 0; i < feeds.size(); ++i)
      if (feeds[i].input_name == value.name) dims = starts[i];
    if (value.type.has_rank) shapes.push_back({value.name, std::move(dims)});
  }
  const auto stepped = fix_inputs(graph, shapes).and_then([&](const Graph& fixed) {
    return inline_branches(fixed, evaluate);
  });
  if (!stepped) return std::nullopt;
  std::vector<Dims> results;
  for (const StateSpec& feed : feeds) {
    const Dims& dims = stepped->values[stepped->outputs[feed.pair.output].value].type.dims;
    results.push_back(dims.size() == feed.type.rank() ? dims : Dims(feed.type.rank(), open_dim));
  }
  return results;
}

// Whether any Concat extends the input along this axis.
bool is_concatenated_along(const Graph& graph, ValueId input, size_t axis) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return node.op == Operator::onnx("Concat") && node.inputs.size() > 1 &&
           concatenated_axis(graph, node.outputs[0], input) == axis;
  });
}

// Chooses whether each dynamic state dimension starts at 0, because it grows, or at 1. It grows if
// the output is a Concat along it, or a trial step from 1 makes it larger; if the trial cannot
// tell, any Concat along it counts. A dimension that only broadcasts to the batch size also looks
// larger, so a second trial checks that the model accepts 0.
void choose_start_dims(const Graph& graph, std::span<StateSpec> feeds, const Evaluator& evaluate) {
  if (std::ranges::all_of(feeds, [](const StateSpec& feed) { return is_fixed(feed.start_dims); }))
    return;
  std::vector<Dims> starts;
  for (const StateSpec& feed : feeds)
    std::ranges::replace(starts.emplace_back(feed.start_dims), open_dim, 1);
  const auto after = trial_step(graph, feeds, starts, 1, evaluate);

  std::vector<Dims> emptied = starts;
  for (size_t i = 0; i < feeds.size(); ++i) {
    const ValueId input = graph.inputs[feeds[i].pair.input].value;
    const auto concat_axis =
        concatenated_axis(graph, graph.outputs[feeds[i].pair.output].value, input);
    for (size_t axis = 0; axis < starts[i].size(); ++axis) {
      if (feeds[i].start_dims[axis] != open_dim || (concat_axis && axis != concat_axis)) continue;
      const int64_t size = after ? (*after)[i][axis] : open_dim;
      if (concat_axis || (size != 1 && is_concatenated_along(graph, input, axis)))
        starts[i][axis] = 0;
      if (starts[i][axis] == 0 || size > 1) emptied[i][axis] = 0;
    }
  }
  if (emptied != starts && trial_step(graph, feeds, emptied, 1, evaluate)) starts = emptied;
  for (size_t i = 0; i < feeds.size(); ++i) feeds[i].start_dims = starts[i];
}

// Makes a state dimension that the user gave static, if shape inference shows that no step changes
// it. This iterates until the set of such dimensions is stable.
void fix_stable_dims(const Graph& graph, std::span<StateSpec> feeds, std::vector<Dims> kept,
                     const Evaluator& evaluate) {
  const auto is_as_declared = [](const Dims& dims, const StateSpec& feed) {
    return dims == feed.type.dims;
  };
  while (!std::ranges::equal(kept, feeds, is_as_declared)) {
    const auto after = trial_step(graph, feeds, kept, open_dim, evaluate);
    if (!after) return;
    const std::vector<Dims> tried = kept;
    for (size_t i = 0; i < feeds.size(); ++i)
      for (size_t axis = 0; axis < kept[i].size(); ++axis)
        if ((*after)[i][axis] != kept[i][axis]) kept[i][axis] = feeds[i].type.dims[axis];
    if (kept != tried) continue;
    for (size_t i = 0; i < feeds.size(); ++i) feeds[i].type.dims = kept[i];
  }
}

Result<> check_pair(const Graph& graph, const StateSpec& spec) {
  const TensorType& next = graph.values[graph.outputs[spec.pair.output].value].type;
  if (!next.is_known() || (next.element == spec.type.element && with_dims(spec.type, next.dims)))
    return {};
  return invalid("output '{}' is {}, so it cannot be fed to input '{}', which takes {}",
                 spec.output_name, to_string(next), spec.input_name, to_string(spec.type));
}

Result<> grow_states_in_place(StatefulGraph& stateful) {
  std::vector<StatePair> pairs = transformed(stateful.states, &StateSpec::pair);
  TRY_ASSIGN(stateful.graph, grow_in_place(stateful.graph, pairs));
  for (size_t i = 0; i < pairs.size(); ++i) stateful.states[i].pair = pairs[i];
  return {};
}

}  // namespace

Result<std::vector<StateSpec>> read_feeds(const Model& model, const SessionOptions& options) {
  const tenon_signature& ports = *model.signature().get();
  std::vector<StateSpec> specs;
  for (const Feed& feed : options.feeds) {
    TRY_ASSIGN(const size_t input,
               position_of(feed.input, "input", {ports.inputs, ports.input_count}));
    TRY_ASSIGN(const size_t output,
               position_of(feed.output, "output", {ports.outputs, ports.output_count}));
    if (std::ranges::count(options.feeds, feed.input, &Feed::input) > 1)
      return invalid("input '{}' is fed twice", feed.input);
    if (std::ranges::count(options.feeds, feed.output, &Feed::output) > 1)
      return invalid("output '{}' is fed back twice", feed.output);
    StateSpec& spec = specs.emplace_back(spec_for(model.graph(), input, output));
    if (const auto shape = std::ranges::find(options.shapes, feed.input, &InputShape::name);
        shape != options.shapes.end()) {
      TRY_ASSIGN(const TensorType start,
                 with_context(with_dims(spec.type, shape->dims), "input '{}'", feed.input));
      spec.start_dims = start.dims;
      spec.type = with_dims(spec.type, Dims(start.rank(), open_dim)).value();
    }
    if (!spec.type.has_rank)
      return invalid("the model gives input '{}' no shape, so the session needs one", feed.input);
  }
  return specs;
}

Result<StatefulGraph> apply_options(const Model& model, const SessionOptions& options,
                                    const Evaluator& evaluate) {
  const Graph& whole = model.graph();
  TRY_ASSIGN(std::vector<StateSpec> states, read_feeds(model, options));
  for (size_t from_end = model.state_count(); from_end > 0; --from_end) {
    StateSpec& spec = states.emplace_back(
        spec_for(whole, whole.inputs.size() - from_end, whole.outputs.size() - from_end));
    std::ranges::replace(spec.start_dims, open_dim, 0);
  }
  const std::vector<InputShape> shapes = shapes_with(options.shapes, states);
  const auto has_default = [](const GraphInput& input) { return input.default_data.has_value(); };
  TRY_ASSIGN(Graph graph, shapes.empty() && std::ranges::none_of(whole.inputs, has_default)
                              ? whole
                              : fix_inputs(whole, shapes));

  const auto feeds = std::span(states).first(options.feeds.size());
  const auto is_dynamic = [](const StateSpec& spec) { return !spec.type.is_fixed(); };
  if (std::ranges::any_of(feeds, is_dynamic)) {
    fix_stable_dims(graph, feeds, transformed(feeds, &StateSpec::start_dims), evaluate);
    choose_start_dims(graph, feeds, evaluate);
    TRY_ASSIGN(graph, fix_inputs(whole, shapes_with(options.shapes, states)));
  }
  for (const StateSpec& spec : states) TRY(check_pair(graph, spec));

  StatefulGraph stateful{std::move(graph), std::move(states)};
  if (!options.unoptimized && std::ranges::any_of(stateful.states, is_dynamic))
    TRY(grow_states_in_place(stateful));
  return stateful;
}

}  // namespace tenon::core
