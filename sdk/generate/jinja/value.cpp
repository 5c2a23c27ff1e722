#include "jinja/value.hpp"

#include <bit>

#include "base/utf8.hpp"

namespace tenon::generate::jinja {

struct Value::Contents {
  Text text;
  Items items;
  size_t deep_size = 0;
  size_t depth = 0;
  bool is_consumed = false;
};

Value::Value(Text text) : kind_(Kind::string), contents_(std::make_shared<Contents>()) {
  check_size(text.size());
  contents_->deep_size = text.size();
  contents_->text = std::move(text);
}

Value Value::real(double value) { return handle(Kind::real, std::bit_cast<uint64_t>(value)); }

Value Value::handle(Kind kind, size_t index) {
  Value value;
  value.kind_ = kind;
  value.integer_ = static_cast<int64_t>(index);
  return value;
}

Value Value::container(Kind kind, Items items) {
  constexpr size_t max_depth = 40;
  Value value = handle(kind, 0);
  Contents& contents = *(value.contents_ = std::make_shared<Contents>());
  for (const Value& item : items) {
    contents.deep_size += sizeof item + item.deep_size();
    contents.depth = std::max(contents.depth, item.contents_ ? item.contents_->depth + 1 : 1);
  }
  check_size(contents.deep_size);
  if (contents.depth > max_depth) reject("a value nests over ", max_depth, " levels deep");
  contents.items = std::move(items);
  return value;
}

const char* Value::type_name() const {
  static constexpr const char* names[] = {"an undefined value",
                                          "none",
                                          "a boolean",
                                          "an integer",
                                          "a float",
                                          "a string",
                                          "a list",
                                          "a tuple",
                                          "a view",
                                          "a generator",
                                          "a dict",
                                          "a namespace",
                                          "a function"};
  return names[static_cast<size_t>(kind_)];
}

int64_t Value::integer() const {
  if (!is_integer()) reject("expected an integer, not ", type_name());
  return integer_;
}

double Value::number() const {
  if (!is_number()) reject("expected a number, not ", type_name());
  return is(Kind::real) ? std::bit_cast<double>(integer_) : static_cast<double>(integer_);
}

const Text& Value::text() const {
  if (!is(Kind::string)) reject("expected a string, not ", type_name());
  return contents_->text;
}

const Items& Value::items() const {
  if (!is_container()) reject("expected a list, not ", type_name());
  return contents_->items;
}

bool Value::is_true() const {
  if (is(Kind::generator, Kind::space, Kind::function)) return true;
  return is_number() ? number() != 0 : size() > 0;
}

Items Value::iterate() const {
  Items visited;
  if (is(Kind::string)) {
    check_size(text().size() * sizeof(Value));
    for (size_t at = 0; at < text().size(); at += visited.back().size())
      visited.emplace_back(text().substr(at, first_character(text().view().substr(at)).size));
  } else if (is(Kind::dict)) {
    for (size_t at = 0; at < items().size(); at += 2) visited.push_back(items()[at]);
  } else if (is_defined()) {
    visited = items();
    if (is(Kind::generator) && std::exchange(contents_->is_consumed, true))
      refuse("using a generator twice");
  }
  return visited;
}

size_t Value::length() const {
  if (is(Kind::generator)) reject("a generator has no length");
  if (!is(Kind::string)) return is_defined() ? items().size() / (is(Kind::dict) ? 2 : 1) : 0;
  const auto starts_character = [](char byte) { return static_cast<uint8_t>(byte) >> 6U != 2; };
  return static_cast<size_t>(std::ranges::count_if(text().view(), starts_character));
}

const Value* Value::find(std::string_view key) const {
  for (size_t at = 0; at < items().size(); at += 2)
    if (items()[at].is(Kind::string) && items()[at].text().view() == key) return &items()[at + 1];
  return nullptr;
}

size_t Value::size() const {
  return contents_ ? contents_->text.size() + contents_->items.size() * sizeof(Value) : 0;
}

size_t Value::deep_size() const { return contents_ ? contents_->deep_size : 0; }

bool Value::operator==(const Value& other) const {
  if (is_integer() && other.is_integer()) return integer_ == other.integer_;
  if (is_number() && other.is_number()) return number() == other.number();
  if (kind_ != other.kind_) return false;
  if (is(Kind::view, Kind::generator)) refuse("comparing ", type_name());
  if (is(Kind::string)) return text().view() == other.text().view();
  if (!is(Kind::dict)) return is_container() ? items() == other.items() : index() == other.index();
  constexpr size_t max_keys = 64;  // The comparison is quadratic.
  if (length() != other.length()) return false;
  if (length() > max_keys) refuse("comparing dicts of over ", max_keys, " keys");
  for (size_t at = 0; at < items().size(); at += 2) {
    if (!items()[at].is(Kind::string)) refuse("comparing dicts whose keys are not strings");
    const Value* value = other.find(items()[at].text().view());
    if (!value || *value != items()[at + 1]) return false;
  }
  return true;
}

void set_entry(Items& entries, Value key, Value value) {
  if (key.is_container()) refuse("a key that is ", key.type_name());
  size_t at = 0;
  while (at < entries.size() && entries[at] != key) at += 2;
  if (at == entries.size()) entries.insert(entries.end(), {std::move(key), Value()});
  entries[at + 1] = std::move(value);
}

Items Arguments::bind(Span<const std::string_view> parameters) const {
  if (positional.size() > parameters.size())
    refuse("a call with ", positional.size(), " arguments, not ", parameters.size(), ',');
  Items values = positional;
  values.resize(parameters.size());
  for (const auto& [name, value] : named) {
    const auto at = static_cast<size_t>(std::ranges::find(parameters, name) - parameters.begin());
    if (at == parameters.size()) refuse("the argument '", name, '\'');
    if (at < positional.size()) reject("the argument '", name, "' is given twice");
    values[at] = value;
  }
  return values;
}

}  // namespace tenon::generate::jinja
