// LSTM, GRU and RNN: one GEMM for the inputs of all time steps, and then the recurrent GEMMs and
// one pass over the gates per step.
#include "gemm/gemm.hpp"
#include "ukernels/sequences/kernels.hpp"

namespace tenon::cpu {
namespace {

enum Input : size_t { x, weights, recurrence, bias, lengths, first_state, first_memory, peepholes };
enum Output : size_t { every_state, last_state, last_memory };

// The rows of W or R that belong to `count` consecutive gates, starting at gate `first`.
struct Gates {
  Input matrix;
  size_t first;
  size_t count;
};

size_t hidden_size(Node node) { return node.input(recurrence).dims()[2]; }

// Without linear_before_reset, a GRU's candidate needs the reset gate first, and so its own GEMM.
std::vector<Gates> gates_by_gemm(Node node) {
  if (node.is("RNN")) return {{weights, 0, 1}, {recurrence, 0, 1}};
  if (node.is("LSTM")) return {{weights, 0, 4}, {recurrence, 0, 4}};
  if (node.integer("linear_before_reset") != 0) return {{weights, 0, 3}, {recurrence, 0, 3}};
  return {{weights, 0, 3}, {recurrence, 0, 2}, {recurrence, 2, 1}};
}

// One matrix per direction.
MatrixStack stack_of(Node node, const Gates& gates) {
  const DimsView dims = node.input(gates.matrix).dims();
  const auto depth = static_cast<size_t>(dims[2]);
  MatrixStack stack{
      .column_stride = depth, .columns = gates.count * hidden_size(node), .splits_channels = true};
  for (int64_t direction = 0; direction < dims[0]; ++direction)
    stack.starts.push_back((direction * dims[1] + gates.first * hidden_size(node)) * depth);
  for (size_t k = 0; k < depth; ++k) stack.depth_offsets.push_back(k);
  return stack;
}

bool takes(Node node) {
  const auto is_weights = [](Value value) {
    return is_plain_float(value) || (value.is_constant() && is_4_or_8_bit_quantized(value));
  };
  const auto is_plain = [](Value value) { return !value || is_plain_float(value); };
  return is_weights(node.input(weights)) && is_weights(node.input(recurrence)) &&
         std::ranges::all_of(std::array{x, bias, first_state, first_memory, peepholes}, is_plain,
                             [node](Input input) { return node.input(input); }) &&
         std::ranges::all_of(node.outputs(), is_plain);
}

const char* unsupported_reason(Node node) {
  for (const Input input : {weights, recurrence, bias})
    if (const Value value = node.input(input);
        value && (!value.is_constant() || value.type().count() == 0))
      return "its kernel needs constant weights";
  for (const Gates& gates : gates_by_gemm(node))
    if (const char* reason =
            QuantizedPanels::unsupported_reason(node.input(gates.matrix), stack_of(node, gates)))
      return reason;
  return nullptr;
}

Result<Panels> pack_gates(const Request& request, const Gates& gates) {
  const Node node = request.head();
  const MatrixStack stack = stack_of(node, gates);
  ChannelMap map(request.pattern, stack.channels(), Value());
  map.sources = {node.input(gates.matrix)};
  map.key = concat("gates of input ", size_t{gates.matrix});
  if (const Value biases = node.input(bias)) {
    map.sources.push_back(biases);
    const size_t rows = node.input(weights).dims()[1];
    const size_t first = (gates.matrix == recurrence ? rows : 0) + gates.first * hidden_size(node);
    for (size_t i = 0; i < map.shift.size(); ++i)
      map.shift[i] = biases.at<float>(i / stack.columns * 2 * rows + first + i % stack.columns);
  }
  return Panels::pack(request, node.input(gates.matrix), stack, map);
}

CellOptions cell_options(Node node, size_t direction) {
  // In the order of GateFunction. The core has checked the names, and filled in the defaults.
  constexpr std::string_view functions[] = {
      "Sigmoid", "Tanh",       "Affine",   "Elu",      "HardSigmoid",    "LeakyRelu",
      "Relu",    "ScaledTanh", "Softplus", "Softsign", "ThresholdedRelu"};
  CellOptions options{.hidden = hidden_size(node),
                      .input_forget = node.integer("input_forget") != 0,
                      .linear_before_reset = node.integer("linear_before_reset") != 0};
  if (node.attribute("clip")) options.clip = node.real("clip");
  const auto names = node.texts("activations");
  const size_t count = names.size() / node.input(weights).dims()[0];
  for (size_t i = 0, at = direction * count; i < count; ++i, ++at)
    options.activations[i] = {
        static_cast<GateFunction>(std::ranges::find(functions, names[at]) - functions),
        node.reals("activation_alpha")[at], node.reals("activation_beta")[at]};
  return options;
}

class Layer {
 public:
  static Result<Executable> specialize(const Request& request, const std::vector<Panels>& panels) {
    Layer layer(request);
    const std::vector<Gates> parts = gates_by_gemm(request.head());
    for (size_t direction = 0; direction < layer.directions_; ++direction) {
      layer.options_[direction] = cell_options(request.head(), direction);
      for (size_t part = 0; part < parts.size() && layer.steps_ > 0; ++part) {
        const auto [matrix, first, count] = parts[part];
        const size_t rows = layer.batch_ * (matrix == weights ? layer.steps_ : 1);
        const GemmBatch gemms{RowLayout::dense(rows, request.head().input(matrix).dims()[2]),
                              count * layer.hidden_,
                              layer.width_,
                              {{.matrix = direction, .out = first * layer.hidden_}}};
        TENON_TRY_ASSIGN(Gemm gemm, Gemm::create(request, gemms, panels[part], {}));
        layer.gemms_[direction].push_back(std::move(gemm));
      }
    }
    TENON_TRY_ASSIGN(layer.scratch_,
                     request.args.add_scratch(layer.tasks_ * layer.pass_floats() * sizeof(float)));
    return [layer](const RunArgs& args) { return layer.run(args); };
  }

