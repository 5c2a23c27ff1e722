#pragma once

#include <deque>

#include "build_options.hpp"
#include "compile/resident_tensor.hpp"
#include "passes/decoder.hpp"
#include "session/feeds.hpp"

namespace tenon::core {

/// Implements tenon_cache_options: a decoder's key-value caches, with a fixed capacity.
class KvCache : NonCopyable {
 public:
  /// Whether this build has the operators that such caches need.
  static constexpr bool is_built = is_kept("TensorScatter") && is_kept("Attention");

  /// Returns the model's graph, rewritten for the options, and sets up the caches for it.
  [[nodiscard]] Result<Graph> prepare(const Model& model, const SessionOptions& options,
                                      const CompileContext& context);

  /// The caches, for the compiler.
  std::vector<ResidentPort> resident_ports();
  void mark_fed(Signature& signature) const;
  bool takes_input(size_t input) const;
  bool takes_output(size_t output) const;
  void reset() { is_fresh_ = true; }

  /// Checks the length and the rows. After a reset, it also loads each cache that has a binding.
  [[nodiscard]] Result<> begin_run(BoundInputs inputs);
  /// Copies the caches to any of `outputs` that are bound.
  [[nodiscard]] Result<> end_run(HostOutputs outputs);
  [[nodiscard]] Result<> read(size_t output, HostTensor& into);

 private:
  /// A dynamic dimension of an input. The rewrite took it for the number of tokens.
  struct TokenAxis {
    std::string name;
    size_t input;
    size_t axis;
  };

  DecoderPorts ports_;
  std::vector<TokenAxis> token_axes_;
  size_t length_input_ = 0;  ///< `logits_rows` follows it.
  std::deque<ResidentTensor> tensors_;
  bool is_fresh_ = true;
};

}  // namespace tenon::core
