// What the opaque handles of tenon.h are, and the checks that every entry point shares.
#pragma once

#include <tenon/tenon.h>

#include "base/abi.hpp"
#include "session/async_runs.hpp"

struct tenon_runtime {
  std::shared_ptr<tenon::core::Runtime> object;
};
struct tenon_model {
  std::shared_ptr<tenon::core::Model> object;
};
struct tenon_session {
  std::shared_ptr<tenon::core::Session> object;
};
struct tenon_bindings {
  std::unique_ptr<tenon::core::Bindings> object;
  tenon::core::AsyncRuns async{*object};
};
struct tenon_device_buffer {
  std::shared_ptr<tenon::core::DeviceBuffer> object;
};

namespace tenon::core {

/// Runs the body of an entry point, if the caller gave all the required arguments.
template <class Body>
tenon_status entry(bool has_arguments, const tenon_sink* errors, const Body& body) {
  return guard(errors, [&]() -> Result<> {
    if (!has_arguments) return invalid("a required argument is NULL");
    return body();
  });
}

/// The same for a call on bindings, which no asynchronous run may be using.
template <class Body>
tenon_status idle_entry(const tenon_bindings* bindings, bool has_arguments,
                        const tenon_sink* errors, const Body& body) {
  return entry(bindings && has_arguments, errors, [&]() -> Result<> {
    TRY(bindings->async.check_idle());
    return body();
  });
}

/// Gives the caller a new handle to what was made.
template <class Handle, class Object>
Result<> hand_over(Result<Object> made, Handle** out) {
  if (!made) return Failure(std::move(made.error()));
  *out = new Handle{std::move(*made)};
  return {};
}

inline Result<> write_report(const tenon_sink* report, const std::string& text) {
  if (!report->write) return invalid("the report has no write function");
  report->write(report->self, text.c_str());
  return {};
}

}  // namespace tenon::core
