#include "tokenizer/tokenizer_json.hpp"

#include "base/json.hpp"

namespace tenon::generate {
namespace {

/// Takes the vocabulary and the merges as they are parsed, and leaves them out of the document.
/// They are nearly all of the file.
class TokenizerJsonParser final : public JsonBuilder {
 public:
  explicit TokenizerJsonParser(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  bool key(std::string& name) override {
    if (depth() == 1) in_model_ = name == "model";
    if (depth() == 2) section_ = in_model_ ? name : "";
    return JsonBuilder::key(name);
  }
  bool number_unsigned(uint64_t id) override {
    if (!is_in("vocab")) return JsonBuilder::number_unsigned(id);
    return proceed_if(vocabulary_.add(last_key(), static_cast<int64_t>(id)));
  }
  bool string(std::string& value) override {
    if (!is_in("merges")) return JsonBuilder::string(value);
    if (!pair_size_) return value.starts_with("#version") || proceed_if(merges_.add(value));
    if (++*pair_size_ == 1) left_ = value;
    if (pair_size_ == 2) merges_.add(left_, value);
    return true;
  }
  bool start_array(size_t size) override {
    if (!is_in("merges")) return JsonBuilder::start_array(size);
    return !std::exchange(pair_size_, 0) || proceed_if(merges_.not_a_pair());
  }
  bool end_array() override {
    if (!pair_size_) return JsonBuilder::end_array();
    return std::exchange(pair_size_, std::nullopt) == 2 || proceed_if(merges_.not_a_pair());
  }

  const MergeList& merges() const { return merges_; }

 private:
  bool is_in(std::string_view section) const {
    return depth() == 3 && in_model_ && section_ == section;
  }

  Vocabulary& vocabulary_;
  MergeList merges_;
  std::string section_;
  bool in_model_ = false;
  std::optional<int> pair_size_;  ///< Set inside a merge that is written as a list.
  std::string left_;
};

std::string text_at(const Json& object, const char* key) {
  return object.at(key).get<std::string>();
}

bool flag_at(const Json& object, const char* key, bool otherwise = false) {
  const Json& flag = member(object, key);
  return flag.is_null() ? otherwise : flag.get<bool>();
}

bool is_set(const Json& option) {
  return option.is_string() ? !option.get<std::string>().empty() : !option.is_null() && option != 0;
}

/// A replacement is short in any real tokenizer, and a long one would multiply the text's size.
Result<std::string> replacement_at(const Json& step, const char* key) {
  std::string text = text_at(step, key);
  if (text.size() > 16) return unsupported("a '", key, "' of over 16 bytes is not supported");
  return text;
}

Result<Pattern> pattern_of(const Json& step) {
  const Json& pattern = step.at("pattern");
  return pattern.contains("Regex") ? Pattern::regex(text_at(pattern, "Regex"))
                                   : Pattern::literal(text_at(pattern, "String"));
}

/// When Metaspace puts a space before the text: "always", "first" or "never".
std::string prepend_scheme_of(const Json& step) {
  return flag_at(step, "add_prefix_space", true) ? step.value("prepend_scheme", "always") : "never";
}

class TokenizerJsonReader {
 public:
  explicit TokenizerJsonReader(TokenizerSpec& spec) : spec_(spec) {}

  Status read(const Json& file) {
    TENON_TRY(model(file.at("model")));
    TENON_TRY(added_tokens(member(file, "added_tokens")));
    TENON_TRY(steps(member(file, "normalizer"), "normalizers", &TokenizerJsonReader::normalizer));
    TENON_TRY(
        steps(member(file, "pre_tokenizer"), "pretokenizers", &TokenizerJsonReader::pre_tokenizer));
    TENON_TRY(
        steps(member(file, "post_processor"), "processors", &TokenizerJsonReader::post_processor));
    if (member(file, "decoder").is_null())
      spec_.decoding = {.separates_tokens = true, .strips_first_space = true};
    return steps(member(file, "decoder"), "decoders", &TokenizerJsonReader::decoder);
  }

 private:
  using ReadStep = Status (TokenizerJsonReader::*)(const std::string& type, const Json& step);

  /// Reads one step, or those of a Sequence, which are under `list_key`.
  Status steps(const Json& step, const char* list_key, ReadStep read_step) {
    if (step.is_null()) return {};
    const std::string type = text_at(step, "type");
    if (type != "Sequence") return (this->*read_step)(type, step);
    for (const Json& part : step.at(list_key)) TENON_TRY(steps(part, list_key, read_step));
    return {};
  }

