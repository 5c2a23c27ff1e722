// The tensors that a session keeps between runs, such as a KV cache: model state and fed outputs.
#pragma once

#include "execute/host_tensor.hpp"
#include "passes/grow_in_place.hpp"

namespace tenon::core {

struct StateSpec {
  StatePair pair;
  std::string input_name;
  std::string output_name;
  TensorType type;  ///< The input's type, as the caller sees it.
  Dims start_dims;
  std::optional<Constant> initial;  ///< If unset, the state starts as zeros.
};

/// State is double-buffered: a run reads `current` and writes `next`, so a failure changes nothing.
class State {
 public:
  State() = default;
  explicit State(std::vector<StateSpec> specs);

  bool empty() const { return cells_.empty(); }
  bool takes_input(size_t input) const;
  bool takes_output(size_t output) const;
  /// The current shape of a state input, in the caller's axis order.
  Dims dims_of(size_t input) const;
  void reset() { is_fresh_ = true; }

  /// Substitutes the state tensors into a run's inputs and outputs. After a reset, the state starts
  /// as a copy of the caller's input, if that has data.
  [[nodiscard]] Result<> bind(std::span<BoundInput> inputs, std::span<HostTensor*> outputs);
  /// After a successful run, makes the new values current, and copies them to any bound `outputs`.
  [[nodiscard]] Result<> commit(HostOutputs outputs);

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
  TensorType reordered_;  ///< A member, so that its memory is reused between runs.
  bool is_fresh_ = true;
};

}  // namespace tenon::core
