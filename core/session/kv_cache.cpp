#include "session/kv_cache.hpp"

#include <algorithm>

#include "ops/catalog.hpp"
#include "passes/fixed_cache.hpp"
#include "passes/inline_branches.hpp"
#include "passes/select_rows.hpp"
#include "shapes/stages.hpp"

namespace tenon::core {
namespace {

// Lengths are compared as float32 while the graph is analysed, which is exact up to here.
constexpr uint64_t largest_capacity = 1U << 24U;

Result<size_t> index_named(const std::string& name, std::string_view kind,
                           const std::vector<std::string>& names) {
  const size_t index = std::ranges::find(names, name) - names.begin();
  if (index < names.size()) return index;
  return invalid("the cache's options name {} '{}', but there is none; {}", kind, name,
                 suggestion(name, names));
}

Result<> check_cache_options(const Model& model, const SessionOptions& options) {
  const CacheOptions& cache = *options.cache;
  if (cache.capacity == 0 || cache.capacity > largest_capacity)
    return invalid("the cache's capacity is {}, but must be from 1 to {}", cache.capacity,
                   largest_capacity);
  if (cache.element != TENON_UNDEFINED && !elements::floats.contains(cache.element))
    return invalid("the cache cannot be stored as {}", tenon_element_name(cache.element));
  if (options.feeds.empty()) return invalid("a cache needs feeds, which name its keys and values");
  if (model.state_count() > 0) return fail(TENON_UNSUPPORTED, "the model has state of its own");
  for (const std::string& name : model.graph().of_inputs(&Value::name))
    if (name == cache_length_name || name == logits_rows_name)
      return fail(TENON_UNSUPPORTED, "the model already has an input '{}'", name);
  for (const auto& [name, backend] : options.device_ports)
    if (name == cache_length_name || name == logits_rows_name || name == cache.mask ||
        std::ranges::any_of(options.feeds, [&name](const Feed& it) {
          return it.input == name || it.output == name;
        }))
      return invalid("'{}' belongs to the cache, so it cannot be a device port", name);
  return {};
}

// Finds the decoder's ports, and adds the shapes of a batch of 1 to `shapes`.
Result<DecoderPorts> find_decoder_ports(const Model& model, const SessionOptions& options,
                                        std::vector<InputShape>& shapes) {
  const Graph& graph = model.graph();
  const std::vector<std::string> names = graph.of_inputs(&Value::name);
  std::vector<bool> is_taken(names.size());
  const auto take = [&](size_t input, Dims dims) {
    std::erase_if(shapes, [&](const InputShape& shape) { return shape.name == names[input]; });
    shapes.push_back({names[input], std::move(dims)});
    is_taken[input] = true;
  };
  DecoderPorts ports{.capacity = static_cast<int64_t>(options.cache->capacity)};
  TRY_ASSIGN(const std::vector<StateSpec> feeds, read_feeds(model, options));
  for (const StateSpec& feed : feeds) {
    const Dims& dims = feed.start_dims;
    if (dims.size() != 4 || !elements::floats.contains(feed.type.element) || dims[0] > 1 ||
        dims[1] < 1 || feed.type.dims[2] != open_dim || dims[3] < 1)
      return fail(TENON_UNSUPPORTED,
                  "input '{}' is {}, and not floats [1, heads, ?, size] with known heads and size",
                  feed.input_name, to_string(feed.type));
    take(feed.pair.input, {1, dims[1], open_dim, dims[3]});
    ports.caches.push_back(feed.pair);
  }
  if (!options.cache->mask.empty()) {
    TRY_ASSIGN(ports.mask, index_named(options.cache->mask, "input", names));
    const TensorType& type = graph.values[graph.inputs[*ports.mask].value].type;
    if (type.dims.size() != 2 || type.dims[0] > 1 || type.dims[1] != open_dim ||
        !(elements::indices | ElementSet{TENON_BOOL, TENON_FLOAT32}).contains(type.element))
      return fail(TENON_UNSUPPORTED, "the mask '{}' is {}, and not integers [1, ?]",
                  names[*ports.mask], to_string(type));
    take(*ports.mask, {1, open_dim});
  }
  ports.tokens = names.size();
  for (size_t i = names.size(); i-- > 0;) {
    Dims dims = graph.values[graph.inputs[i].value].type.dims;
    if (is_taken[i] || graph.inputs[i].default_data || dims.size() < 2 || dims[0] > 1) continue;
    ports.tokens = i;
    dims[0] = 1;
    shapes.push_back({names[i], std::move(dims)});
  }
  if (ports.tokens < names.size()) return ports;
  return fail(TENON_UNSUPPORTED, "the model has no input of shape [1, tokens]");
}

// float16 loses less than 16-bit or quantised weights already have, and halves what a step reads.
tenon_element default_cache_element(const Graph& graph, const DecoderPorts& ports) {
  const auto is_wide = [](tenon_element element) { return tenon_element_bits(element) > 16; };
  if (!is_wide(graph.values[graph.inputs[ports.caches[0].input].value].type.element))
    return TENON_UNDEFINED;
  uint64_t wide = 0;
  uint64_t narrow = 0;
  for (const Value& value : graph.values)
    if (value.kind == ValueKind::constant && value.type.element != TENON_BOOL)
      (is_wide(value.type.element) ? wide : narrow) += element_count(value.type.dims).value_or(0);
  // An embedding table, which may be the larger part, is often left in float32.
  return 8 * narrow > wide ? TENON_FLOAT16 : TENON_UNDEFINED;
}

Result<> check_planned_once(const Graph& graph, size_t length_input) {
  if (cut_into_stages(graph))
    return fail(TENON_UNSUPPORTED, "the model branches, loops, or has shapes that depend on data");
  if (ShapeFlow(graph).input_decides_shapes[length_input])
    return fail(TENON_UNSUPPORTED, "a shape outside attention depends on the length of the cache");
  return {};
}

int64_t integer_at(const BoundInput& input, size_t index) {
  int64_t item = 0;
  std::memcpy(&item, &input.bytes[index * sizeof item], sizeof item);
  return item;
}

}  // namespace

Result<Graph> KvCache::prepare(const Model& model, const SessionOptions& options,
                               const CompileContext& context) {
  TRY(check_cache_options(model, options));
  std::vector<InputShape> shapes = options.shapes;
  TRY_ASSIGN(ports_, find_decoder_ports(model, options, shapes));
  TRY_ASSIGN(Graph graph, fix_inputs(model.graph(), shapes));
  const int64_t tokens = graph.values[graph.inputs[ports_.tokens].value].type.dims[1];
  if (tokens > ports_.capacity || tokens == 0)
    return invalid("a run has {} tokens, but the cache's capacity is {}", tokens, ports_.capacity);
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return is_one_of(node, {"If"}); })) {
    TRY_ASSIGN(graph, inline_branches(graph, context.evaluate));
  }
  const tenon_element element = options.cache->element != TENON_UNDEFINED
                                    ? options.cache->element
                                    : default_cache_element(graph, ports_);
  length_input_ = graph.inputs.size();
  TRY_ASSIGN(graph, use_fixed_cache(graph, ports_, element, context.evaluate));
  if (const std::string& name = options.cache->logits; !name.empty()) {
    TRY_ASSIGN(const size_t logits,
               index_named(name, "output", transformed(graph.outputs, &GraphOutput::name)));
    TRY_ASSIGN(graph, select_rows(graph, logits));
  }
  TRY(check_planned_once(graph, length_input_));
  for (size_t i = 0; i < length_input_; ++i) {
    if (takes_input(i)) graph.inputs[i] = {graph.inputs[i].value};
    const Value& input = graph.values[graph.inputs[i].value];
    for (size_t axis = 0; axis < input.type.rank(); ++axis)
      if (input.type.dims[axis] == open_dim) token_axes_.push_back({input.name, i, axis});
  }
  for (const StatePair& cache : ports_.caches)
    tensors_.emplace_back(graph.values[graph.inputs[cache.input].value].type, context.backends);
  return graph;
}

