#include "support/devices.hpp"

#include <algorithm>

namespace tenon::test {

WatchedRuntime::WatchedRuntime(uint32_t threads, std::vector<PluginOption> options) {
  const auto record = [](void* self, tenon_log_level level, const char* message) {
    auto& watched = *static_cast<WatchedRuntime*>(self);
    const std::scoped_lock lock(watched.mutex_);
    CHECK_MESSAGE(level != TENON_LOG_ERROR, std::string(message));
    watched.messages_.emplace_back(message);
  };
  runtime_ =
      must(Runtime::create({threads, {TEST_PLUGIN_FOLDER}, std::move(options), record, this}));
}

WatchedRuntime::~WatchedRuntime() {
  release();
  CHECK(count("npu: ended") == count("npu: started"));
}

ptrdiff_t WatchedRuntime::count(const std::string& message) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(messages_, message);
}

std::string WatchedRuntime::log() const {
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const std::string& message : messages_) text += message + "\n";
  return text;
}

}  // namespace tenon::test