 private:
  // The state of one direction's pass over the sequence. Each array has a row per batch entry.
  struct Pass {
    const RunArgs& args;
    size_t direction;
    float* state;
    float* memory;  ///< The LSTM cell state. For a GRU, the hidden state times the reset gate.
    float* sums;
    float* from_inputs;  ///< X times W, for all time steps.
    size_t done = 0;
  };

  explicit Layer(const Request& request)
      : machine_(request.machine),
        cell_(request.head().is("LSTM")  ? machine_.simd->sequences->lstm
              : request.head().is("GRU") ? machine_.simd->sequences->gru
                                         : machine_.simd->sequences->rnn),
        has_wide_lengths_(request.head().input(lengths) &&
                          request.head().input(lengths).element() == TENON_INT64),
        is_reverse_(request.head().text("direction") == "reverse"),
        is_batch_first_(request.head().integer("layout") != 0),
        steps_(request.head().input(x).dims()[is_batch_first_ ? 1 : 0]),
        batch_(request.head().input(x).dims()[is_batch_first_ ? 0 : 1]),
        directions_(request.head().input(weights).dims()[0]),
        width_(request.head().input(weights).dims()[1]),
        hidden_(hidden_size(request.head())),
        tasks_(std::min(directions_, machine_.task_count(steps_ * batch_ * width_ * hidden_ / 8))) {
  }

  size_t pass_floats() const {
    return round_up(batch_ * ((steps_ + 1) * width_ + 2 * hidden_), 16);
  }

  Status run(const RunArgs& args) const {
    for (size_t entry = 0; entry < batch_; ++entry)
      if (length_of(args, entry) > steps_)
        return invalid("the sequence length ", static_cast<int64_t>(length_of(args, entry)),
                       " is outside [0, ", steps_, "]");
    if (args.inputs()[lengths])
      std::fill_n(args.output<float>(every_state), steps_ * directions_ * batch_ * hidden_, 0.F);
    machine_.for_tasks(tasks_, [&](size_t task, size_t /*worker*/) {
      float* state = args.scratch<float>(scratch_) + task * pass_floats();
      float* memory = state + batch_ * hidden_;
      float* sums = memory + batch_ * hidden_;
      for (size_t direction = task; direction < directions_; direction += tasks_)
        run_direction({args, direction, state, memory, sums, sums + batch_ * width_});
    });
    return {};
  }

