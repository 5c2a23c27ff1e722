// The device's memory space. A block's handle is a cl_mem, which the queue of any session can use.
#pragma once

#include <tenon/cpp/memory.hpp>

#include "driver/queue.hpp"

namespace tenon::opencl {

inline constexpr tenon_space device_space = 1;

inline cl_mem block_of(const tenon_buffer& buffer) { return static_cast<cl_mem>(buffer.handle); }

class DeviceAllocator final : public Allocator {
 public:
  DeviceAllocator(const Device& device, Queue& queue) : device_(&device), queue_(&queue) {}

  std::vector<tenon_space_info> own_spaces() const override {
    // Align tensors to a GPU cache line, so that reads of their rows coalesce.
    return {{TENON_SIZED(tenon_space_info), .flags = TENON_SPACE_SHARED_BLOCKS, .name = "device",
             .alignment = 128}};
  }

  Result<void*> allocate(const tenon_block_args& args) override {
    if (args.space != device_space) return Allocator::allocate(args);
    TENON_TRY_ASSIGN(OwnedBuffer block, device_->allocate(args.size));
    return block.release();
  }

  void release(const tenon_buffer& block) noexcept override {
    if (block.space == device_space) {
      clReleaseMemObject(block_of(block));
    } else {
      Allocator::release(block);
    }
  }

  Status copy_in(Span<const std::byte> from, Tensor to) override {
    return queue_->write(from, block_of(to.buffer()), to.buffer().offset);
  }

  Status copy_out(Tensor from, Span<std::byte> to) override {
    return queue_->read(block_of(from.buffer()), from.buffer().offset, to);
  }

 private:
  const Device* device_;
  Queue* queue_;
};

}  // namespace tenon::opencl
