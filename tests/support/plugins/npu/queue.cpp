#include "npu/queue.hpp"

namespace tenon::test::npu {
namespace {

Status perform(const Job& job) {
  std::this_thread::sleep_for(job.delay);
  return job.loses_device ? device_lost() : job.region->run(job.operands);
}

}  // namespace

Error device_lost() { return fail(TENON_DEVICE_LOST, "the device fell off the bus"); }

Queue::~Queue() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
}

Job& Queue::draft() {
  if (submitted_ < std::ssize(jobs_)) return jobs_[submitted_];
  const std::scoped_lock lock(mutex_);
  return jobs_.emplace_back();
}

void Queue::submit() {
  std::unique_lock lock(mutex_);
  ++submitted_;
  lock.unlock();
  changed_.notify_all();
}

Status Queue::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ended_ == submitted_; });
  ended_ = submitted_ = 0;
  return std::exchange(status_, {});
}

void Queue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return is_closing_ || ended_ < submitted_; });
    if (is_closing_) return;
    if (status_) {
      const Job& job = jobs_[ended_];
      lock.unlock();
      Status status = perform(job);
      lock.lock();
      status_ = std::move(status);
    }
    if (++ended_ == submitted_) changed_.notify_all();
  }
}

}  // namespace tenon::test::npu
