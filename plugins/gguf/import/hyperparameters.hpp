#pragma once

#include "format/model_file.hpp"

namespace tenon::gguf {

/// How an architecture differs from the others. Biases are optional in all of them.
struct Architecture {
  std::string_view name;
  /// Whether the rotary embedding pairs neighbouring elements, rather than a head's two halves.
  bool is_interleaved = false;
  /// Whether each head of the queries and keys is normalised.
  bool normalizes_heads = false;
};

struct Hyperparameters {
  /// Fails if the file asks for anything that the graph would not compute.
  static Result<Hyperparameters> read(const ModelFile& file);

  Architecture architecture;
  int64_t layers = 0;
  int64_t width = 0;
  int64_t feed_forward_width = 0;
  int64_t heads = 0;
  int64_t key_value_heads = 0;
  int64_t head_size = 0;
  float epsilon = 0;
  float rope_base = 0;
  float rope_factor = 1;  ///< Divides the positions.
};

}  // namespace tenon::gguf