std::vector<ResidentPort> KvCache::resident_ports() {
  std::vector<ResidentPort> ports;
  ports.reserve(tensors_.size());
  for (const StatePair& cache : ports_.caches)
    ports.push_back({cache.input, cache.output, &tensors_[ports.size()]});
  return ports;
}

void KvCache::mark_fed(Signature& signature) const {
  for (const StatePair& cache : ports_.caches) signature.mark_fed(cache.output, cache.input);
  if (ports_.mask) signature.mark_fed_input(*ports_.mask);
}

bool KvCache::takes_input(size_t input) const {
  return input == ports_.mask || std::ranges::count(ports_.caches, input, &StatePair::input) > 0;
}

bool KvCache::takes_output(size_t output) const {
  return std::ranges::count(ports_.caches, output, &StatePair::output) > 0;
}

Result<> KvCache::begin_run(BoundInputs inputs) {
  const int64_t tokens = inputs[ports_.tokens].type.dims[1];
  for (const auto& [name, input, axis] : token_axes_)
    if (const Dims& dims = inputs[input].type.dims; dims[axis] != tokens)
      return invalid(
          "input '{}' is {}, but the run has {} tokens; with a cache, give the session the shape "
          "of "
          "an input whose size is anything else",
          name, to_string(dims), tokens);
  const int64_t length = integer_at(inputs[length_input_], 0);
  if (length < 0) return invalid("'{}' is {}, but must not be negative", cache_length_name, length);
  if (length > ports_.capacity - tokens)
    return invalid("the cache has a capacity of {} positions, so {} tokens do not fit after {}",
                   ports_.capacity, tokens, length);
  for (const BoundInput& rows : inputs.subspan(length_input_ + 1))
    for (int64_t i = 0; i < rows.type.dims[0]; ++i)
      if (const int64_t row = integer_at(rows, i); row < 0 || row >= tokens)
        return invalid("'{}' lists row {}, but the run has {} tokens", logits_rows_name, row,
                       tokens);
  for (size_t i = 0; is_fresh_ && i < tensors_.size(); ++i)
    if (const Bytes given = inputs[ports_.caches[i].input].bytes; !given.empty())
      TRY(tensors_[i].write(given));
  return {};
}

Result<> KvCache::end_run(HostOutputs outputs) {
  is_fresh_ = false;
  for (const StatePair& cache : ports_.caches)
    if (outputs[cache.output]->is_borrowed()) TRY(read(cache.output, *outputs[cache.output]));
  return {};
}

Result<> KvCache::read(size_t output, HostTensor& into) {
  ResidentTensor& tensor = tensors_[std::ranges::find(ports_.caches, output, &StatePair::output) -
                                    ports_.caches.begin()];
  TRY(into.resize(tensor.type()));
  return tensor.read({into.data(), into.view().bytes.size()});
}

}  // namespace tenon::core
