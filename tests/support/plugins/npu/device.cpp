#include "npu/device.hpp"

#include <bit>

namespace tenon::test::npu {
namespace {

using Clock = std::chrono::steady_clock;

// A new block is filled with NaNs, so that reading unwritten memory shows in the result.
struct Block {
  explicit Block(size_t size) : storage(size + alignment, std::byte{0xFF}) {
    void* start = storage.data();
    size_t room = storage.size();
    bytes = {static_cast<std::byte*>(std::align(alignment, size, start, room)), size};
  }

  static constexpr size_t alignment = 64;
  std::vector<std::byte> storage;
  Bytes bytes;
};

// Turns a block's address into its handle and back. Dereferencing a handle crashes.
void* scramble(void* pointer) { return std::bit_cast<void*>(~std::bit_cast<uintptr_t>(pointer)); }

Result<Bytes> bytes_of(Tensor tensor) {
  if (!tensor) return Bytes();
  const tenon_buffer& buffer = tensor.buffer();
  if (buffer.space == TENON_SPACE_HOST) return fail(TENON_FAILED, "a tensor is in host memory");
  const Bytes block = static_cast<Block*>(scramble(buffer.handle))->bytes;
  const size_t size = tensor.type().byte_size();
  if (buffer.offset + size > block.size()) return fail(TENON_FAILED, "a tensor overruns its block");
  return Bytes(block.data() + buffer.offset, size);
}

Status locate(ViewList<Tensor, tenon_tensor> tensors, std::vector<Bytes>& places) {
  places.clear();
  for (const Tensor tensor : tensors) {
    TENON_TRY_ASSIGN(places.emplace_back(), bytes_of(tensor));
  }
  return {};
}

bool overlaps_any(Bytes bytes, const std::vector<Bytes>& others) {
  return std::ranges::any_of(others, [&](Bytes other) {
    return std::max(bytes.begin(), other.begin()) < std::min(bytes.end(), other.end());
  });
}

// A sleep can overshoot by more than a small copy takes, so this spins for the last 150 us.
void pass_time_until(Clock::time_point end) {
  std::this_thread::sleep_until(end - std::chrono::microseconds(150));
  while (Clock::now() < end) std::this_thread::yield();
}

}  // namespace

Device::Device(Host host, const Settings& settings, uint32_t number)
    : host_(host),
      settings_(&settings),
      is_faulty_(settings.fault_context == 0 || settings.fault_context == number),
      random_(settings.seed * 1000 + number) {}

// calls_made_ is not atomic, so ThreadSanitizer reports unsynchronised calls even if they happen
// not to overlap in time.
Device::Call::Call(Device& device) : device_(&device) {
  if (device.calls_.fetch_add(1, std::memory_order_relaxed) != 0)
    device.host_.log(TENON_LOG_ERROR, "npu: two calls on one context overlap");
  ++device.calls_made_;
}

bool Device::injects(std::string_view fault) {
  if (!is_faulty_ || fault != settings_->fault || ++chances_ < settings_->fault_at) return false;
  return settings_->fault_count == 0 || chances_ - settings_->fault_at < settings_->fault_count;
}

Result<void*> Device::allocate(size_t size) {
  if (injects("block_memory")) return fail(TENON_OUT_OF_MEMORY, "the device's memory is full");
  return scramble(new Block(size));
}

void Device::release(void* handle) {
  const std::unique_ptr<Block> block(static_cast<Block*>(scramble(handle)));
  if (!is_in_use(block->bytes)) return;
  host_.log(TENON_LOG_ERROR, "npu: a block was released before a wait for its work");
  [[maybe_unused]] const Status drained = wait();
}

Status Device::copy_in(Span<const std::byte> from, Tensor to) {
  if (injects("copy_in")) return device_lost();
  TENON_TRY_ASSIGN(const Bytes target, bytes_of(to));
  if (from.size() != target.size()) return fail(TENON_FAILED, "a copy has the wrong size");
  if (is_in_use(target)) host_.log(TENON_LOG_ERROR, "npu: a copy overwrites bytes of queued work");
  copy(from.data(), target.data(), from.size());
  return {};
}

Status Device::copy_out(Tensor from, Span<std::byte> to) {
  if (injects("copy_out")) return device_lost();
  TENON_TRY_ASSIGN(const Bytes source, bytes_of(from));
  if (to.size() != source.size()) return fail(TENON_FAILED, "a copy has the wrong size");
  if (is_being_written(source))
    host_.log(TENON_LOG_ERROR, "npu: a copy reads a result before a wait");
  copy(source.data(), to.data(), to.size());
  return {};
}

Status Device::launch(Region& region, size_t node_count, const RunArgs& args) {
  if (injects("launch")) return device_lost();
  Job& job = queue_.draft();
  TENON_TRY(locate(args.inputs(), job.operands.inputs));
  TENON_TRY(locate(args.outputs(), job.operands.outputs));
  job.region = &region;
  job.delay = settings_->node_time * static_cast<double>(node_count) + jitter();
  job.loses_device = injects("kernel");
  queue_.submit();
  return {};
}

void Device::retire(const Region& region) {
  if (!queue_.holds([&](const Job& job) { return job.region == &region; })) return;
  host_.log(TENON_LOG_ERROR, "npu: an executable was destroyed before a wait for its work");
  [[maybe_unused]] const Status drained = wait();
}

Microseconds Device::jitter() {
  return settings_->jitter * std::uniform_real_distribution<double>()(random_);
}

void Device::copy(const std::byte* from, std::byte* to, size_t size) {
  std::this_thread::sleep_for(jitter());
  const Clock::time_point start = Clock::now();
  if (size > 0) std::memcpy(to, from, size);
  if (settings_->copy_gb_per_s > 0) {
    const double nanoseconds = static_cast<double>(size) / settings_->copy_gb_per_s;
    pass_time_until(start + std::chrono::nanoseconds(static_cast<int64_t>(nanoseconds)));
  }
}

bool Device::is_being_written(Bytes bytes) const {
  return queue_.holds([&](const Job& job) { return overlaps_any(bytes, job.operands.outputs); });
}

bool Device::is_in_use(Bytes bytes) const {
  return is_being_written(bytes) ||
         queue_.holds([&](const Job& job) { return overlaps_any(bytes, job.operands.inputs); });
}

}  // namespace tenon::test::npu
