// Finds a tensor for each of a model's inputs.
#pragma once

#include "commands/stream.hpp"
#include "options/settings.hpp"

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

enum class MissingInputs { refuse, make_up };

/// Leaves out the inputs that keep their defaults, and fed ones with no file. Streamed inputs all
/// have the same number of steps. Adds to `notes` what the user should know.
Result<std::vector<Input>> gather_inputs(ValueList declared, const Settings& settings,
                                         MissingInputs missing, Strings& notes);

}  // namespace tenon::cli
