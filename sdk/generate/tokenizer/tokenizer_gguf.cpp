#include "tokenizer/tokenizer_gguf.hpp"

#include <bit>
#include <cmath>

namespace tenon::generate {
namespace {

enum GgufTokenType : int64_t { normal_token = 1, unknown_token, control_token, user_token };

constexpr std::string_view llama3_regex =
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3})"
    R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view qwen2_regex =
    R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
    R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view tekken_regex =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"(|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

/// GGUF gives only a name for the steps before byte-level BPE. These are the steps that the
/// original tokenizer.json has.
struct ByteLevelFamily {
  std::vector<std::string_view> names;
  std::vector<std::string_view> regexes;
  bool is_nfc = false;
  bool ignores_merges = false;
  bool adds_bos = false;
};

Result<const ByteLevelFamily*> family_named(std::string_view name) {
  static const ByteLevelFamily families[] = {
      {{"gpt-2", "phi-2"}, {gpt2_regex}},
      {{"smollm", "starcoder", "refact"}, {digit_regex, gpt2_regex}},
      {{"qwen2", "deepseek-r1-qwen"}, {qwen2_regex}, true},
      {{"llama-bpe", "llama-v3", "llama3"}, {llama3_regex}, false, true, true},
      {{"tekken"}, {tekken_regex}, false, true, true}};
  for (const ByteLevelFamily& family : families)
    if (std::ranges::count(family.names, name) > 0) return &family;
  if (name.empty()) return unsupported("'tokenizer.ggml.pre' is missing; convert the model again");
  return unsupported("the pre-tokenizer '", name, "' is not supported");
}

/// Maps the highest score to the lowest rank.
uint32_t rank_of_score(float score) {
  const auto bits = std::bit_cast<uint32_t>(score + 0.0F);  // The sum turns -0 into 0.
  return std::signbit(score + 0.0F) ? bits : 0x7FFFFFFFU - bits;
}

class GgufTokenizerReader {
 public:
  explicit GgufTokenizerReader(const Model& model)
      : model_(model), tokens_(key("tokens").texts()), types_(key("token_type").integers()) {}

  Result<Tokenizer> read() {
    const std::string_view kind = key("model").text();
    if (tokens_.empty()) return fail(TENON_NOT_FOUND, "the file has no tokenizer");
    if (kind != "gpt2" && kind != "llama")
      return unsupported("the tokenizer '", kind, "' is not supported, only 'gpt2' and 'llama'");
    TENON_TRY(vocabulary());
    TENON_TRY(kind == "gpt2" ? byte_level() : sentence_piece());
    if (flag("add_bos_token", adds_bos_)) TENON_TRY(add_special("bos", spec_.prefix));
    if (flag("add_eos_token", false)) TENON_TRY(add_special("eos", spec_.suffix));
    return Tokenizer::create(std::move(spec_));
  }

 private:
  AttributeView key(const char* name) const {
    return model_.metadata(concat("tokenizer.ggml.", name));
  }
  bool flag(const char* name, bool otherwise) const {
    return key(name) ? key(name).integer() != 0 : otherwise;
  }
  int64_t type_of(size_t id) const { return types_.empty() ? normal_token : types_[id]; }

  Status check_count(const char* name, size_t count) const {
    if (count == tokens_.size()) return {};
    return invalid("'tokenizer.ggml.", name, "' has ", count, " items for ", tokens_.size(),
                   " tokens");
  }

  Status add_special(const char* role, TokenIds& ids) const {
    const std::optional<TokenId> id = gguf_token_id(model_, role);
    if (!id) return invalid("'tokenizer.ggml.", role, "_token_id' is missing");
    ids.push_back(*id);
    return {};
  }

