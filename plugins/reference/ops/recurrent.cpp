#include <algorithm>
#include <limits>

#include "base/elements.hpp"
#include "base/rnn_cells.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

enum Input : size_t { x, weights, recurrence, bias, lengths, initial_h, initial_c, peepholes };
enum Output : size_t { output_y, output_h, output_c };

struct Sequence {
  int64_t direction;
  int64_t entry;
};

// Computes row indices into the operands, for either value of the `layout` attribute.
struct Rows {
  int64_t of_input(Sequence sequence, int64_t step) const {
    return is_batch_first ? sequence.entry * steps + step : step * batch + sequence.entry;
  }
  int64_t of_state(Sequence sequence) const {
    return is_batch_first ? sequence.entry * directions + sequence.direction
                          : sequence.direction * batch + sequence.entry;
  }
  int64_t of_output(Sequence sequence, int64_t step) const {
    return is_batch_first ? of_input(sequence, step) * directions + sequence.direction
                          : step * directions * batch + of_state(sequence);
  }

  bool is_batch_first;
  int64_t steps, batch, directions;
};

class Layer {
 public:
  static Result<Executable> specialize(const KernelArgs& args, void (*step)(const Cell&)) {
    Layer layer(args.node(), step);
    TENON_TRY_ASSIGN(const size_t scratch, args.add_scratch(layer.scratch_size()));
    return [layer, scratch](const RunArgs& run) {
      return layer.run(run, run.scratch<double>(scratch));
    };
  }

 private:
  Layer(Node node, void (*step)(const Cell&))
      : step_(step),
        gate_rows_(node.input(weights).dims()[1]),
        is_reverse_(node.text("direction") == "reverse"),
        activations_(activations_of(node)),
        read_length_(reader_of<int64_t>(node.input(lengths))),
        read_(reader_of<double>(node.output())),
        write_(writer_of<double>(node.output())) {
    const DimsView dims = node.input(x).dims();
    const bool is_batch_first = node.integer("layout") != 0;
    rows_ = {is_batch_first, dims[is_batch_first ? 1 : 0], dims[is_batch_first ? 0 : 1],
             node.input(weights).dims()[0]};
    settings_ = {.input_size = dims[2],
                 .hidden = node.input(recurrence).dims()[2],
                 .clip = node.attribute("clip") ? node.real("clip")
                                                : std::numeric_limits<double>::infinity(),
                 .input_forget = node.integer("input_forget") != 0,
                 .linear_before_reset = node.integer("linear_before_reset") != 0};
  }

  // Each array of a Cell, with its length.
  std::array<std::pair<double * Cell::*, int64_t>, 9> arrays() const {
    const int64_t hidden = settings_.hidden;
    return {{{&Cell::weights, gate_rows_ * settings_.input_size},
             {&Cell::recurrence, gate_rows_ * hidden},
             {&Cell::bias, gate_rows_},
             {&Cell::recurrence_bias, gate_rows_},
             {&Cell::peepholes, 3 * hidden},
             {&Cell::input, settings_.input_size},
             {&Cell::state, hidden},
             {&Cell::cell_state, hidden},
             {&Cell::sums, gate_rows_}}};
  }
  size_t scratch_size() const {
    size_t size = 0;
    for (const auto& [array, length] : arrays()) size += length * sizeof(double);
    return size;
  }

  Status run(const RunArgs& run, double* scratch) const {
    Cell cell = settings_;
    for (const auto& [array, length] : arrays())
      cell.*array = std::exchange(scratch, scratch + length);
    for (int64_t direction = 0; direction < rows_.directions; ++direction) {
      load_weights(run, direction, cell);
      for (int64_t entry = 0; entry < rows_.batch; ++entry)
        TENON_TRY(run_sequence(run, cell, {direction, entry}));
    }
    return {};
  }

  // An omitted input reads as zeros.
  void load(const RunArgs& run, Input input, int64_t row, int64_t length, double* wide) const {
    if (run.inputs()[input]) {
      read_(run.input<void>(input), {row * length, length}, wide);
    } else {
      std::fill_n(wide, length, 0);
    }
  }
  void store(const RunArgs& run, Output output, int64_t row, const double* wide) const {
    const int64_t length = settings_.hidden;
    if (run.outputs()[output]) write_(run.output<void>(output), {row * length, length}, wide);
  }

  void load_weights(const RunArgs& run, int64_t direction, Cell& cell) const {
    cell.activations = &activations_[direction * std::ssize(activations_) / rows_.directions];
    load(run, weights, direction, gate_rows_ * cell.input_size, cell.weights);
    load(run, recurrence, direction, gate_rows_ * cell.hidden, cell.recurrence);
    load(run, bias, 2 * direction, gate_rows_, cell.bias);
    load(run, bias, 2 * direction + 1, gate_rows_, cell.recurrence_bias);
    load(run, peepholes, direction, 3 * cell.hidden, cell.peepholes);
  }

  Status run_sequence(const RunArgs& run, const Cell& cell, Sequence sequence) const {
    int64_t length = rows_.steps;
    if (read_length_) read_length_(run.input<void>(lengths), {sequence.entry}, &length);
    if (length < 0 || length > rows_.steps)
      return invalid("the sequence length ", length, " is outside [0, ", rows_.steps, "]");

    load(run, initial_h, rows_.of_state(sequence), cell.hidden, cell.state);
    load(run, initial_c, rows_.of_state(sequence), cell.hidden, cell.cell_state);
    for (int64_t done = 0; done < length; ++done) {
      const int64_t step = is_reverse_ || sequence.direction == 1 ? length - 1 - done : done;
      load(run, x, rows_.of_input(sequence, step), cell.input_size, cell.input);
      step_(cell);
      store(run, output_y, rows_.of_output(sequence, step), cell.state);
    }

    // Outputs past the sequence length are zero, and so are the final states of an empty sequence.
    double* zeros = cell.sums;
    std::fill_n(zeros, cell.hidden, 0);
    for (int64_t step = length; step < rows_.steps; ++step)
      store(run, output_y, rows_.of_output(sequence, step), zeros);
    const bool is_padding = length == 0 && rows_.steps > 0;
    store(run, output_h, rows_.of_state(sequence), is_padding ? zeros : cell.state);
    store(run, output_c, rows_.of_state(sequence), is_padding ? zeros : cell.cell_state);
    return {};
  }

  void (*step_)(const Cell&);
  int64_t gate_rows_;
  bool is_reverse_;
  std::vector<Activation> activations_;
  Reader<int64_t> read_length_;
  Reader<double> read_;
  Writer<double> write_;
  Rows rows_{};
  Cell settings_;  // The attributes only, without arrays or activations.
};

template <void (*Step)(const Cell&)>
Result<Executable> layer(const KernelArgs& args) {
  return Layer::specialize(args, Step);
}

}  // namespace

KernelTable recurrent_kernels() {
  return {{"RNN", layer<step_rnn>}, {"GRU", layer<step_gru>}, {"LSTM", layer<step_lstm>}};
}

}  // namespace tenon::reference
