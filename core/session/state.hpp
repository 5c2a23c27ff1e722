// What a session keeps from run to run: the model's own state, and the outputs that are fed back.
#pragma once

#include "execute/host_tensor.hpp"
#include "passes/grow_in_place.hpp"

namespace tenon::core {

struct StateSpec {
  StatePair pair;
  std::string input_name;
  std::string output_name;
  TensorType type;  ///< The input's, as the caller sees it.
  Dims start_dims;
  std::optional<Constant> initial;  ///< Nothing for zeros.
};

/// A run reads the current values and writes the next ones, so one that fails changes nothing.
class State {
 public:
  State() = default;
  explicit State(std::vector<StateSpec> specs);

  bool empty() const { return cells_.empty(); }
  bool takes_input(size_t input) const;
  bool takes_output(size_t output) const;
  /// Those of the current value, in the caller's order.
  Dims dims_of(size_t input) const;
  void reset() { is_fresh_ = true; }

  /// Puts the state in its places among a run's inputs and outputs. Fresh state starts as the
  /// input that stands there, if that has bytes.
  [[nodiscard]] Result<> bind(std::span<BoundInput> inputs, std::span<HostTensor*> outputs);
  /// After that run, checks the next values and copies them to the `outputs` that the caller bound.
  [[nodiscard]] Result<> commit(HostOutputs outputs);

  /// Copies out the current value of a fed output.
  [[nodiscard]] Result<> read(size_t output, HostTensor& into);

 private:
  struct Cell {
    StateSpec spec;
    TensorType stored_type;
    HostTensor current;
    HostTensor next;
  };

  Result<> start(Cell& cell, const BoundInput& given);
  Result<> copy_out(const Cell& cell, const HostTensor& from, HostTensor& into);

  std::vector<Cell> cells_;
  TensorType reordered_;  ///< Kept, so that reordering a type allocates nothing.
  bool is_fresh_ = true;
};

}  // namespace tenon::core
