#include "jinja/filters.hpp"

#include <charconv>
#include <map>

#include "jinja/formatting.hpp"
#include "jinja/operators.hpp"
#include "jinja/strings.hpp"

namespace tenon::generate::jinja {
namespace {

struct FilterCall {
  std::string_view name;
  const Value& subject;
  const Arguments& arguments;
  Budget& budget;

  /// For a filter that takes no arguments.
  const Value& only_subject() const {
    arguments.take();
    return subject;
  }
};

/// Removes the first positional argument.
Value shift(Arguments& arguments) {
  if (arguments.positional.empty()) reject("an argument is missing");
  Value first = arguments.positional.front();
  arguments.positional.erase(arguments.positional.begin());
  return first;
}

/// Follows a path such as "function.name".
Value attribute_at(Value subject, const Value& path, Budget& budget) {
  if (!path.is(Kind::string)) return item_of(subject, path, budget);
  for (const Value& key : call_method("split", path, {Items{Text(".")}}, budget).iterate()) {
    if (subject.is(Kind::space) || key.text().view().find_first_of("0123456789") == 0)
      refuse("the attribute '", path.text().view(), "' of ", subject.type_name());
    subject = item_of(subject, key, budget);
  }
  return subject;
}

/// The items of the subject of `select` or `map`, which take any false value for an empty list.
Items items_or_none(const Value& subject) {
  return subject.is_true() ? subject.iterate() : Items();
}

Value filter_select(const FilterCall& call) {
  Arguments rest = call.arguments;
  const Value path = call.name.ends_with("attr") ? shift(rest) : Value();
  const Value test = rest.positional.empty() ? Value() : shift(rest);
  Items kept;
  for (const Value& item : items_or_none(call.subject)) {
    const Value tested = path.is_defined() ? attribute_at(item, path, call.budget) : item;
    const bool passes = test.is_defined()
                            ? apply_test(test.text().view(), tested, rest, call.budget)
                            : tested.is_true();
    if (passes == call.name.starts_with("select")) kept.push_back(item);
  }
  return Value::container(Kind::generator, std::move(kept));
}

Value filter_map(const FilterCall& call) {
  Items items = items_or_none(call.subject);
  if (call.arguments.positional.empty()) {
    const auto [path, otherwise] = call.arguments.take("attribute", "default");
    for (Value& item : items) {
      item = attribute_at(item, path, call.budget);
      if (!item.is_defined() && !otherwise.is(Kind::none)) item = otherwise;
    }
  } else {
    Arguments rest = call.arguments;
    const Value filter = shift(rest);
    if (filter.text().view() == "map") refuse("mapping 'map'");
    for (Value& item : items) item = apply_filter(filter.text().view(), item, rest, call.budget);
  }
  return Value::container(Kind::generator, std::move(items));
}

Value filter_join(const FilterCall& call) {
  const auto [separator, path] = call.arguments.take("d", "attribute");
  Items items = call.subject.iterate();
  for (Value& item : items)
    item = to_string(path.is_defined() ? attribute_at(item, path, call.budget) : item);
  return join(items, to_string(separator).text());
}

Value filter_default(const FilterCall& call) {
  const auto [otherwise, replaces_false] = call.arguments.take("default_value", "boolean");
  if (replaces_false.is_true() ? call.subject.is_true() : call.subject.is_defined())
    return call.subject;
  return call.arguments.positional.empty() && !otherwise.is_defined() ? Text() : otherwise;
}

Value filter_end(const FilterCall& call) {
  const Items items = call.only_subject().iterate();
  if (items.empty()) return {};
  return call.name == "first" ? items.front() : items.back();
}

Value filter_reverse(const FilterCall& call) {
  Items items = call.only_subject().iterate();
  std::ranges::reverse(items);
  if (call.subject.is(Kind::string)) return join(items, Text());
  return Value::container(call.subject.is(Kind::generator) ? Kind::list : Kind::generator, items);
}

Value filter_dictsort(const FilterCall& call) {
  const auto is_less = [&](const Value& a, const Value& b) {
    return apply_operator("<", a, b, call.budget).is_true();
  };
  std::multimap<Value, Value, decltype(is_less)> sorted(is_less);
  for (const Value& entry : entries_of(call.only_subject())) {
    const Value& key = entry.items()[0];
    sorted.emplace(key.is(Kind::string) ? call_method("lower", key, {}, call.budget) : key, entry);
  }
  Items entries;
  for (const auto& [key, entry] : sorted) entries.push_back(entry);
  return Value::container(Kind::list, std::move(entries));
}

Value filter_int(const FilterCall& call) {
  if (call.only_subject().is_integer()) return call.subject.integer();
  if (call.subject.is(Kind::real) && std::abs(call.subject.number()) < 1e18)
    return static_cast<int64_t>(call.subject.number());
  const std::string_view text = call.subject.is(Kind::string) ? call.subject.text().view() : "";
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end() || error != std::errc()) refuse("'int' of what is not a plain number");
  return number;
}

Value filter_string_method(const FilterCall& call) {
  const std::string_view method = call.name == "trim" ? "strip" : call.name;
  return call_method(method, to_string(call.subject), call.arguments, call.budget);
}

Value filter_length(const FilterCall& call) {
  return static_cast<int64_t>(call.only_subject().length());
}

Value filter_items(const FilterCall& call) {
  return Value::container(Kind::generator,
                          call.only_subject().is_defined() ? entries_of(call.subject) : Items());
}

Value filter_list(const FilterCall& call) {
  return Value::container(Kind::list, call.only_subject().iterate());
}

Value filter_string(const FilterCall& call) { return to_string(call.only_subject()); }

Value filter_tojson(const FilterCall& call) { return to_json(call.subject, call.arguments); }

std::optional<bool> test_type(std::string_view name, const Value& value) {
  if (name == "defined") return value.is_defined();
  if (name == "undefined") return !value.is_defined();
  if (name == "none") return value.is(Kind::none);
  if (name == "boolean") return value.is(Kind::boolean);
  if (name == "true" || name == "false")
    return value.is(Kind::boolean) && value.is_true() == (name == "true");
  if (name == "integer") return value.is(Kind::integer);
  if (name == "float") return value.is(Kind::real);
  if (name == "number") return value.is_number();
  if (name == "string") return value.is(Kind::string);
  if (name == "mapping") return value.is(Kind::dict);
  if (name == "iterable") return value.is(Kind::undefined, Kind::string) || value.is_container();
  if (name == "sequence" && !value.is(Kind::view))
    return value.is(Kind::undefined, Kind::string, Kind::list, Kind::tuple, Kind::dict);
  return std::nullopt;
}

}  // namespace

