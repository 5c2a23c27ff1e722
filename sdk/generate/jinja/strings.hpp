// Python's string operations, on text that keeps its origins.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

/// What str.isspace accepts.
bool is_python_space(char32_t code);

/// Like std::string_view::find, but in linear time.
size_t find_text(std::string_view text, std::string_view part, size_t from = 0);

/// Appends, and rejects a result that is too long.
void append_bounded(Text& text, const Text& part);

Text join(const Items& strings, const Text& separator);

/// Calls a method of str. Returns nullopt if it is not implemented.
std::optional<Value> call_string_method(std::string_view name, const Text& text,
                                        const Arguments& arguments);

}  // namespace tenon::generate::jinja
