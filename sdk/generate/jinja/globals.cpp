#include "jinja/globals.hpp"

#include <clocale>
#include <ctime>

#include "jinja/formatting.hpp"

namespace tenon::generate::jinja {
namespace {

Value global_dict(const Arguments& arguments) {
  if (!arguments.positional.empty()) refuse("making a dict or a namespace from another value");
  Items entries;
  for (const auto& [name, value] : arguments.named) set_entry(entries, Text(name), value);
  return Value::container(Kind::dict, std::move(entries));
}

Value global_range(const Arguments& arguments) {
  constexpr size_t max_length = 100'000;  // As in Jinja's sandbox.
  const auto [first, second, third] = arguments.take("start", "stop", "step");
  const int64_t stop = (second.is_defined() ? second : first).integer();
  const int64_t step = third.is_defined() ? third.integer() : 1;
  if (step == 0) reject("a range's step is zero");
  Items items;
  for (int64_t at = second.is_defined() ? first.integer() : 0; step > 0 ? at < stop : at > stop;) {
    if (items.size() == max_length) reject("a range has over ", max_length, " items");
    items.emplace_back(at);
    if (__builtin_add_overflow(at, step, &at)) break;
  }
  return Value::container(Kind::view, std::move(items));
}

Value global_raise_exception(const Arguments& arguments) {
  reject(to_string(arguments.take("message")[0]).text().view());
}

Value global_strftime_now(const Arguments& arguments) {
  const Value argument = arguments.take("format")[0];
  const Text& format = argument.text();
  const time_t now = time(nullptr);
  tm local{};
  localtime_r(&now, &local);
  // The names of months are English whatever the program's locale, as they are in Python.
  const std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> plain(
      newlocale(LC_ALL_MASK, "C", nullptr), freelocale);
  if (!plain) throw std::bad_alloc();
  char text[256];
  const size_t size =
      strftime_l(text, sizeof text, std::string(format.view()).c_str(), &local, plain.get());
  if (size == 0) refuse("a date that is empty or over 255 bytes");
  return Text({text, size}, format.origin(0, format.size()));
}

}  // namespace

Span<const GlobalFunction> global_functions() {
  static constexpr GlobalFunction functions[] = {{"dict", global_dict},
                                                 {"namespace", global_dict},
                                                 {"raise_exception", global_raise_exception},
                                                 {"range", global_range},
                                                 {"strftime_now", global_strftime_now}};
  return functions;
}

}  // namespace tenon::generate::jinja
