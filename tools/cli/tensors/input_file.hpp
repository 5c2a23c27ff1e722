// Reads an input from a file of any supported kind.
#pragma once

#include "base/text.hpp"
#include "tensors/image.hpp"

namespace tenon::cli {

/// Gives a tensor of the `wanted` type, and adds to `notes` what the user should know about it.
Result<Tensor> read_input_file(const std::string& path, const ExpectedType& wanted,
                               const ImageSettings& image, Strings& notes);

}  // namespace tenon::cli