Value apply_filter(std::string_view name, const Value& subject, const Arguments& arguments,
                   Budget& budget) {
  static const std::map<std::string_view, Value (*)(const FilterCall&)> filters{
      {"capitalize", filter_string_method},
      {"count", filter_length},
      {"d", filter_default},
      {"default", filter_default},
      {"dictsort", filter_dictsort},
      {"first", filter_end},
      {"int", filter_int},
      {"items", filter_items},
      {"join", filter_join},
      {"last", filter_end},
      {"length", filter_length},
      {"list", filter_list},
      {"lower", filter_string_method},
      {"map", filter_map},
      {"reject", filter_select},
      {"rejectattr", filter_select},
      {"replace", filter_string_method},
      {"reverse", filter_reverse},
      {"select", filter_select},
      {"selectattr", filter_select},
      {"string", filter_string},
      {"tojson", filter_tojson},
      {"trim", filter_string_method},
      {"upper", filter_string_method}};
  const auto filter = filters.find(name);
  if (filter == filters.end()) refuse("the filter '", name, '\'');
  Value result = filter->second({name, subject, arguments, budget});
  // Templates measure `messages` inside a loop over it, which must not cost its size.
  const bool is_free = filter->second == filter_length && subject.is_container();
  budget.spend(is_free ? 0 : 4 * subject.size() + result.size());
  return result;
}

bool apply_test(std::string_view name, const Value& subject, const Arguments& arguments,
                Budget& budget) {
  static const std::map<std::string_view, std::string_view> comparisons{
      {"==", "=="}, {"eq", "=="}, {"equalto", "=="}, {"!=", "!="}, {"ne", "!="},
      {"<", "<"},   {"lt", "<"},  {"<=", "<="},      {"le", "<="}, {">", ">"},
      {"gt", ">"},  {">=", ">="}, {"ge", ">="},      {"in", "in"}};
  budget.spend();
  if (const auto comparison = comparisons.find(name); comparison != comparisons.end())
    return apply_operator(comparison->second, subject, arguments.take("other")[0], budget)
        .is_true();
  if (name == "divisibleby")
    return !apply_operator("%", subject, arguments.take("num")[0], budget).is_true();
  if (name == "odd" || name == "even") return (subject.integer() % 2 != 0) == (name == "odd");
  const std::optional<bool> result = test_type(name, subject);
  if (!result) refuse("the test '", name, "' of ", subject.type_name());
  arguments.take();
  return *result;
}

}  // namespace tenon::generate::jinja
