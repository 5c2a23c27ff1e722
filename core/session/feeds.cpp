#include "session/feeds.hpp"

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

// The start dimensions are still open where neither the model nor the options give them.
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
      TRY_ASSIGN(const TensorType start, with_context(with_dims(spec.type, shape->dims), [&] {
                   return formatted("input '{}'", feed.input);
                 }));
      spec.start_dims = start.dims;
      spec.type = with_dims(spec.type, Dims(start.rank(), open_dim)).value();
    }
    if (!spec.type.has_rank)
      return invalid("the model gives input '{}' no shape, so the session needs one", feed.input);
  }
  return specs;
}

// The session's shapes, with those of the states in place of any that it gives for them.
std::vector<InputShape> shapes_with(std::vector<InputShape> shapes,
                                    std::span<const StateSpec> specs) {
  for (const StateSpec& spec : specs) {
    std::erase_if(shapes, [&](const InputShape& shape) { return shape.name == spec.input_name; });
    shapes.push_back({spec.input_name, spec.type.dims});
  }
  return shapes;
}

Dims with_ones(Dims dims) {
  std::ranges::replace(dims, open_dim, 1);
  return dims;
}

// The graph after one step from the start, with every dimension that is still open taken as 1.
Result<Graph> trial_step(const Graph& graph, std::span<const StateSpec> feeds,
                         const Evaluator& evaluate) {
  std::vector<InputShape> shapes;
  for (const GraphInput& input : graph.inputs)
    shapes.push_back(
        {graph.values[input.value].name, with_ones(graph.values[input.value].type.dims)});
  for (const StateSpec& spec : feeds) shapes[spec.pair.input].dims = with_ones(spec.start_dims);
  TRY_ASSIGN(const Graph fixed, fix_inputs(graph, shapes));
  return inline_branches(fixed, evaluate);
}

// An axis grows if a Concat says so, or else if a trial step makes it longer. An extent that the
// session gives is fixed for good only where the step is known to keep it.
void settle_start(const Graph& graph, const Result<Graph>& trial, StateSpec& spec) {
  const auto joined = concatenated_axis(graph, graph.outputs[spec.pair.output].value,
                                        graph.inputs[spec.pair.input].value);
  Dims after = trial ? trial->values[trial->outputs[spec.pair.output].value].type.dims : Dims();
  if (after.size() != spec.type.rank()) after.assign(spec.type.rank(), open_dim);
  for (size_t axis = 0; axis < after.size(); ++axis) {
    int64_t& start = spec.start_dims[axis];
    if (start == open_dim) {
      start = axis == joined || (!joined && after[axis] > 1) ? 0 : 1;
    } else if (after[axis] == start && axis != joined) {
      spec.type.dims[axis] = start;
    }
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
  std::vector<StatePair> pairs(stateful.states.size());
  std::ranges::transform(stateful.states, pairs.begin(), &StateSpec::pair);
  TRY_ASSIGN(stateful.graph, grow_in_place(stateful.graph, pairs));
  for (size_t i = 0; i < pairs.size(); ++i) stateful.states[i].pair = pairs[i];
  return {};
}

}  // namespace

Result<StatefulGraph> apply_options(const Model& model, const SessionOptions& options,
                                    const Evaluator& evaluate) {
  const Graph& whole = model.graph();
  TRY_ASSIGN(std::vector<StateSpec> states, read_feeds(model, options));
  for (size_t from_end = model.state_count(); from_end > 0; --from_end) {
    StateSpec& spec = states.emplace_back(
        spec_for(whole, whole.inputs.size() - from_end, whole.outputs.size() - from_end));
    std::ranges::replace(spec.start_dims, open_dim, 0);
  }
  TRY_ASSIGN(Graph graph, fix_inputs(whole, shapes_with(options.shapes, states)));

  const auto feeds = std::span(states).first(options.feeds.size());
  const auto is_open = [](const StateSpec& spec) { return !spec.type.is_fixed(); };
  if (std::ranges::any_of(feeds, is_open)) {
    const Result<Graph> trial = trial_step(graph, feeds, evaluate);
    for (StateSpec& spec : feeds) settle_start(graph, trial, spec);
    TRY_ASSIGN(graph, fix_inputs(whole, shapes_with(options.shapes, states)));
  }
  for (const StateSpec& spec : states) TRY(check_pair(graph, spec));

  StatefulGraph stateful{std::move(graph), std::move(states)};
  if (!options.unoptimized && std::ranges::any_of(stateful.states, is_open))
    TRY(grow_states_in_place(stateful));
  return stateful;
}

}  // namespace tenon::core
