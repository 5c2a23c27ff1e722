// Builds the report of `explain`, for inference or for a training step.
#pragma once

#include "options/arguments.hpp"
#include "reports/json.hpp"

namespace tenon::cli {

/// `declared` are the model's inputs or outputs, and `planned` the session's.
Json ports_json(ValueList declared, ValueList planned);

/// Writes the HTML page if --html is given, and returns the text to print. `ports` has `inputs`,
/// `outputs` and `state`; `plan` is the library's explain report.
Result<std::string> explain_report(const Invocation& invocation, const Settings& settings,
                                   const Json& ports, const Json& plan);

}  // namespace tenon::cli
