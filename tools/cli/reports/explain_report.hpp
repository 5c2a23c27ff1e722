// Puts the report of `explain` together, for a run or for a training step.
#pragma once

#include "options/arguments.hpp"
#include "reports/json.hpp"

namespace tenon::cli {

/// `declared` are the model's inputs or outputs, and `planned` the session's.
Json ports_json(ValueList declared, ValueList planned);

/// Writes the page if one is asked for, and gives what is to be printed. `ports` has `inputs`,
/// `outputs` and `state`, and `plan` is the library's.
Result<std::string> explain_report(const Invocation& invocation, const Settings& settings,
                                   const Json& ports, const Json& plan);

}  // namespace tenon::cli
