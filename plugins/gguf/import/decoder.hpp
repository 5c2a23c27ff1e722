#pragma once

#include "format/model_file.hpp"

namespace tenon::gguf {

/// Builds the file's transformer, with the inputs and outputs of a Hugging Face export.
Status add_decoder(const ModelFile& file, Builder builder);

}  // namespace tenon::gguf
