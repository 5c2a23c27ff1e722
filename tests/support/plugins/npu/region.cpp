#include "npu/region.hpp"

#include <map>

namespace tenon::test::npu {
namespace {

// These read even their constants from device memory, so that the host has some to upload.
constexpr std::string_view streaming_operators[] = {"Add", "Concat", "Div", "Max",
                                                    "Min", "Mul",    "Sub"};
constexpr std::string_view other_operators[] = {"Abs",       "AveragePoolChannelsLast",
                                                "Clip",      "ConvChannelsLast",
                                                "Flatten",   "GlobalAveragePool",
                                                "Gemm",      "HardSigmoid",
                                                "HardSwish", "Identity",
                                                "LeakyRelu", "MatMul",
                                                "Neg",       "MaxPoolChannelsLast",
                                                "Pad",       "ReduceMax",
                                                "Relu",      "ReduceMean",
                                                "Reshape",   "Sigmoid",
                                                "Slice",     "Softmax",
                                                "Squeeze",   "Transpose",
                                                "Unsqueeze"};

// Besides float32, these take int64 positions.
constexpr std::string_view transformer_operators[] = {"Attention", "RotaryEmbedding", "SwiGLU",
                                                      "TensorScatter"};

bool is_one_of(Node node, Span<const std::string_view> operators) {
  return node.is_standard() && std::ranges::count(operators, node.op()) > 0;
}

bool streams(Node node) { return is_one_of(node, streaming_operators); }

bool is_compiled_in(Node reader, Value input) { return input.is_constant() && !streams(reader); }

// The node's attributes, except those that the host derives from constant inputs: the graph
// builder rejects them.
std::vector<const tenon_attribute*> attributes_of(Node node) {
  constexpr std::pair<std::string_view, std::string_view> derived[] = {{"Pad", "pads"},
                                                                       {"ReduceMax", "axes"},
                                                                       {"ReduceMean", "axes"},
                                                                       {"Slice", "starts"},
                                                                       {"Slice", "steps"}};
  auto attributes = Span(node.get()->attributes, node.get()->attribute_count).to_vector();
  for (const auto& [op, name] : derived)
    if (node.is(op)) std::erase(attributes, node.attribute(name));
  return attributes;
}

}  // namespace

const char* unsupported_reason(Node node) {
  const bool takes_positions =
      node.domain().empty() && std::ranges::count(transformer_operators, node.op()) > 0;
  if (!streams(node) && !takes_positions && !is_one_of(node, other_operators))
    return "its compiler lacks this operator";
  if (node.outputs().size() > 1) return "it takes nodes with one output only";
  const auto fits = [](Value value) {
    return !value || (value.element() == TENON_FLOAT32 && !value.type().quantization() &&
                      value.type().count() > 0);
  };
  for (const Value input : node.inputs())
    if (!fits(input) && !is_compiled_in(node, input) &&
        (!takes_positions || input.element() != TENON_INT64))
      return "it takes float32 only, and no empty tensor";
  return std::ranges::all_of(node.outputs(), fits) ? nullptr
                                                   : "it gives float32 only, and no empty tensor";
}

bool is_read_at_run(Group group, Value input) {
  return std::ranges::any_of(input.consumers(), [&](Node reader) {
    return !is_compiled_in(reader, input) && std::ranges::count(group.nodes(), reader) > 0;
  });
}

Value overwritten_by(Group group, Value output) {
  const Value cache =
      output && output.producer().is("TensorScatter") ? output.producer().input(0) : Value();
  return cache && cache.consumers().size() == 1 && !cache.is_constant() &&
                 std::ranges::count(group.inputs(), cache) > 0
             ? cache
             : Value();
}

// Copies a group of nodes into a separate graph.
class Region::Copier {
 public:
  Copier(const Builder& builder, Group group) : builder_(&builder), group_(group) {}

