// Records the order in which the `announcer` and `echo` test backends run kernels. Each logs its
// node's name, and a test can block a chosen kernel inside that log call.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "support/network.hpp"

namespace tenon::test {

class Announcements {
 public:
  Announcements(uint32_t threads, std::vector<PluginOption> options = {})
      : runtime_(must(
            Runtime::create({threads, {TEST_PLUGIN_FOLDER}, std::move(options), hear, this}))) {}

  Session session(const Network& net, SessionOptions options = {}) const {
    options.backends = {"announcer", "echo", "reference"};
    return net.session(options, runtime_);
  }

  /// Clears the record. From now on, saying `held` blocks until `release` has been said.
  void hold(std::string held, std::string release) {
    const std::scoped_lock lock(mutex_);
    said_.clear();
    held_ = std::move(held);
    release_ = std::move(release);
  }

  void say(const std::string& word) {
    std::unique_lock lock(mutex_);
    said_.push_back(word);
    changed_.notify_all();
    if (word == held_) await(lock, release_);
  }

  void await(const std::string& word) {
    std::unique_lock lock(mutex_);
    await(lock, word);
  }

  /// The record so far, such as "[a, b, wait]".
  std::string said() {
    const std::scoped_lock lock(mutex_);
    return concat(said_);
  }

 private:
  // The timeout only turns a hang into a failure.
  void await(std::unique_lock<std::mutex>& lock, const std::string& word) {
    const auto limit = std::chrono::system_clock::now() + std::chrono::seconds(20);
    const bool came =
        changed_.wait_until(lock, limit, [&] { return std::ranges::count(said_, word) > 0; });
    CHECK_MESSAGE(came, concat(word, " never came after ", said_));
  }

  static void hear(void* self, tenon_log_level level, const char* message) {
    const bool is_one_word = std::string_view(message).find(' ') == std::string_view::npos;
    if (level == TENON_LOG_DEBUG && is_one_word) static_cast<Announcements*>(self)->say(message);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::string> said_;
  std::string held_;
  std::string release_;
  Runtime runtime_;
};

/// Adds a chain of `op` nodes, one for each name.
inline ValueId chain(const Network& net, ValueId value, const char* op,
                     const std::vector<std::string>& names) {
  for (const std::string& name : names)
    value = net.node({.op = op, .inputs = {value}, .name = name});
  return value;
}

}  // namespace tenon::test
