// Operators, subscripts and methods. Each pays the budget for the bytes that it reads.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

/// Arithmetic, `~`, comparisons and `in`.
Value apply_operator(std::string_view symbol, const Value& left, const Value& right,
                     Budget& budget);

/// Refuses a name, such as a dict's `items`, for which Python would give a method or a property.
void refuse_python_attribute(const Value& subject, std::string_view name);

/// `subject[key]` or `subject.key`. What is absent is undefined.
Value item_of(const Value& subject, const Value& key, Budget& budget);
/// Each bound is an integer or none.
Value slice_of(const Value& subject, const Value& start, const Value& stop, const Value& step,
               Budget& budget);

Value call_method(std::string_view name, const Value& subject, const Arguments& arguments,
                  Budget& budget);

}  // namespace tenon::generate::jinja
