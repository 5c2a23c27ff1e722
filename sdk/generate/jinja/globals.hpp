// The global functions of a chat template.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

struct GlobalFunction {
  std::string_view name;
  Value (*call)(const Arguments& arguments);
};

/// `namespace` gives a dict, of which the renderer makes a namespace.
Span<const GlobalFunction> global_functions();

}  // namespace tenon::generate::jinja
