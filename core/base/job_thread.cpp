#include "base/job_thread.hpp"

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace tenon::core {

struct JobThread::Shared {
  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return is_ending || !jobs.empty(); });
      if (jobs.empty()) return;
      const std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::list<std::function<void()>> jobs;
  bool is_ending = false;
  std::thread thread;
};

JobThread::JobThread() : shared_(std::make_shared<Shared>()) {}

JobThread::~JobThread() {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->is_ending = true;
  }
  shared_->changed.notify_one();
  if (is_current()) {
    shared_->thread.detach();
  } else if (shared_->thread.joinable()) {
    shared_->thread.join();
  }
}

void JobThread::post(std::function<void()> job) {
  const std::scoped_lock lock(shared_->mutex);
  if (!shared_->thread.joinable()) shared_->thread = std::thread(&Shared::serve, shared_);
  shared_->jobs.push_back(std::move(job));
  shared_->changed.notify_one();
}

bool JobThread::is_current() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->thread.get_id() == std::this_thread::get_id();
}

}  // namespace tenon::core
