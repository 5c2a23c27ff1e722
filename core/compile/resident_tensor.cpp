#include "compile/resident_tensor.hpp"

#include <sys/mman.h>

namespace tenon::core {
namespace {

// The pages read as zeros, and take no memory until they are written. A huge page would make the
// first token of each head resident along with thousands of unused positions.
Result<Block> map_zeros(uint64_t size) {
  size = std::max<uint64_t>(size, 1);
  TRY_ASSIGN(MemoryCharge charge, charge_memory(size));
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) return fail(TENON_OUT_OF_MEMORY, "cannot allocate {} bytes", size);
#ifdef MADV_NOHUGEPAGE
  madvise(address, size, MADV_NOHUGEPAGE);
#endif
  return Block{{TENON_SIZED(tenon_buffer), .handle = address, .size = size},
               Owned(address, [size](void* start) { munmap(start, size); }),
               std::move(charge)};
}

}  // namespace

Result<const tenon_buffer*> ResidentTensor::place(const Slot& slot) {
  if (!tensor_ || slot.where != placed_.where || slot.alignment > placed_.alignment ||
      slot.readable_tail > placed_.readable_tail)
    TRY(move_to(slot));
  return &block_.buffer;
}

Result<> ResidentTensor::move_to(const Slot& slot) {
  TRY_ASSIGN(Block host, map_zeros(byte_size(type_) + slot.readable_tail));
  const std::span contents(static_cast<std::byte*>(host.buffer.handle), byte_size(type_));
  if (tensor_) TRY(read(contents));

  Block block;
  TRY_ASSIGN(auto tensor, SlotTensor::create(type_, slot.where, *backends_));
  const uint64_t alignment =
      std::max({device_buffer_alignment, slot.alignment, tensor->alignment()});
  if (const BackendContext* backend = tensor->backend()) {
    TRY_ASSIGN(block, backend->memory().allocate(slot.where.space,
                                                 tensor->size() + slot.readable_tail, alignment));
    TRY(tensor->attach(block.buffer.handle, 0));
    TRY(backend->memory().write(tensor->get(), contents));
  } else {
    block = std::move(host);
    tensor->point_at(block.buffer.handle);
  }
  tensor_ = std::move(tensor);
  block_ = std::move(block);
  placed_ = slot;
  placed_.alignment = alignment;
  return {};
}

Result<> ResidentTensor::write(Bytes from) {
  if (!tensor_) TRY(move_to({}));
  if (tensor_->backend()) return tensor_->backend()->memory().write(tensor_->get(), from);
  std::ranges::copy(from, tensor_->host_bytes().begin());
  return {};
}

Result<> ResidentTensor::read(std::span<std::byte> to) {
  if (!tensor_) TRY(move_to({}));
  if (tensor_->backend()) return tensor_->backend()->memory().read(tensor_->get(), to);
  std::ranges::copy(tensor_->host_bytes(), to.begin());
  return {};
}

}  // namespace tenon::core
