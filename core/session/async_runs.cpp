#include "session/async_runs.hpp"

namespace tenon::core {

Result<> AsyncRuns::check_idle() const {
  if (is_running_.load()) return invalid("the bindings are in use by an asynchronous run");
  return {};
}

Result<> AsyncRuns::start(const tenon_completion& completion) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return fail(TENON_CANCELLED, "the bindings are being released");
  TRY(check_idle());
  TRY(bindings_->prepare());
  is_running_ = true;
  Result<> posted = caught([&]() -> Result<> {
    bindings_->session().background().post([this, completion] { run(completion); });
    return {};
  });
  if (posted) {
    ++unfinished_;
  } else {
    is_running_ = false;
  }
  return posted;
}

void AsyncRuns::run(const tenon_completion& completion) noexcept {
  Result<> result = caught([this] { return bindings_->run_prepared(); });
  is_running_ = false;
  if (completion.done)
    completion.done(completion.self, result ? TENON_OK : result.error().code,
                    result ? "" : result.error().message.c_str());
  std::function<void()> destroy;
  {
    const std::scoped_lock lock(mutex_);
    result_ = std::move(result);
    if (--unfinished_ == 0) destroy = std::move(destroy_);
    finished_.notify_all();
  }
  if (destroy) destroy();
}

Result<> AsyncRuns::wait() {
  std::unique_lock lock(mutex_);
  if (unfinished_ > 0 && bindings_->session().background().is_current())
    return invalid("a completion cannot wait for a run of its own session");
  finished_.wait(lock, [this] { return unfinished_ == 0; });
  return result_;
}

void AsyncRuns::close(std::function<void()> destroy) {
  {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    bindings_->cancel();
    if (unfinished_ > 0 && bindings_->session().background().is_current()) {
      destroy_ = std::move(destroy);
      return;
    }
    finished_.wait(lock, [this] { return unfinished_ == 0; });
  }
  destroy();
}

}  // namespace tenon::core
