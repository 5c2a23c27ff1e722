#pragma once

#include <condition_variable>

#include "session/bindings.hpp"

namespace tenon::core {

/// Runs a set of bindings on their session's thread. tenon.h gives each call's contract.
class AsyncRuns : NonCopyable {
 public:
  explicit AsyncRuns(Bindings& bindings) : bindings_(&bindings) {}

  /// Fails while a run that was started here is using the bindings.
  [[nodiscard]] Result<> check_idle() const;
  [[nodiscard]] Result<> start(const tenon_completion& completion);
  [[nodiscard]] Result<> wait();
  /// Cancels, and calls `destroy` when nothing uses the bindings any more. That is before it
  /// returns, unless a completion of the session has called it.
  void close(std::function<void()> destroy);

 private:
  void run(const tenon_completion& completion) noexcept;

  Bindings* bindings_;
  std::atomic<bool> is_running_{false};
  std::mutex mutex_;  ///< Guards all that follows.
  std::condition_variable finished_;
  size_t unfinished_ = 0;  ///< A completion may start the next run before it returns.
  bool is_closed_ = false;
  std::function<void()> destroy_;
  Result<> result_;
};

}  // namespace tenon::core
