// Writes values as text.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

/// Python's str(), as a string value.
Value to_string(const Value& value);

/// Hugging Face's `tojson` filter, which is Python's json.dumps and escapes no HTML.
Value to_json(const Value& value, const Arguments& arguments);

/// A dict's keys and values as tuples.
Items entries_of(const Value& dict);

}  // namespace tenon::generate::jinja
