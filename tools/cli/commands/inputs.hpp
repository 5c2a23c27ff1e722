// Finds a tensor for each of a model's inputs.
#pragma once

#include "options/settings.hpp"

namespace tenon::cli {

struct Input {
  uint32_t index;  ///< Among the model's inputs.
  std::string name;
  std::string file;  ///< Empty if the tensor was made up.
  Tensor tensor;
};

enum class MissingInputs { refuse, make_up };

/// Leaves out the inputs that keep their defaults. Adds to `notes` what the user should know.
Result<std::vector<Input>> gather_inputs(ValueList declared, const Settings& settings,
                                         MissingInputs missing, Strings& notes);

}  // namespace tenon::cli
