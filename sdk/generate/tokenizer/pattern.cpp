#include "tokenizer/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cctype>

#include "tokenizer/recent_characters.hpp"

namespace tenon::generate {
namespace {

std::string pcre2_message(int code) {
  PCRE2_UCHAR message[256] = {};
  pcre2_get_error_message(code, message, sizeof message);
  return reinterpret_cast<const char*>(message);
}

/// The recent characters of a category such as "L" or "Lu", as members of a character class.
std::string recent_members(std::string_view name) {
  std::string members;
  for (const auto& [category, ranges] : recent_characters) {
    if (!category.starts_with(name)) continue;
    members += "\\x{";
    for (const char letter : ranges)
      members += letter == ' ' ? "}\\x{" : letter == '-' ? "}-\\x{" : std::string(1, letter);
    members += '}';
  }
  return members;
}

/// Rewrites a regular expression from Oniguruma's syntax to PCRE2's.
class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view source) : rest_(source) {}

  Result<std::string> translate() {
    while (!rest_.empty()) {
      if (const std::string_view construct = differing_construct(); !construct.empty())
        return unsupported("'", construct, "' is not supported");
      if (rest_.front() == '\\') {
        TENON_TRY(escape());
        continue;
      }
      if (rest_.front() == '[' || rest_.front() == ']') in_class_ = rest_.front() == '[';
      copy(1);
    }
    return result_;
  }

 private:
  std::string_view differing_construct() const {
    static constexpr std::string_view inside[] = {"[", "&&"};
    static constexpr std::string_view outside[] = {"}+", "{,", "(*", "[]", "[^]"};
    static constexpr std::string_view groups[] = {"(?:",  "(?i:", "(?=", "(?!",
                                                  "(?<=", "(?<!", "(?>"};
    for (const std::string_view start : in_class_ ? Span<const std::string_view>(inside) : outside)
      if (rest_.starts_with(start)) return start;
    if (in_class_ || !rest_.starts_with("(?")) return {};
    for (const std::string_view start : groups)
      if (rest_.starts_with(start)) return {};
    return rest_.substr(0, 3);
  }

  Status escape() {
    const char letter = rest_.size() > 1 ? rest_[1] : '\\';
    if (letter == 's' || letter == 'S') {
      // PCRE2's own \s also takes U+180E.
      result_ += letter == 's' ? "\\p{White_Space}" : "\\P{White_Space}";
      rest_.remove_prefix(2);
    } else if (letter == 'd') {
      add_members("\\p{Nd}" + recent_members("Nd"), false, 2);
    } else if (letter == 'p' || letter == 'P') {
      return property();
    } else if (std::isalnum(static_cast<uint8_t>(letter)) == 0 ||
               std::string_view("fnrt").find(letter) != std::string_view::npos) {
      copy(2);
    } else {
      return unsupported("'", rest_.substr(0, 2), "' is not supported");
    }
    return {};
  }

  Status property() {
    const size_t end = rest_.find('}');
    if (!rest_.substr(2).starts_with('{') || end == std::string_view::npos)
      return invalid("a property's name needs braces");
    const std::string_view name = rest_.substr(3, end - 3);
    const bool is_negated = rest_[1] == 'P';
    if (is_negated && in_class_) return unsupported("'\\P' inside a class is not supported");
    const bool is_category = name.size() == 1 || name.size() == 2;
    // Any other name is a script's, by which PCRE2 would mean its extensions too.
    std::string members = concat("\\p{", is_category ? "" : "sc:", name, '}');
    if (is_category) members += recent_members(name);
    add_members(members, is_negated, end + 1);
    return {};
  }

  /// Replaces the next `size` bytes with a character class, or with members of the current one.
  void add_members(const std::string& members, bool is_negated, size_t size) {
    result_ += in_class_ ? members : concat(is_negated ? "[^" : "[", members, ']');
    rest_.remove_prefix(size);
  }

  void copy(size_t size) {
    result_ += rest_.substr(0, size);
    rest_.remove_prefix(std::min(size, rest_.size()));
  }

  std::string_view rest_;
  std::string result_;
  bool in_class_ = false;
};

}  // namespace

Result<Pattern> Pattern::literal(std::string_view text) {
  return compile(text, PCRE2_LITERAL).context("the pattern '", text, '\'');
}

Result<Pattern> Pattern::regex(std::string_view source) {
  const Result<std::string> translated = RegexTranslator(source).translate();
  Result<Pattern> pattern =
      translated ? compile("(*LF)" + *translated, PCRE2_UCP | PCRE2_MULTILINE) : translated.error();
  return std::move(pattern).context("the regular expression '", source, '\'');
}

Result<Pattern> Pattern::compile(std::string_view source, uint32_t options) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  Pattern pattern;
  pattern.code_ = {pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                                 options | PCRE2_UTF, &error, &offset, nullptr),
                   pcre2_code_free};
  if (!pattern.code_) return unsupported(pcre2_message(error));
  uint32_t matches_empty = 0;
  pcre2_pattern_info(pattern.code_.get(), PCRE2_INFO_MATCHEMPTY, &matches_empty);
  if (matches_empty) return unsupported("one that can match empty text is not supported");
  pcre2_jit_compile(pattern.code_.get(), PCRE2_JIT_COMPLETE);  // If this fails, it is interpreted.
  return pattern;
}

Result<std::vector<Pattern::Segment>> Pattern::segments(std::string_view text) const {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) return fail(TENON_OUT_OF_MEMORY, "out of memory");
  const PCRE2_SIZE* found = pcre2_get_ovector_pointer(match.get());
  std::vector<Segment> segments;
  size_t at = 0;
  while (at < text.size()) {
    const int outcome = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()),
                                    text.size(), at, PCRE2_NO_UTF_CHECK, match.get(), nullptr);
    if (outcome == PCRE2_ERROR_NOMATCH) break;
    if (outcome < 0) return invalid("cannot split the text: ", pcre2_message(outcome));
    if (found[0] > at) segments.push_back({at, found[0] - at, false});
    segments.push_back({found[0], found[1] - found[0], true});
    at = found[1];
  }
  if (at < text.size()) segments.push_back({at, text.size() - at, false});
  return segments;
}

}  // namespace tenon::generate
