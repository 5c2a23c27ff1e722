#pragma once

#include "jinja/syntax.hpp"

namespace tenon::generate::jinja {

/// Runs a template's statements with a dict of variables. Throws Fault.
Text render_block(const Block& block, const Value& variables);

}  // namespace tenon::generate::jinja
