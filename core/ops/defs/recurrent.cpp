// RNN, GRU and LSTM.
#include <algorithm>
#include <cctype>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

struct Activation {
  Name name;
  std::optional<float> alpha{};  // The default, if it takes the parameter.
  std::optional<float> beta{};
};

constexpr Activation activations[] = {{"Affine", 1, 0},
                                      {"Elu", 1},
                                      {"HardSigmoid", 0.2F, 0.5F},
                                      {"LeakyRelu", 0.01F},
                                      {"Relu"},
                                      {"ScaledTanh", 1, 1},
                                      {"Sigmoid"},
                                      {"Softplus"},
                                      {"Softsign"},
                                      {"Tanh"},
                                      {"ThresholdedRelu", 1}};

using Names = std::vector<std::string>;

// Exporters differ in how they capitalise the names.
Result<Activation> find_activation(Name name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const Activation& activation : activations)
    if (std::ranges::equal(activation.name, name, {}, lower, lower)) return activation;
  return invalid("there is no activation '{}'", name);
}

// ONNX lists an alpha or beta only for the activations that take one. The canonical attribute has
// one entry for every activation.
void canonicalize_parameter(InferenceContext& node, Name name,
                            const std::vector<Activation>& chosen,
                            std::optional<float> Activation::* fallback) {
  const auto given = node.attribute_or(name, std::vector<float>());
  std::vector<float> each;
  auto next = given.begin();
  for (const Activation& activation : chosen) {
    const std::optional<float> taken = activation.*fallback;
    each.push_back(taken && next != given.end() ? *next++ : taken.value_or(0));
  }
  node.canonicalize(name, std::move(each));
}

Result<> canonicalize_activations(InferenceContext& node, const Names& defaults,
                                  int64_t directions) {
  Names names = node.attribute_or("activations", Names());
  const size_t count = defaults.size() * directions;
  for (size_t i = 0; names.size() == i && i < count; ++i)
    names.push_back(defaults[i % defaults.size()]);
  // A unidirectional layer may list activations for both directions. The extra ones are dropped.
  if (names.size() != count && names.size() != 2 * defaults.size())
    return invalid("it has {} activations, but needs {}", names.size(), count);
  names.resize(count);
  std::vector<Activation> chosen;
  for (std::string& name : names) {
    TRY_ASSIGN(const Activation activation, find_activation(name));
    name = chosen.emplace_back(activation).name;
  }
  node.canonicalize("activations", std::move(names));
  canonicalize_parameter(node, "activation_alpha", chosen, &Activation::alpha);
  canonicalize_parameter(node, "activation_beta", chosen, &Activation::beta);
  return {};
}

Result<int64_t> hidden_size(const InferenceContext& node) {
  if (node.has_attribute("hidden_size")) return read_positive(node, "hidden_size");
  const Dims recurrence = node.input(2).dims;
  return recurrence.size() == 3 ? recurrence[2] : open_dim;
}

Result<> check_weights(const InferenceContext& node, int64_t directions, int64_t gates,
                       int64_t hidden) {
  TRY_ASSIGN(const int64_t rows, multiply_dims(gates, hidden));
  TRY_ASSIGN(const int64_t biases, multiply_dims(2, rows));
  TRY_ASSIGN(const int64_t peepholes, multiply_dims(3, hidden));
  TRY(check_shape(node, 1, "W", Dims{directions, rows, node.input(0).dims[2]}));
  TRY(check_shape(node, 2, "R", Dims{directions, rows, hidden}));
  TRY(check_shape(node, 3, "B", Dims{directions, biases}));
  return check_shape(node, 7, "P", Dims{directions, peepholes});
}

Result<TensorTypes> infer_layer(InferenceContext& node, int64_t gates,
                                const Names& default_activations) {
  const TensorType x = node.input(0);
  if (x.rank() != 3) return invalid("'X' has shape {}, but needs 3 axes", to_string(x.dims));
  if (!(node.attribute_or("clip", 1.0F) > 0)) return invalid("'clip' is not positive");
  const int64_t directions = node.attribute<std::string>("direction") == "bidirectional" ? 2 : 1;
  TRY(canonicalize_activations(node, default_activations, directions));
  TRY_ASSIGN(const int64_t hidden, hidden_size(node));
  TRY(check_weights(node, directions, gates, hidden));

  const bool is_batch_first = node.attribute<int64_t>("layout") != 0;
  const int64_t steps = x.dims[is_batch_first ? 1 : 0];
  const int64_t batch = x.dims[is_batch_first ? 0 : 1];
  const TensorType state{x.element, is_batch_first ? Dims{batch, directions, hidden}
                                                   : Dims{directions, batch, hidden}};
  TRY(check_shape(node, 4, "sequence_lens", Dims{batch}));
  TRY(check_shape(node, 5, "initial_h", state.dims));
  TRY(check_shape(node, 6, "initial_c", state.dims));
  TensorType every_step = state;
  every_step.dims.insert(every_step.dims.begin() + (is_batch_first ? 1 : 0), steps);
  return TensorTypes{every_step, state, state};
}

Result<TensorTypes> infer_rnn(InferenceContext& node) { return infer_layer(node, 1, {"Tanh"}); }
Result<TensorTypes> infer_gru(InferenceContext& node) {
  return infer_layer(node, 3, {"Sigmoid", "Tanh"});
}
Result<TensorTypes> infer_lstm(InferenceContext& node) {
  return infer_layer(node, 4, {"Sigmoid", "Tanh", "Tanh"});
}

constexpr OpSchema layer(Name name, ShapeInferenceFn infer) {
  using attribute::optional;
  return {.op = onnx_op(name),
          .inputs = {{"X", elements::floats},
                     Port{"W"}.like(0).trainable(),
                     Port{"R"}.like(0).trainable(),
                     Port{"B"}.like(0).optional().trainable(),
                     Port{"sequence_lens", elements::indices}.optional(),
                     Port{"initial_h"}.like(0).optional()},
          .attributes = {optional("activation_alpha", TENON_ATTRIBUTE_FLOATS),
                         optional("activation_beta", TENON_ATTRIBUTE_FLOATS),
                         optional("activations", TENON_ATTRIBUTE_STRINGS),
                         optional("clip", TENON_ATTRIBUTE_FLOAT),
                         optional("hidden_size", TENON_ATTRIBUTE_INT),
                         attribute::with_default("direction", "forward",
                                                 "forward reverse bidirectional"),
                         attribute::with_default("layout", 0)},
          .infer = infer,
          .max_outputs = 2};
}

constexpr OpSchemas recurrent_table() {
  OpSchema gru = layer("GRU", infer_gru);
  gru.attributes.push_back(attribute::with_default("linear_before_reset", 0));
  OpSchema lstm = layer("LSTM", infer_lstm);
  lstm.inputs.push_back(Port{"initial_c"}.like(0).optional());
  lstm.inputs.push_back(Port{"P"}.like(0).optional());
  lstm.attributes.push_back(attribute::with_default("input_forget", 0));
  lstm.max_outputs = 3;
  return {layer("RNN", infer_rnn), gru, lstm};
}

}  // namespace

const Family recurrent_family = kept_schemas<recurrent_table>;

}  // namespace tenon::core::ops
