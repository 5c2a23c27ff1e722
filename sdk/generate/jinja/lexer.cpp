#include "jinja/lexer.hpp"

#include <charconv>

#include "base/utf8.hpp"
#include "jinja/strings.hpp"

namespace tenon::generate::jinja {
namespace {

bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }
bool is_name_character(char32_t code) {
  return is_digit(code) || code == '_' || ((code | 32U) >= 'a' && (code | 32U) <= 'z');
}

/// Jinja writes every line end as "\n", and drops one at the end.
std::string with_plain_line_ends(std::string_view source) {
  std::string text;
  for (size_t at = 0; at < source.size(); ++at)
    if (!source.substr(at).starts_with("\r\n")) text += source[at] == '\r' ? '\n' : source[at];
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source), rest_(source) {}

  std::vector<Token> run() try {
    while (!rest_.empty()) data_and_tag();
    add(Type::end, "");
    return std::move(tokens_);
  } catch (Fault& fault) {
    fault.line = line_;
    throw;
  }

 private:
  using Type = Token::Type;

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    line_ += static_cast<size_t>(std::ranges::count(taken, '\n'));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }
  void skip_spaces() { take(leading_size(rest_, is_python_space)); }
  void add(Type type, std::string_view text) {
    tokens_.push_back({type, std::string(text), line_});
  }

  size_t next_tag() const {
    size_t at = rest_.find('{');
    while (at < rest_.size() - 1 && rest_.substr(at + 1, 1).find_first_of("{%#") != 0)
      at = rest_.find('{', at + 1);
    return at < rest_.size() - 1 ? at : rest_.size();
  }

  void data_and_tag() {
    const bool starts_line =
        rest_.size() == source_.size() || source_[source_.size() - rest_.size() - 1] == '\n';
    std::string_view data = take(next_tag());
    const std::string_view opening = take(2);
    const size_t spaces = trailing_size(data, is_python_space);
    const size_t last_line = data.rfind('\n') + 1;
    if (skip("-")) {
      data.remove_suffix(spaces);
    } else if (!skip("+") && !opening.empty() && opening != "{{" &&
               (last_line > 0 || starts_line) && spaces >= data.size() - last_line) {
      data = data.substr(0, last_line);
    }
    if (!data.empty()) add(Type::data, data);
    if (opening == "{#") {
      comment();
    } else if (!opening.empty()) {
      add(opening == "{{" ? Type::open_output : Type::open_tag, opening);
      inside_tag(opening == "{{" ? "}}" : "%}");
    }
  }

  void comment() {
    const size_t end = rest_.find("#}");
    if (end == std::string_view::npos) reject("a comment is not closed");
    const bool has_sign = end > 0 && (rest_[end - 1] == '-' || rest_[end - 1] == '+');
    take(has_sign ? end - 1 : end);
    close("#}");
  }

  bool close(const std::string& closing) {
    const bool is_output = closing == "}}";
    if (skip('-' + closing)) {
      skip_spaces();
    } else if (skip(closing)) {
      if (!is_output) skip("\n");
    } else {
      return !is_output && skip('+' + closing);
    }
    return true;
  }

  void inside_tag(const std::string& closing) {
    ptrdiff_t open_braces = 0;
    for (skip_spaces(); open_braces > 0 || !close(closing); skip_spaces()) {
      if (rest_.empty()) reject("a tag has no '", closing, '\'');
      const char32_t first = first_character(rest_).code;
      open_braces += (first == '{') - (first == '}');
      if (first == '"' || first == '\'') {
        string();
      } else if (is_digit(first)) {
        number();
      } else if (is_name_character(first)) {
        add(Type::name, take(leading_size(rest_, is_name_character)));
      } else {
        symbol();
      }
    }
    add(Type::close, closing);
  }

  void symbol() {
    static constexpr std::string_view pairs[] = {"//", "**", "==", "!=", ">=", "<="};
    const bool is_pair = std::ranges::count(pairs, rest_.substr(0, 2)) > 0;
    add(Type::symbol, take(is_pair ? 2 : first_character(rest_).size));
  }

  /// Takes any letters too, so that the parser can refuse forms such as 0x10 by name.
  void number() {
    size_t size = leading_size(rest_, is_name_character);
    const bool is_index = tokens_.back().type == Type::symbol && tokens_.back().text == ".";
    if (!is_index && size + 1 < rest_.size() && rest_[size] == '.' &&
        is_digit(static_cast<uint8_t>(rest_[size + 1])))
      size += 1 + leading_size(rest_.substr(size + 1), is_name_character);
    add(Type::number, take(size));
  }

  void string() {
    const std::string_view quote = take(1);
    std::string text;
    while (!skip(quote)) {
      if (rest_.size() < 2) reject("a string is not closed");
      if (skip("\\")) {
        escape(text);
      } else {
        text += take(1);
      }
    }
    add(Type::string, text);
  }

  void escape(std::string& text) {
    constexpr std::string_view letters = "abfnrtv\\'\"";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
    const char letter = take(1).front();
    if (const size_t at = letters.find(letter); at != std::string_view::npos) {
      text += meanings[at];
    } else if (const size_t width = std::string_view("xuU").find(letter); width < 3) {
      const std::string_view digits = take(size_t{2} << width);
      uint32_t code = 0;
      const char* end = std::from_chars(digits.begin(), digits.end(), code, 16).ptr;
      if (end != digits.end() || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        reject("a string has an escape that is not a character");
      append_utf8(text, code);
    } else if (letter == 'N' || is_digit(static_cast<uint8_t>(letter)) ||
               static_cast<uint8_t>(letter) > 127) {
      refuse("an escape by name, in octal or of a non-ASCII character");
    } else if (letter != '\n') {
      text += {'\\', letter};
    }
  }

  std::string_view source_;
  std::string_view rest_;
  size_t line_ = 1;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> lex(std::string_view source) {
  return Lexer(with_plain_line_ends(source)).run();
}

}  // namespace tenon::generate::jinja
