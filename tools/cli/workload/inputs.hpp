// Finds a tensor for each of a model's inputs.
#pragma once

#include "options/settings.hpp"
#include "workload/stream.hpp"

namespace tenon::cli {

struct Input {
  uint32_t index;  ///< Among the model's inputs.
  std::string name;
  std::string file;  ///< Empty if the tensor was made up.
  Tensor tensor;
  bool is_fed = false;       ///< The tensor is what the state starts as.
  bool is_streamed = false;  ///< It has a leading axis of steps, which is not empty.

  TensorView at_step(size_t step) const {
    return is_streamed ? step_of(tensor.view(), step) : tensor.view();
  }
};

enum class MissingInputs { refuse, generate };

/// One of the model's inputs, and what the user said about it.
struct Slot {
  Value value;
  ExpectedType wanted;
  bool has_shape = false;
  std::optional<std::string> file{};
  bool is_fed = false;

  bool is_required() const { return !value.has_default() && !is_fed; }
};

using Slots = std::vector<Slot>;

/// Gives each input its shape and its file, without reading any.
Result<Slots> fill_slots(ValueList declared, const Settings& settings, MissingInputs missing);

/// Leaves out the inputs that keep their defaults, and fed ones with no file. Streamed inputs all
/// have the same number of steps. Adds to `notes` what the user should know.
Result<std::vector<Input>> gather_inputs(ValueList declared, const Settings& settings,
                                         MissingInputs missing, Strings& notes);

}  // namespace tenon::cli
