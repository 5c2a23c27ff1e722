// Reads what the flags give a language model to work on.
#pragma once

#include <tenon/cpp/generate.hpp>

#include "options/arguments.hpp"

namespace tenon::cli {

/// The text of `flag`, such as "--prompt", or of its "-file" form. Empty if neither is given.
Result<std::optional<std::string>> read_given_text(const GenerateFlags& flags,
                                                   std::string_view flag);

/// Reads a .npy file of integers, with one axis or a batch of one.
Result<TokenIds> read_token_ids(const std::string& path);

/// Checks the flags, and draws a seed if none is given.
Result<GenerationOptions> generation_options(const GenerateFlags& flags);

}  // namespace tenon::cli
