#pragma once

#include "decoding/decoder.hpp"

namespace tenon::generate {

struct LanguageModelOptions {
  SessionOptions session;
  size_t context_length = 0;  ///< These two are as in tenon_generator_options.
  size_t capacity = 0;
};

/// A model that has been found, loaded and given a session.
struct LanguageModel {
  struct Refusal {
    std::string file;
    Error error;
  };

  std::string file;
  Model model;
  ModelConfig config;  ///< Its context length is the one in force.
  DecoderPorts ports;
  SessionOptions session_options;
  Decoder decoder;
  Result<std::shared_ptr<const TextCodec>> codec;
  std::vector<std::string> other_files{};
  size_t model_count = 1;
  std::vector<Refusal> refused{};

  /// `target` is as in tenon_generator_create.
  static Result<LanguageModel> open(tenon_runtime* runtime, const std::string& target,
                                    const LanguageModelOptions& options);

  /// A decoder with an empty cache of at least `length` positions.
  Result<Decoder> larger_decoder(size_t length) const;

  /// The report of tenon_generator_describe.
  std::string describe() const;
};

}  // namespace tenon::generate
