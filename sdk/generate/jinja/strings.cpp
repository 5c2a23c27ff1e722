#include "jinja/strings.hpp"

#include <cstring>
#include <set>

#include "base/utf8.hpp"

namespace tenon::generate::jinja {
namespace {

constexpr size_t not_found = std::string_view::npos;

bool is_given(const Value& argument) { return !argument.is(Kind::undefined, Kind::none); }

/// How many times to split or replace. Absent or negative is without limit.
size_t count_limit(const Value& count) {
  return is_given(count) && count.integer() >= 0 ? static_cast<size_t>(count.integer()) : SIZE_MAX;
}

Text strip(const Text& text, const Value& characters, bool strips_left, bool strips_right) {
  std::set<char32_t> listed;
  if (is_given(characters))
    for (const Value& character : Value(characters.text()).iterate())
      listed.insert(first_character(character.text().view()).code);
  const auto is_stripped = [&](char32_t code) {
    return is_given(characters) ? listed.contains(code) : is_python_space(code);
  };
  const size_t start = strips_left ? leading_size(text.view(), is_stripped) : 0;
  const std::string_view rest = text.view().substr(start);
  return text.substr(start, rest.size() - (strips_right ? trailing_size(rest, is_stripped) : 0));
}

void add_part(Items& parts, Text part) {
  check_size(parts.size() * sizeof(Value));
  parts.emplace_back(std::move(part));
}

Items split_at(const Text& text, std::string_view separator, size_t limit) {
  if (separator.empty()) refuse("an empty separator");
  Items parts;
  size_t start = 0;
  for (size_t at = 0; parts.size() < limit; start = at + separator.size()) {
    at = find_text(text.view(), separator, start);
    if (at == not_found) break;
    add_part(parts, text.substr(start, at - start));
  }
  add_part(parts, text.substr(start));
  return parts;
}

Items split_words(const Text& text, size_t limit) {
  const auto is_in_word = [](char32_t code) { return !is_python_space(code); };
  Items words;
  for (size_t at = 0;; at += words.back().size()) {
    at += leading_size(text.view().substr(at), is_python_space);
    const std::string_view rest = text.view().substr(at);
    if (rest.empty()) return words;
    add_part(words,
             text.substr(at, words.size() < limit ? leading_size(rest, is_in_word) : not_found));
  }
}

/// Python's case mappings of other letters depend on their neighbours, and may change the length.
Text change_case(const Text& text, std::string_view method) {
  Text result;
  bool follows_letter = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char byte = text.view()[at];
    if (static_cast<uint8_t>(byte) > 127) refuse('\'', method, "' of text that is not ASCII");
    const auto lower = static_cast<char>(byte | 32);
    const bool is_letter = lower >= 'a' && lower <= 'z';
    const bool is_raised = method == "upper" || (method == "capitalize" && at == 0) ||
                           (method == "title" && !follows_letter);
    if (is_letter) byte = is_raised ? static_cast<char>(lower - 32) : lower;
    result.append({&byte, 1}, text.origin(at));
    follows_letter = is_letter;
  }
  return result;
}

bool has_affix(std::string_view text, const Value& affixes, bool at_start) {
  const Items choices = affixes.is(Kind::tuple) ? affixes.items() : Items{affixes};
  return std::ranges::any_of(choices, [&](const Value& affix) {
    return at_start ? text.starts_with(affix.text().view()) : text.ends_with(affix.text().view());
  });
}

Value position_of(const Text& text, const Value& part) {
  const size_t at = find_text(text.view(), part.text().view());
  return at == not_found ? int64_t{-1} : static_cast<int64_t>(Value(text.substr(0, at)).length());
}

}  // namespace

bool is_python_space(char32_t code) { return is_white_space(code) || (code >= 28 && code < 32); }

size_t find_text(std::string_view text, std::string_view part, size_t from) {
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found ? static_cast<size_t>(static_cast<const char*>(found) - text.data()) : not_found;
}

void append_bounded(Text& text, const Text& part) {
  check_size(text.size() + part.size());
  text.append(part);
}

Text join(const Items& strings, const Text& separator) {
  Text result;
  for (const Value& string : strings) {
    if (&string != strings.data()) append_bounded(result, separator);
    append_bounded(result, string.text());
  }
  return result;
}

std::optional<Value> call_string_method(std::string_view name, const Text& text,
                                        const Arguments& arguments) {
  if (name == "strip" || name == "lstrip" || name == "rstrip")
    return strip(text, arguments.take("chars")[0], name != "rstrip", name != "lstrip");
  if (name == "startswith" || name == "endswith")
    return has_affix(text.view(), arguments.take("affix")[0], name == "startswith");
  if (name == "upper" || name == "lower" || name == "capitalize" || name == "title") {
    arguments.take();
    return change_case(text, name);
  }
  if (name == "split") {
    const auto [separator, count] = arguments.take("sep", "maxsplit");
    return Value::container(Kind::list,
                            is_given(separator)
                                ? split_at(text, separator.text().view(), count_limit(count))
                                : split_words(text, count_limit(count)));
  }
  if (name == "replace") {
    const auto [from, to, count] = arguments.take("old", "new", "count");
    return join(split_at(text, from.text().view(), count_limit(count)), to.text());
  }
  if (name == "join") return join(arguments.take("iterable")[0].iterate(), text);
  if (name == "find") return position_of(text, arguments.take("sub")[0]);
  return std::nullopt;
}

}  // namespace tenon::generate::jinja
