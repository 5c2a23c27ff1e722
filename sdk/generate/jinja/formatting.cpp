#include "jinja/formatting.hpp"

#include <utf8proc.h>

#include <charconv>
#include <cmath>

#include "base/utf8.hpp"
#include "jinja/strings.hpp"

namespace tenon::generate::jinja {
namespace {

std::string real_text(double value) {
  if (!std::isfinite(value)) refuse("writing a float that is not finite");
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  char digits[48];
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text(digits, std::to_chars(digits, std::end(digits), value, format).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string hex_escape(char letter, char32_t code, size_t width) {
  char digits[8];
  const std::string text(digits, std::to_chars(digits, std::end(digits), uint32_t{code}, 16).ptr);
  return concat('\\', letter, std::string(width - text.size(), '0'), text);
}

/// Writes a value as Python's repr or json.dumps does.
struct Writer {
  void write(const Value& value, size_t depth) {
    check_size(out.size());
    if (value.is(Kind::string)) {
      quote(value.text());
    } else if (value.is(Kind::list, Kind::tuple, Kind::dict)) {
      container(value, depth);
    } else {
      out.append(scalar(value));
    }
  }

  std::string scalar(const Value& value) const {
    switch (value.kind()) {
      case Kind::none:
        return is_json ? "null" : "None";
      case Kind::boolean:
        return value.is_true() ? (is_json ? "true" : "True") : (is_json ? "false" : "False");
      case Kind::integer:
        return concat(value.integer());
      case Kind::real:
        return real_text(value.number());
      default:
        refuse("writing ", value.type_name());
    }
  }

  void container(const Value& value, size_t depth) {
    const bool is_dict = value.is(Kind::dict);
    const bool is_tuple = value.is(Kind::tuple) && !is_json;
    const std::string_view brackets = is_dict ? "{}" : is_tuple ? "()" : "[]";
    Items items = is_dict ? entries_of(value) : value.items();
    if (is_dict && sorts_keys)
      std::ranges::sort(items, {}, [](const Value& pair) { return pair.items()[0].text().view(); });
    out.append(brackets.substr(0, 1));
    for (const Value& item : items) {
      if (&item != items.data()) append_bounded(out, item_separator);
      new_line(depth + 1);
      if (is_dict) key(item.items()[0]);
      write(is_dict ? item.items()[1] : item, depth + 1);
    }
    if (is_tuple && items.size() == 1) out.append(",");
    if (!items.empty()) new_line(depth);
    out.append(brackets.substr(1));
  }

  void key(const Value& key) {
    if (is_json && !key.is(Kind::string)) {
      quote(Text(scalar(key)));
    } else {
      write(key, 0);
    }
    append_bounded(out, key_separator);
  }

  void new_line(size_t depth) {
    if (indent) out.append('\n' + std::string(*indent * depth, ' '));
  }

  void quote(const Text& text) {
    const std::string_view bytes = text.view();
    const auto has = [bytes](char mark) { return bytes.find(mark) != std::string_view::npos; };
    const std::string_view mark = is_json || (has('\'') && !has('"')) ? "\"" : "'";
    out.append(mark);
    for (size_t at = 0; at < bytes.size();) {
      const auto [code, size] = first_character(bytes.substr(at));
      const std::string escaped = escape(code, mark.front());
      out.append(escaped.empty() ? bytes.substr(at, size) : escaped, text.origin(at));
      at += size;
    }
    out.append(mark);
  }

  /// Empty if the character is written as it is.
  std::string escape(char32_t code, char mark) const {
    if (code == '\\' || code == static_cast<char32_t>(mark)) return {'\\', static_cast<char>(code)};
    const std::u32string_view named = is_json ? U"\n\r\t\b\f" : U"\n\r\t";
    if (const size_t at = named.find(code); at < named.size()) return {'\\', "nrtbf"[at]};
    if (is_json) return json_escape(code);
    const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
    if (code == ' ' || (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS))
      return "";
    if (code > 0xFFFF) return hex_escape('U', code, 8);
    return code > 0xFF ? hex_escape('u', code, 4) : hex_escape('x', code, 2);
  }

  std::string json_escape(char32_t code) const {
    if (code >= ' ' && (code < 127 || !is_ascii_only)) return "";
    if (code <= 0xFFFF) return hex_escape('u', code, 4);
    const char32_t offset = code - 0x10000;
    return hex_escape('u', 0xD800 + offset / 1024, 4) + hex_escape('u', 0xDC00 + offset % 1024, 4);
  }

  bool is_json = false;
  bool is_ascii_only = false;
  bool sorts_keys = false;
  std::optional<size_t> indent{};
  Text item_separator{", "};
  Text key_separator{": "};
  Text out{};
};

}  // namespace

Value to_string(const Value& value) {
  if (value.is(Kind::string)) return value;
  Writer writer;
  if (value.is_defined()) writer.write(value, 0);
  return std::move(writer.out);
}

Value to_json(const Value& value, const Arguments& arguments) {
  const auto [ensure_ascii, indent, separators, sort_keys] =
      arguments.take("ensure_ascii", "indent", "separators", "sort_keys");
  Writer writer{true, ensure_ascii.is_true(), sort_keys.is_true()};
  if (!indent.is(Kind::undefined, Kind::none)) {
    if (indent.integer() < 0 || indent.integer() > 64) refuse("an indent of ", indent.integer());
    writer.indent = static_cast<size_t>(indent.integer());
    writer.item_separator = Text(",");
  }
  if (separators.is_true()) {
    if (separators.items().size() != 2) reject("'separators' must be two strings");
    writer.item_separator = separators.items()[0].text();
    writer.key_separator = separators.items()[1].text();
  }
  writer.write(value, 0);
  return std::move(writer.out);
}

Items entries_of(const Value& dict) {
  if (!dict.is(Kind::dict)) reject("expected a dict, not ", dict.type_name());
  const Items& items = dict.items();
  Items entries;
  for (size_t at = 0; at < items.size(); at += 2)
    entries.push_back(Value::container(Kind::tuple, {items[at], items[at + 1]}));
  return entries;
}

}  // namespace tenon::generate::jinja
