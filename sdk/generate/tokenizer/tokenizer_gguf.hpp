#pragma once

#include <tenon/cpp/runtime.hpp>

#include "tokenizer/tokenizer.hpp"

namespace tenon::generate {

/// Builds the tokenizer that a model's `tokenizer.ggml` metadata describes.
Result<Tokenizer> read_gguf_tokenizer(const Model& model);

/// An id such as `tokenizer.ggml.bos_token_id`, for the `role` "bos".
std::optional<TokenId> gguf_token_id(const Model& model, std::string_view role);

}  // namespace tenon::generate