  Status model(const Json& model) {
    // Early files do not name the type.
    const std::string type = model.value("type", model.contains("merges") ? "BPE" : "unnamed");
    if (type != "BPE") return unsupported("the model '", type, "' is not supported, only 'BPE'");
    for (const char* option : {"dropout", "continuing_subword_prefix", "end_of_word_suffix"})
      if (is_set(member(model, option)))
        return unsupported("BPE with '", option, "' is not supported");
    if (!model.at("vocab").empty()) return invalid("'vocab' must map each token to its id");
    if (!model.at("merges").empty()) return invalid("'merges' must list pairs of tokens");
    Bpe& bpe = spec_.bpe;
    if (!member(model, "unk_token").is_null())
      bpe.unknown = bpe.vocabulary.find(text_at(model, "unk_token"));
    bpe.fuses_unknown = flag_at(model, "fuse_unk");
    bpe.byte_fallback = flag_at(model, "byte_fallback");
    bpe.ignores_merges = flag_at(model, "ignore_merges");
    return {};
  }

  /// Like Hugging Face, this numbers new tokens in order and ignores the ids in the file.
  Status added_tokens(const Json& tokens) {
    const Vocabulary& vocabulary = spec_.bpe.vocabulary;
    auto next_id = static_cast<TokenId>(vocabulary.size());
    std::map<std::string, AddedToken> seen;
    for (const Json& listed : tokens) {
      AddedToken token{.content = text_at(listed, "content"),
                       .is_special = flag_at(listed, "special"),
                       .is_normalized = flag_at(listed, "normalized"),
                       .is_single_word = flag_at(listed, "single_word"),
                       .strips_left = flag_at(listed, "lstrip"),
                       .strips_right = flag_at(listed, "rstrip")};
      const auto [first, is_new] = seen.emplace(token.content, token);
      if (first->second != token)
        return invalid("the added token '", token.content, "' is listed twice, with other flags");
      if (!is_new || token.content.empty()) continue;
      token.id = vocabulary.find(token.content).value_or(next_id);
      next_id = std::max(next_id, token.id + 1);
      spec_.added_tokens.push_back(std::move(token));
    }
    return {};
  }

  Status normalizer(const std::string& type, const Json& step) {
    static const std::map<std::string, NormalForm> forms{{"NFC", NormalForm::nfc},
                                                         {"NFD", NormalForm::nfd},
                                                         {"NFKC", NormalForm::nfkc},
                                                         {"NFKD", NormalForm::nfkd}};
    if (forms.contains(type)) {
      spec_.normalizers.push_back(unicode_normalizer(forms.at(type)));
    } else if (type == "Prepend") {
      TENON_TRY_ASSIGN(std::string prefix, replacement_at(step, "prepend"));
      spec_.normalizers.push_back(prepend_normalizer(std::move(prefix)));
    } else if (type == "Replace") {
      TENON_TRY_ASSIGN(Pattern pattern, pattern_of(step));
      TENON_TRY_ASSIGN(std::string content, replacement_at(step, "content"));
      spec_.normalizers.push_back(replace_normalizer(std::move(pattern), std::move(content)));
    } else {
      return unsupported("the normalizer '", type, "' is not supported");
    }
    return {};
  }

  Status pre_tokenizer(const std::string& type, const Json& step) {
    if (type == "ByteLevel") return byte_level(step);
    if (type == "Metaspace") return metaspace(step);
    if (type == "Split") return split(step);
    if (type == "WhitespaceSplit") return add_split(Pattern::regex("\\s"), SplitBehavior::removed);
    if (type != "Digits") return unsupported("the pre-tokenizer '", type, "' is not supported");
    return add_split(Pattern::regex(digit_regex), flag_at(step, "individual_digits")
                                                      ? SplitBehavior::isolated
                                                      : SplitBehavior::contiguous);
  }

  Status byte_level(const Json& step) {
    if (flag_at(step, "add_prefix_space", true))
      spec_.pre_tokenizers.push_back(prefix_pre_tokenizer(" ", false));
    if (flag_at(step, "use_regex", true))
      TENON_TRY(add_split(Pattern::regex(gpt2_regex), SplitBehavior::isolated));
    spec_.pre_tokenizers.push_back(byte_level_pre_tokenizer());
    return {};
  }

