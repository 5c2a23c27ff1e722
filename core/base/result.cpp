#include "base/result.hpp"

namespace tenon::core {

Failure fail_with(tenon_status code, fmt::string_view pattern, fmt::format_args args) {
  return Failure(Error{code, formatted_args(pattern, args)});
}

Failure while_doing(std::string_view context, const Error& error) {
  return fail(error.code, "{}: {}", context, error.message);
}

}  // namespace tenon::core
