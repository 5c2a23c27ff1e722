#pragma once

#include <random>

#include "ledger.hpp"
#include "npu/queue.hpp"

namespace tenon::test::npu {

/// The plugin's options, which npu.plugin.json describes.
struct Settings {
  Microseconds node_time{};
  double copy_gb_per_s = 0;
  Microseconds jitter{};
  uint32_t seed = 0;
  std::string fault;
  uint32_t fault_at = 0;
  uint32_t fault_count = 0;
  uint32_t fault_context = 0;
};

/// The NPU of one backend context. It logs an error whenever the host violates the ABI.
class Device {
 public:
  /// `number` counts the backend's contexts from 1.
  Device(Host host, const Settings& settings, uint32_t number);

  /// A guard held during each call from the host. It logs an error if two calls overlap.
  class Call {
   public:
    explicit Call(Device& device);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { device_->calls_.fetch_sub(1, std::memory_order_relaxed); }

   private:
    Device* device_;
  };

  /// Counts a call at which `fault` could occur, and returns whether this call should fail.
  bool injects(std::string_view fault);

  Result<void*> allocate(size_t size);
  void release(void* handle);
  Status copy_in(Span<const std::byte> from, Tensor to);
  Status copy_out(Tensor from, Span<std::byte> to);

  Status launch(Region& region, size_t node_count, const RunArgs& args);
  Status wait() { return queue_.wait(); }
  /// Called before a region is destroyed.
  void retire(const Region& region);

 private:
  Microseconds jitter();
  void copy(const std::byte* from, std::byte* to, size_t size);
  bool is_being_written(Bytes bytes) const;
  bool is_in_use(Bytes bytes) const;

  Host host_;
  const Settings* settings_;
  bool is_faulty_;
  uint32_t chances_ = 0;
  std::atomic<int> calls_ = 0;
  uint64_t calls_made_ = 0;
  std::minstd_rand random_;
  Queue queue_;
};

}  // namespace tenon::test::npu