  Status metaspace(const Json& step) {
    TENON_TRY_ASSIGN(const std::string space, replacement_at(step, "replacement"));
    if (space.empty()) return invalid("Metaspace's 'replacement' is empty");
    spec_.pre_tokenizers.push_back(replace_spaces_pre_tokenizer(space));
    if (const std::string scheme = prepend_scheme_of(step); scheme != "never")
      spec_.pre_tokenizers.push_back(prefix_pre_tokenizer(space, scheme == "first"));
    if (!flag_at(step, "split", true)) return {};
    return add_split(Pattern::literal(space), SplitBehavior::merged_with_next);
  }

  Status split(const Json& step) {
    static const std::map<std::string, SplitBehavior> behaviors{
        {"Removed", SplitBehavior::removed},
        {"Isolated", SplitBehavior::isolated},
        {"MergedWithPrevious", SplitBehavior::merged_with_previous},
        {"MergedWithNext", SplitBehavior::merged_with_next},
        {"Contiguous", SplitBehavior::contiguous}};
    const std::string name = text_at(step, "behavior");
    if (!behaviors.contains(name))
      return unsupported("the Split behavior '", name, "' is not supported");
    return add_split(pattern_of(step), behaviors.at(name), flag_at(step, "invert"));
  }

  Status add_split(const Result<Pattern>& pattern, SplitBehavior behavior, bool inverts = false) {
    TENON_TRY(pattern);
    spec_.pre_tokenizers.push_back(split_pre_tokenizer(*pattern, behavior, inverts));
    return {};
  }

  Status post_processor(const std::string& type, const Json& step) {
    if (type == "ByteLevel") return {};  // It changes only offsets.
    if (!spec_.prefix.empty() || !spec_.suffix.empty())
      return unsupported("a second post-processor that adds tokens is not supported");
    if (type == "TemplateProcessing") return processing_template(step);
    if (type != "RobertaProcessing" && type != "BertProcessing")
      return unsupported("the post-processor '", type, "' is not supported");
    spec_.prefix.push_back(step.at("cls").at(1).get<TokenId>());
    spec_.suffix.push_back(step.at("sep").at(1).get<TokenId>());
    return {};
  }

  Status processing_template(const Json& step) {
    size_t sequences = 0;
    for (const Json& piece : step.at("single")) {
      if (piece.contains("Sequence")) {
        ++sequences;
        continue;
      }
      const std::string name = text_at(piece.at("SpecialToken"), "id");
      for (const Json& id : step.at("special_tokens").at(name).at("ids"))
        (sequences == 0 ? spec_.prefix : spec_.suffix).push_back(id.get<TokenId>());
    }
    if (sequences == 1) return {};
    return unsupported("TemplateProcessing must hold the text once, not ", sequences, " times");
  }

  Status decoder(const std::string& type, const Json& step) {
    TokenDecoding& decoding = spec_.decoding;
    const bool is_first = !std::exchange(has_decoder_, true);
    if (type == "ByteLevel" && is_first) {
      decoding.is_byte_level = is_fused_ = true;
    } else if (type == "Metaspace" && is_first) {
      decoding.space = text_at(step, "replacement");
      decoding.strips_first_space = prepend_scheme_of(step) != "never";
    } else if (type == "Replace" && is_first && step.at("content") == " " &&
               step.at("pattern").contains("String")) {
      decoding.space = text_at(step.at("pattern"), "String");
    } else if (type == "ByteFallback" && !is_fused_) {
      decoding.has_byte_fallback = true;
    } else if (type == "Fuse") {
      is_fused_ = true;
    } else if (type == "Strip" && is_fused_ && step.at("content") == " " && step.at("start") == 1 &&
               step.at("stop") == 0 && !decoding.strips_first_space) {
      decoding.strips_first_space = true;
    } else {
      return unsupported("the decoder ", step.dump(), " is not supported");
    }
    return {};
  }

  TokenizerSpec& spec_;
  bool has_decoder_ = false;
  bool is_fused_ = false;  ///< The decoders so far have joined the tokens into one text.
};

}  // namespace

Result<Tokenizer> read_tokenizer_json(std::string_view text) {
  TokenizerSpec spec;
  TokenizerJsonParser parser(spec.bpe.vocabulary);
  Json::sax_parse(text, &parser);
  TENON_TRY_ASSIGN(const Json file, parser.take_result());
  TENON_TRY(reading_json([&] { return TokenizerJsonReader(spec).read(file); }));
  TENON_TRY_ASSIGN(spec.bpe.merges, parser.merges().resolve(spec.bpe.vocabulary));
  return Tokenizer::create(std::move(spec));
}

}  // namespace tenon::generate
