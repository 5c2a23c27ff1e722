#include "import/hyperparameters.hpp"

#include <cmath>

namespace tenon::gguf {
namespace {

constexpr Architecture architectures[] = {
    {.name = "llama", .is_interleaved = true},
    {.name = "qwen2"},
    {.name = "qwen3", .normalizes_heads = true},
};

// Reads the keys that start with the architecture's name.
class ArchitectureKeys {
 public:
  ArchitectureKeys(const ModelFile& file, std::string_view architecture)
      : file_(&file), prefix_(concat(architecture, '.')) {}

  template <class T>
  Result<T> value(const std::string& key, const std::optional<T>& fallback = {}) const {
    return file_->value(prefix_ + key, fallback);
  }

  // The limit is above any real model's sizes, and keeps their products from overflowing.
  Result<int64_t> size(const std::string& key, std::optional<int64_t> fallback = {}) const {
    Result<int64_t> found = value(key, fallback);
    if (found && (*found < 1 || *found > 1 << 20)) return impossible(key, *found);
    return found;
  }

  Result<float> non_negative(const std::string& key, std::optional<float> fallback = {}) const {
    Result<float> found = value(key, fallback);
    if (found && (*found < 0 || !std::isfinite(*found))) return impossible(key, *found);
    return found;
  }

  // Fails if the key is there with another value, which would ask for `feature`.
  template <class T>
  Status require(const std::string& key, T usual, std::string_view feature) const {
    TENON_TRY_ASSIGN(const T found, value<T>(key, usual));
    if (found == usual) return {};
    return unsupported(feature, " is not supported ('", prefix_, key, "' is ", found, ")");
  }

  template <class T>
  Error impossible(const std::string& key, T number) const {
    return invalid("the key '", prefix_, key, "' cannot be ", number);
  }

 private:
  const ModelFile* file_;
  std::string prefix_;
};

Status check_whole_model(const ModelFile& file) {
  TENON_TRY_ASSIGN(const int64_t parts, file.value<int64_t>("split.count", 1));
  if (parts > 1)
    return unsupported("a split file is not supported; join its ", parts,
                       " parts with 'llama-gguf-split --merge'");
  TENON_TRY_ASSIGN(const auto type, file.value<std::string>("general.type", "model"));
  if (type != "model") return unsupported("its 'general.type' is '", type, "', not 'model'");
  if (file.keys.contains("prism.hadamard.version"))
    return unsupported("weights with a Hadamard transform are not supported");
  return {};
}

Result<Architecture> find_architecture(const ModelFile& file) {
  TENON_TRY_ASSIGN(const auto name, file.value<std::string>("general.architecture"));
  std::vector<std::string_view> names;
  for (const Architecture& architecture : architectures) {
    if (architecture.name == name) return architecture;
    names.push_back(architecture.name);
  }
  return unsupported("the architecture '", name, "' is not supported, only ", names);
}

Status read_attention(const ArchitectureKeys& keys, Hyperparameters& model) {
  TENON_TRY_ASSIGN(model.heads, keys.size("attention.head_count"));
  TENON_TRY_ASSIGN(model.key_value_heads, keys.size("attention.head_count_kv", model.heads));
  TENON_TRY_ASSIGN(model.head_size, keys.size("attention.key_length", model.width / model.heads));
  if (model.head_size % 2 != 0) return keys.impossible("attention.key_length", model.head_size);
  TENON_TRY(keys.require("attention.value_length", model.head_size,
                         "a head size that differs between keys and values"));
  return keys.require<int64_t>("attention.causal", 1, "attention that is not causal");
}

Status read_rope(const ArchitectureKeys& keys, Hyperparameters& model) {
  TENON_TRY(keys.require("rope.dimension_count", model.head_size, "rotating a part of each head"));
  TENON_TRY_ASSIGN(model.rope_base, keys.non_negative("rope.freq_base", 10000.0F));
  if (model.rope_base == 0) return keys.impossible("rope.freq_base", 0);
  TENON_TRY_ASSIGN(const auto scaling, keys.value<std::string>("rope.scaling.type", "linear"));
  if (scaling != "none" && scaling != "linear")
    return unsupported("the rope scaling '", scaling, "' is not supported, only 'linear'");
  TENON_TRY(keys.require("rope.scaling.attn_factor", 1.0F, "a rotation that also scales"));
  TENON_TRY_ASSIGN(const float old_factor, keys.non_negative("rope.scale_linear", 0.0F));
  TENON_TRY_ASSIGN(const float factor, keys.non_negative("rope.scaling.factor", old_factor));
  if (scaling == "linear" && factor != 0) model.rope_factor = factor;
  return {};
}

}  // namespace

Result<Hyperparameters> Hyperparameters::read(const ModelFile& file) {
  Hyperparameters model;
  TENON_TRY(check_whole_model(file));
  TENON_TRY_ASSIGN(model.architecture, find_architecture(file));
  const ArchitectureKeys keys(file, model.architecture.name);
  TENON_TRY(keys.require<int64_t>("expert_count", 0, "a mixture of experts"));
  TENON_TRY_ASSIGN(model.layers, keys.size("block_count"));
  TENON_TRY_ASSIGN(model.width, keys.size("embedding_length"));
  TENON_TRY_ASSIGN(model.feed_forward_width, keys.size("feed_forward_length"));
  TENON_TRY_ASSIGN(model.epsilon, keys.non_negative("attention.layer_norm_rms_epsilon"));
  TENON_TRY(read_attention(keys, model));
  TENON_TRY(read_rope(keys, model));
  return model;
}

}  // namespace tenon::gguf
