// Runs a decoder's graph on tokens, and keeps track of what its cache holds.
#pragma once

#include <span>

#include "decoding/ports.hpp"

namespace tenon::generate {

class Decoder {
 public:
  enum class Cache {
    in_place,  ///< It has a capacity, and can be cut back; see tenon_cache_options.
    fed_back,  ///< Plain feeds, which are planned again for each length and can only be reset.
    none,      ///< Each run computes the whole sequence.
  };

  /// Uses the best kind of cache that the model and the backends allow.
  static Result<Decoder> create(const Model& model, const DecoderPorts& ports,
                                SessionOptions options, size_t capacity);

  Cache cache() const { return cache_; }
  /// Why the cache is fed back, if it is.
  const std::string& fallback_reason() const { return fallback_reason_; }
  size_t capacity() const { return capacity_; }
  /// How many tokens of the sequence have been computed.
  size_t length() const { return length_; }

  /// Keeps at most `length` tokens.
  void cut_back(size_t length);

  /// Computes the next chunk of `sequence`, whose first `length()` tokens must be those computed so
  /// far. If `wants_all` is false, only the sequence's last token needs logits.
  Status compute_chunk(std::span<const TokenId> sequence, bool wants_all);
  /// The logits that follow a token of the last chunk, by its position in the sequence.
  Result<std::span<const float>> logits(size_t position);

  /// Plans a run of one token, and returns the report of tenon_explain.
  Result<std::string> explain();

  const Session& session() const { return session_; }
  Bindings& bindings() { return bindings_; }

 private:
  struct Input {
    DecoderPorts::Role role;
    uint32_t index;
    tenon_element element;
    size_t rank;
    std::vector<int64_t> storage{};
  };

  /// The tokens of one run. They are padded to `size` by repeating the last.
  struct Chunk {
    std::span<const TokenId> tokens;
    size_t start = 0;
    size_t size = 0;
    size_t first_wanted = 0;  ///< The first token whose logits are needed.
  };

  Decoder(Session session, Bindings bindings)
      : session_(std::move(session)), bindings_(std::move(bindings)) {}

  Status find_ports(const DecoderPorts& ports);
  Chunk next_chunk(std::span<const TokenId> sequence) const;
  Status bind(const Chunk& chunk);
  Status bind(Input& input, size_t count, const auto& value_at);

  Session session_;
  Bindings bindings_;
  Cache cache_ = Cache::none;
  std::string fallback_reason_;
  size_t capacity_ = SIZE_MAX;
  size_t length_ = 0;
  std::vector<Input> inputs_;
  uint32_t logits_index_ = 0;
  bool picks_rows_ = false;  ///< The session has the input `logits_rows`.
  size_t logits_end_ = 0;    ///< The position after that of the last row of logits.
  std::vector<float> widened_;
};

}  // namespace tenon::generate