  Status vocabulary() {
    if (!types_.empty()) TENON_TRY(check_count("token_type", types_.size()));
    spec_.bpe.vocabulary.reserve(tokens_.size());
    for (size_t id = 0; id < tokens_.size(); ++id) {
      spec_.bpe.vocabulary.prefetch(tokens_[std::min(id + 8, tokens_.size() - 1)]);
      TENON_TRY(spec_.bpe.vocabulary.add(tokens_[id], static_cast<int64_t>(id)));
      if (const int64_t type = type_of(id); type >= unknown_token && type <= user_token)
        spec_.added_tokens.push_back({tokens_[id], static_cast<TokenId>(id), type != user_token});
    }
    return {};
  }

  Status byte_level() {
    TENON_TRY_ASSIGN(const ByteLevelFamily* family, family_named(key("pre").text()));
    if (flag("add_space_prefix", false))
      return unsupported("'add_space_prefix' is not supported for byte-level BPE");
    if (family->is_nfc) spec_.normalizers.push_back(unicode_normalizer(NormalForm::nfc));
    for (const std::string_view regex : family->regexes) {
      TENON_TRY_ASSIGN(Pattern pattern, Pattern::regex(regex));
      spec_.pre_tokenizers.push_back(split_pre_tokenizer(std::move(pattern)));
    }
    spec_.pre_tokenizers.push_back(byte_level_pre_tokenizer());
    spec_.bpe.ignores_merges = family->ignores_merges;
    spec_.decoding.is_byte_level = true;
    adds_bos_ = family->adds_bos;
    return listed_merges();
  }

  Status listed_merges() {
    MergeList merges;
    for (const char* pair : key("merges").texts()) TENON_TRY(merges.add(pair));
    TENON_TRY_ASSIGN(spec_.bpe.merges, merges.resolve(spec_.bpe.vocabulary));
    return {};
  }

  Status sentence_piece() {
    if (flag("remove_extra_whitespaces", false))
      return unsupported("'remove_extra_whitespaces' is not supported");
    const std::string space(space_symbol);
    const bool adds_space = flag("add_space_prefix", true);
    if (adds_space) spec_.normalizers.push_back(prepend_normalizer(space));
    spec_.pre_tokenizers.push_back(replace_spaces_pre_tokenizer(space));
    spec_.bpe.unknown = gguf_token_id(model_, "unknown");
    spec_.bpe.fuses_unknown = spec_.bpe.byte_fallback = adds_bos_ = true;
    spec_.decoding = {.has_byte_fallback = true, .space = space, .strips_first_space = adds_space};
    return scored_merges();
  }

  /// SentencePiece merges any two tokens that make a third, the one of best score first.
  Status scored_merges() {
    constexpr size_t max_token_bytes = 2048;
    const Span<const float> scores = key("scores").reals();
    TENON_TRY(check_count("scores", scores.size()));
    const Vocabulary& vocabulary = spec_.bpe.vocabulary;
    std::vector<Merges::Merge> merges;
    for (size_t id = 0; id < tokens_.size(); ++id) {
      if (type_of(id) != normal_token && type_of(id) != user_token) continue;
      const std::string_view token = tokens_[id];
      if (token.size() > max_token_bytes)
        return invalid("token ", id, " has ", token.size(), " bytes");
      for (size_t cut = 1; cut < token.size(); ++cut)
        if (const auto left = vocabulary.find(token.substr(0, cut)))
          if (const auto right = vocabulary.find(token.substr(cut)))
            merges.push_back({*left, *right, static_cast<TokenId>(id), rank_of_score(scores[id])});
    }
    spec_.bpe.merges = Merges(merges);
    return {};
  }

  const Model& model_;
  Span<const char* const> tokens_;
  DimsView types_;
  TokenizerSpec spec_;
  bool adds_bos_ = false;
};

}  // namespace

Result<Tokenizer> read_gguf_tokenizer(const Model& model) {
  return GgufTokenizerReader(model).read();
}

std::optional<TokenId> gguf_token_id(const Model& model, std::string_view role) {
  const AttributeView id = model.metadata(concat("tokenizer.ggml.", role, "_token_id"));
  if (!id.is(TENON_ATTRIBUTE_INT) || id.integer() < 0 || id.integer() > Vocabulary::max_id)
    return std::nullopt;
  return static_cast<TokenId>(id.integer());
}

}  // namespace tenon::generate
