// A session's in-order queue.
#pragma once

#include "driver/device.hpp"

namespace tenon::opencl {

class Queue {
 public:
  static Result<Queue> create(const Device& device);

  /// Queues a kernel whose arguments are set. A few more groups than asked for may run.
  Status launch(cl_kernel kernel, size_t groups);
  /// Returns when nothing is queued, with the error of any work that failed.
  Status wait();

  /// These have done their work, and all earlier work, when they return.
  Status write(Span<const std::byte> from, cl_mem to, size_t offset);
  Status read(cl_mem from, size_t offset, Span<std::byte> to);

 private:
  Queue(OwnedQueue queue, size_t group_size) : queue_(std::move(queue)), group_size_(group_size) {}

  OwnedQueue queue_;
  size_t group_size_;
  size_t launches_ = 0;  // Since the last wait.
};

}  // namespace tenon::opencl
