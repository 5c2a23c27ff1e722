#pragma once

#include "driver/device.hpp"

namespace tenon::opencl {

/// A session's in-order command queue.
class Queue {
 public:
  static Result<Queue> create(const Device& device);

  /// Enqueues a kernel whose arguments are set. The grid may be rounded up to a few more groups.
  Status launch(cl_kernel kernel, size_t groups);
  /// Blocks until the queue is empty, and returns the error of any work that failed.
  Status wait();

  /// These block until the copy and all earlier work have finished.
  Status write(Span<const std::byte> from, cl_mem to, size_t offset);
  Status read(cl_mem from, size_t offset, Span<std::byte> to);

 private:
  Queue(OwnedQueue queue, size_t group_size) : queue_(std::move(queue)), group_size_(group_size) {}

  OwnedQueue queue_;
  size_t group_size_;
  size_t launches_ = 0;  // Since the last wait.
};

}  // namespace tenon::opencl