  void run_direction(Pass pass) const {
    load(pass, first_state, pass.state);
    load(pass, first_memory, pass.memory);
    const std::vector<Gemm>& gemms = gemms_[pass.direction];
    if (steps_ > 0) gemms[0].run(pass.args, {pass.args.input<float>(x), nullptr, pass.from_inputs});
    for (; pass.done < steps_; ++pass.done) {
      gemms[1].run(pass.args, {pass.state, nullptr, pass.sums});
      if (gemms.size() > 2) {
        for_each_entry(pass, machine_.simd->sequences->gru_reset);
        gemms[2].run(pass.args, {pass.memory, nullptr, pass.sums});
      }
      for_each_entry(pass, cell_);
    }
    store(pass, last_state, pass.state);
    store(pass, last_memory, pass.memory);
  }

  void for_each_entry(const Pass& pass, CellKernel kernel) const {
    const auto* diagonals = pass.args.input<float>(peepholes);
    if (diagonals) diagonals += pass.direction * 3 * hidden_;
    for (size_t entry = 0; entry < batch_; ++entry) {
      const size_t length = length_of(pass.args, entry);
      if (pass.done >= length) continue;
      const size_t step = is_reverse_ || pass.direction == 1 ? length - 1 - pass.done : pass.done;
      const size_t row = is_batch_first_ ? entry * steps_ + step : step * batch_ + entry;
      const size_t out = is_batch_first_ ? row * directions_ + pass.direction
                                         : step * directions_ * batch_ + state_row(pass, entry);
      kernel(options_[pass.direction],
             {pass.from_inputs + row * width_, pass.sums + entry * width_, diagonals,
              pass.state + entry * hidden_, pass.memory + entry * hidden_,
              pass.args.output<float>(every_state) + out * hidden_});
    }
  }

  // A negative length wraps to a huge value, which `run` rejects.
  size_t length_of(const RunArgs& args, size_t entry) const {
    if (!args.inputs()[lengths]) return steps_;
    return has_wide_lengths_ ? args.input<int64_t>(lengths)[entry]
                             : args.input<int32_t>(lengths)[entry];
  }

  size_t state_row(const Pass& pass, size_t entry) const {
    return is_batch_first_ ? entry * directions_ + pass.direction : pass.direction * batch_ + entry;
  }

  void load(const Pass& pass, Input input, float* rows) const {
    std::fill_n(rows, batch_ * hidden_, 0.F);
    const auto* given = pass.args.input<float>(input);
    for (size_t entry = 0; given && entry < batch_; ++entry)
      std::copy_n(given + state_row(pass, entry) * hidden_, hidden_, rows + entry * hidden_);
  }

  // The final state of a sequence of length 0 is all zeros.
  void store(const Pass& pass, Output output, float* rows) const {
    auto* wanted = pass.args.output<float>(output);
    for (size_t entry = 0; wanted && entry < batch_; ++entry) {
      float* row = rows + entry * hidden_;
      if (steps_ > 0 && length_of(pass.args, entry) == 0) std::fill_n(row, hidden_, 0.F);
      std::copy_n(row, hidden_, wanted + state_row(pass, entry) * hidden_);
    }
  }

  Machine machine_;
  CellKernel cell_;
  bool has_wide_lengths_;
  bool is_reverse_;
  bool is_batch_first_;
  size_t steps_;
  size_t batch_;
  size_t directions_;
  size_t width_;  ///< The number of gates times `hidden_`.
  size_t hidden_;
  size_t tasks_;  ///< 2 if the directions run in parallel.
  std::array<CellOptions, 2> options_;
  std::array<std::vector<Gemm>, 2> gemms_;  ///< Per direction, in `gates_by_gemm` order.
  size_t scratch_ = 0;
};

Result<Specializer> pack(const Request& request) {
  std::vector<Panels> panels;
  for (const Gates& gates : gates_by_gemm(request.head())) {
    TENON_TRY_ASSIGN(Panels packed, pack_gates(request, gates));
    panels.push_back(std::move(packed));
  }
  return [panels](const Request& shaped) { return Layer::specialize(shaped, panels); };
}

constexpr Operators recurrent_layers_table() {
  Operators operators;
  for (const char* name : {"LSTM", "GRU", "RNN"})
    operators.push_back({.name = name,
                         .unsupported_reason = unsupported_reason,
                         .pack = pack,
                         .flushes_subnormals = true,
                         .takes = {types::float_gemm, takes}});
  return operators;
}

}  // namespace

Operators recurrent_layers() { return kept<recurrent_layers_table>(); }

}  // namespace tenon::cpu
