#pragma once

#include "model/config.hpp"

namespace tenon::generate {

/// What each input and output of a decoder's graph is for.
struct DecoderPorts {
  enum class Role {
    tokens,
    positions,
    mask,
    has_past,      ///< Whether the cache holds anything, for a merged decoder's If.
    logits_count,  ///< For how many of the last tokens to give logits; 0 is all.
    cache_length,  ///< This and the next are added by a session; see tenon_cache_options.
    logits_rows,
  };

  std::map<std::string, Role, std::less<>> roles{};  ///< By the input's name.
  std::string logits{};
  size_t vocabulary_size = 0;  ///< 0 if the graph leaves it dynamic.
  std::vector<Feed> caches{};
  /// For caches whose head count or head size is dynamic in the graph.
  std::vector<InputShape> cache_shapes{};

  /// Gives TENON_UNSUPPORTED if the model is not a decoder.
  static Result<DecoderPorts> find(Signature signature, const ModelConfig& config);

  /// The name of the input that has this role, or null.
  const char* input_for(Role role) const;
};

}  // namespace tenon::generate
