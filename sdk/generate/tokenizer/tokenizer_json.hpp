#pragma once

#include "tokenizer/tokenizer.hpp"

namespace tenon::generate {

/// Reads the text of a tokenizer.json. A step or option that is not implemented gives
/// TENON_UNSUPPORTED, with its name.
Result<Tokenizer> read_tokenizer_json(std::string_view text);

}  // namespace tenon::generate
