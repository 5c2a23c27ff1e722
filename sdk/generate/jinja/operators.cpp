#include "jinja/operators.hpp"

#include "base/utf8.hpp"
#include "jinja/formatting.hpp"
#include "jinja/strings.hpp"

namespace tenon::generate::jinja {
namespace {

Value integer_arithmetic(std::string_view symbol, int64_t left, int64_t right) {
  int64_t result = 0;
  bool overflows = false;
  if (symbol == "+") {
    overflows = __builtin_add_overflow(left, right, &result);
  } else if (symbol == "-") {
    overflows = __builtin_sub_overflow(left, right, &result);
  } else if (symbol == "*") {
    overflows = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    reject("division by zero");
  } else if (left == INT64_MIN) {
    overflows = true;
  } else {
    // Python rounds the quotient down.
    const bool rounded_up = left % right != 0 && (left < 0) != (right < 0);
    result = symbol == "%" ? left % right + (rounded_up ? right : 0) : left / right - rounded_up;
  }
  if (overflows) refuse("an integer of over 64 bits");
  return result;
}

Value real_arithmetic(std::string_view symbol, double left, double right) {
  if (symbol == "+") return Value::real(left + right);
  if (symbol == "-") return Value::real(left - right);
  if (symbol == "*") return Value::real(left * right);
  if (symbol != "/") refuse('\'', symbol, "' of floats");
  if (right == 0) reject("division by zero");
  return Value::real(left / right);
}

/// Joins strings, lists or tuples, all of the first one's kind.
Value concatenate(const Items& parts) {
  if (parts.front().is(Kind::string)) return join(parts, Text());
  Items items;
  for (const Value& part : parts)
    items.insert(items.end(), part.items().begin(), part.items().end());
  return Value::container(parts.front().kind(), std::move(items));
}

bool is_sequence(const Value& value) { return value.is(Kind::string, Kind::list, Kind::tuple); }

Value repeat(const Value& sequence, int64_t count, Budget& budget) {
  if (count <= 0) return sequence.is(Kind::string) ? Text() : Value::container(sequence.kind(), {});
  const auto copies = static_cast<size_t>(count);
  check_size(copies);
  check_size(copies * std::max(sequence.size(), sizeof sequence));
  budget.spend(copies * sizeof sequence);
  return concatenate(Items(copies, sequence));
}

Value arithmetic(std::string_view symbol, const Value& left, const Value& right, Budget& budget) {
  if (left.is_integer() && right.is_integer() && symbol != "/")
    return integer_arithmetic(symbol, left.integer(), right.integer());
  if (left.is_number() && right.is_number())
    return real_arithmetic(symbol, left.number(), right.number());
  if (symbol == "+" && is_sequence(left) && left.kind() == right.kind())
    return concatenate({left, right});
  if (symbol == "*" && is_sequence(left)) return repeat(left, right.integer(), budget);
  if (symbol == "*" && is_sequence(right)) return repeat(right, left.integer(), budget);
  if (symbol == "%" && left.is(Kind::string)) refuse("formatting with '%'");
  reject('\'', symbol, "' cannot take ", left.type_name(), " and ", right.type_name());
}

bool is_ordered(std::string_view symbol, const Value& left, const Value& right) {
  std::partial_ordering order = std::partial_ordering::unordered;
  if (left.is(Kind::string)) {
    order = left.text().view() <=> right.text().view();
  } else if (left.is_integer() && right.is_integer()) {
    order = left.integer() <=> right.integer();
  } else {
    order = left.number() <=> right.number();
  }
  if (std::is_eq(order)) return symbol.ends_with('=');
  return symbol.starts_with('<') ? std::is_lt(order) : std::is_gt(order);
}

bool contains(const Value& whole, const Value& part) {
  if (whole.is(Kind::string))
    return find_text(whole.text().view(), part.text().view()) != std::string_view::npos;
  const Items items = whole.iterate();
  return std::ranges::find(items, part) != items.end();
}

/// Where each character starts, and where the last one ends.
std::vector<uint32_t> character_offsets(std::string_view text) {
  std::vector<uint32_t> offsets{0};
  for (size_t at = 0; at < text.size(); offsets.push_back(static_cast<uint32_t>(at)))
    at += first_character(text.substr(at)).size;
  return offsets;
}

const Value* find_entry(const Value& dict, const Value& key) {
  const Items& items = dict.items();
  for (size_t at = 0; at < items.size(); at += 2)
    if (items[at] == key) return &items[at + 1];
  return nullptr;
}

std::optional<Value> call_dict_method(std::string_view name, const Value& dict,
                                      const Arguments& arguments) {
  if (name == "get") {
    const auto [key, otherwise] = arguments.take("key", "default");
    if (const Value* value = find_entry(dict, key)) return *value;
    return arguments.positional.size() > 1 ? otherwise : Value::none();
  }
  if (name != "items" && name != "keys" && name != "values") return std::nullopt;
  arguments.take();
  Items items = entries_of(dict);
  if (name != "items")
    for (Value& entry : items) entry = Value(entry.items()[name == "keys" ? 0 : 1]);
  return Value::container(Kind::view, std::move(items));
}

}  // namespace

Value apply_operator(std::string_view symbol, const Value& left, const Value& right,
                     Budget& budget) {
  if (symbol == "in") {
    budget.spend(right.is(Kind::dict) ? right.size() + right.length() * left.size()
                                      : right.deep_size());
    return contains(right, left);
  }
  if (symbol.find_first_of("=<>") != std::string_view::npos) {
    budget.spend(std::min(left.deep_size(), right.deep_size()));
    if (symbol == "==" || symbol == "!=") return (left == right) == (symbol == "==");
    return is_ordered(symbol, left, right);
  }
  Value result = symbol == "~" ? concatenate({to_string(left), to_string(right)})
                               : arithmetic(symbol, left, right, budget);
  budget.spend(result.size());
  return result;
}

void refuse_python_attribute(const Value& subject, std::string_view name) {
  const auto is_among = [&](std::string_view names) {
    return name.size() < 16 && names.find(concat(' ', name, ' ')) != std::string_view::npos;
  };
  if ((subject.is(Kind::dict) && is_among(" copy fromkeys get items keys values ")) ||
      (is_sequence(subject) && is_among(" copy count index ")) ||
      (subject.is(Kind::string) &&
       is_among(
           " center encode find format join lower partition replace split strip title upper ")) ||
      (subject.is_number() && is_among(" denominator imag numerator real ")))
    refuse("the attribute '", name, "' of ", subject.type_name());
}

Value item_of(const Value& subject, const Value& key, Budget& budget) {
  if (!subject.is_defined())
    reject("an undefined value has no item ", to_string(key).text().view());
  if (subject.is(Kind::dict)) {
    budget.spend(subject.length() * (key.size() + 1));
    if (const Value* value = find_entry(subject, key)) return *value;
  }
  if (key.is(Kind::string)) refuse_python_attribute(subject, key.text().view());
  if (subject.is(Kind::view)) refuse("indexing a view");
  if (!is_sequence(subject) || !key.is_integer()) return {};
  if (subject.is(Kind::string)) budget.spend(subject.size());
  const auto length = static_cast<int64_t>(subject.length());
  const int64_t index = key.integer() < 0 ? key.integer() + length : key.integer();
  if (index < 0 || index >= length) return {};
  if (!subject.is(Kind::string)) return subject.items()[static_cast<size_t>(index)];
  return slice_of(subject, index, index + 1, Value::none(), budget);
}

Value slice_of(const Value& subject, const Value& start, const Value& stop, const Value& step,
               Budget& budget) {
  if (!is_sequence(subject)) refuse("slicing ", subject.type_name());
  budget.spend(subject.size());
  const auto length = static_cast<int64_t>(subject.length());
  const int64_t stride =
      step.is(Kind::none) ? 1 : std::clamp(step.integer(), -length - 1, length + 1);
  if (stride == 0) reject("a slice's step is zero");
  const int64_t lowest = stride > 0 ? 0 : -1;
  const int64_t highest = lowest + length;
  const auto position = [&](const Value& bound, int64_t otherwise) {
    if (bound.is(Kind::none)) return otherwise;
    return std::clamp(bound.integer() + (bound.integer() < 0 ? length : 0), lowest, highest);
  };
  const int64_t first = position(start, stride > 0 ? lowest : highest);
  const int64_t end = position(stop, stride > 0 ? highest : lowest);
  const auto for_each_index = [&](const auto& visit) {
    for (int64_t at = first; stride > 0 ? at < end : at > end; at += stride)
      visit(static_cast<size_t>(at));
  };
  if (subject.is(Kind::string)) {
    const std::vector<uint32_t> offsets = character_offsets(subject.text().view());
    Text text;
    for_each_index([&](size_t at) {
      text.append(subject.text(), offsets[at], offsets[at + 1] - offsets[at]);
    });
    return text;
  }
  Items items;
  for_each_index([&](size_t at) { items.push_back(subject.items()[at]); });
  return Value::container(subject.kind(), std::move(items));
}

Value call_method(std::string_view name, const Value& subject, const Arguments& arguments,
                  Budget& budget) {
  std::optional<Value> result;
  if (subject.is(Kind::string)) result = call_string_method(name, subject.text(), arguments);
  if (subject.is(Kind::dict)) result = call_dict_method(name, subject, arguments);
  if (!subject.is_defined()) reject("an undefined value has no method '", name, '\'');
  if (!result) refuse("the method '", name, "' of ", subject.type_name());
  budget.spend(subject.size() + result->size());
  return *result;
}

}  // namespace tenon::generate::jinja
