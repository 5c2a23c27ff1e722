#include "base/abi.hpp"

namespace tenon::core {

tenon_sink sink_into(std::string& text) {
  return {TENON_SIZED(tenon_sink), .self = &text, .write = [](void* self, const char* message) {
            guard(nullptr, [&] {
              *static_cast<std::string*>(self) = text_or(message);
              return Result<>();
            });
          }};
}

Failure failure_from(tenon_status status, std::string message) {
  if (message.empty()) message = formatted("failed with code {} and no message", status);
  const bool is_known = status > TENON_OK && status <= TENON_FAILED;
  return Failure(Error{is_known ? status : TENON_FAILED, std::move(message)});
}

}  // namespace tenon::core