  Result<std::vector<Input>> copy() && {
    for (const Node node : group_.nodes()) TENON_TRY(add_node(node));
    for (const Value output : group_.outputs())
      if (output) TENON_TRY(builder_->add_output(concat(output.id()), {ids_.at(output.id())}));
    return std::move(inputs_);
  }

 private:
  Result<tenon_value_id> add_value(decltype(tenon_builder::add_input) entry,
                                   const tenon_new_value& value) const {
    tenon_value_id id = TENON_NO_VALUE;
    TENON_TRY(detail::call(entry, builder_->get()->self, &value, &id));
    return id;
  }

  Result<tenon_value_id> operand(Node reader, Value input) {
    if (!input) return TENON_NO_VALUE;
    const tenon_value& shown = *input.get();
    if (is_compiled_in(reader, input))
      return add_value(builder_->get()->add_constant,
                       {sizeof(tenon_new_value), nullptr, shown.type, shown.data, shown.size});
    if (!ids_.contains(shown.id)) {
      const std::string name = concat(shown.id);
      TENON_TRY_ASSIGN(ids_[shown.id],
                       add_value(builder_->get()->add_input,
                                 {sizeof(tenon_new_value), name.c_str(), shown.type}));
      inputs_.push_back({group_.input_index(input), input.element(), input.dims().to_vector()});
    }
    return ids_.at(shown.id);
  }

  Status add_node(Node node) {
    std::vector<tenon_value_id> inputs;
    for (const Value input : node.inputs()) {
      TENON_TRY_ASSIGN(inputs.emplace_back(), operand(node, input));
    }
    const auto inferred = detail::sized<tenon_new_value>();
    const tenon_new_value* output = &inferred;
    const auto attributes = attributes_of(node);
    const tenon_node& shown = *node.get();
    const tenon_new_node copy{TENON_SIZED(tenon_new_node),
                              .name = shown.name,
                              .domain = shown.domain,
                              .op = shown.op,
                              .version = shown.version,
                              .input_count = shown.input_count,
                              .output_count = 1,
                              .attribute_count = detail::count_of(attributes),
                              .inputs = inputs.data(),
                              .outputs = &output,
                              .attributes = attributes.data()};
    return detail::call(builder_->get()->add_node, builder_->get()->self, &copy,
                        &ids_[node.output().id()]);
  }

  const Builder* builder_;
  Group group_;
  std::map<tenon_value_id, tenon_value_id> ids_;
  std::vector<Input> inputs_;
};

Result<Region> Region::compile(const Runtime& runtime, Group group) {
  TENON_TRY_ASSIGN(const GraphBuilder builder, GraphBuilder::create());
  TENON_TRY_ASSIGN(std::vector<Input> inputs, Copier(builder, group).copy());
  TENON_TRY_ASSIGN(const Model model, Model::create(runtime, builder));
  TENON_TRY_ASSIGN(const Session session, Session::create(model));
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  return Region(std::move(bindings), std::move(inputs));
}

Status Region::run(const Operands& operands) {
  uint32_t index = 0;
  for (const auto& [operand, element, dims] : inputs_) {
    const Bytes bytes = operands.inputs[operand];
    TENON_TRY(bindings_.set_input(index++, element, dims, bytes.data(), bytes.size()));
  }
  // A session's outputs may not overlap its inputs, so one that runs in place is copied afterwards.
  const auto is_in_place = [&](Bytes output) {
    return std::ranges::count(operands.inputs, output.data(), &Bytes::data) > 0;
  };
  index = 0;
  for (const Bytes bytes : operands.outputs)
    if (!bytes.empty())
      TENON_TRY(
          bindings_.set_output(index++, is_in_place(bytes) ? nullptr : bytes.data(), bytes.size()));
  TENON_TRY(bindings_.run());
  index = 0;
  for (const Bytes bytes : operands.outputs) {
    if (bytes.empty()) continue;
    TENON_TRY_ASSIGN(const OutputView result, bindings_.output(index++));
    if (is_in_place(bytes)) std::ranges::copy(result.bytes(), bytes.begin());
  }
  return {};
}

}  // namespace tenon::test::npu
