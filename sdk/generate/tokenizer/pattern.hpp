#pragma once

#include <tenon/cpp/result.hpp>

#include <memory>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;

namespace tenon::generate {

/// A string or a regular expression to search for. It never matches empty text.
class Pattern {
 public:
  /// The searched text is cut into these, in order and without gaps.
  struct Segment {
    size_t start;
    size_t size;
    bool is_match;
  };

  static Result<Pattern> literal(std::string_view text);
  /// `source` is in Oniguruma's syntax, which tokenizer.json uses. Constructs to which PCRE2 would
  /// give another meaning are refused.
  static Result<Pattern> regex(std::string_view source);

  /// `text` must be valid UTF-8.
  Result<std::vector<Segment>> segments(std::string_view text) const;

 private:
  static Result<Pattern> compile(std::string_view source, uint32_t options);

  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace tenon::generate
