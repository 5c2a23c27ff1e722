// Jinja's built-in filters and tests. One that is not implemented is refused when it is reached, so
// a template may use it in a branch that a conversation does not take.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

Value apply_filter(std::string_view name, const Value& subject, const Arguments& arguments,
                   Budget& budget);

bool apply_test(std::string_view name, const Value& subject, const Arguments& arguments,
                Budget& budget);

}  // namespace tenon::generate::jinja
