#include "conform/guarded_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <tenon/cpp/memory.hpp>

namespace tenon::cli::conform {
namespace {

constexpr std::byte canary_byte{0xa7};
constexpr uint64_t device_margin = 256;
constexpr size_t guard_size = size_t{1} << 16;  // A multiple of every page size.

// The buffers in host memory. No lock is needed: only one session runs while any exist.
std::vector<const GuardedBuffer*> host_guards;

uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

bool is_dense_on_host(const tenon_tensor& tensor) {
  return tensor.buffer->space == TENON_SPACE_HOST && tensor.layout == TENON_LAYOUT_DENSE;
}

Status copy_tensor(const DeviceMemory& memory, const tenon_tensor& tensor, Bytes& bytes,
                   bool is_write) {
  if (bytes.empty()) return {};
  if (is_dense_on_host(tensor)) {
    std::byte* place = host_address(*tensor.buffer);
    std::copy_n(is_write ? bytes.data() : place, bytes.size(), is_write ? place : bytes.data());
    return {};
  }
  const tenon_copy_args args{sizeof args, &tensor, bytes.data(), bytes.size()};
  const auto& [allocator, builder] = memory;
  return tensor.layout == TENON_LAYOUT_DENSE
             ? detail::call(is_write ? allocator.copy_in : allocator.copy_out, allocator.self,
                            &args)
             : detail::call(is_write ? builder.upload : builder.download, builder.self, &args);
}

}  // namespace

Result<Bytes> DeviceMemory::read(const tenon_tensor& tensor) const {
  Bytes bytes(TypeView(tensor.type).byte_size());
  TENON_TRY(copy_tensor(*this, tensor, bytes, false));
  return bytes;
}

Status DeviceMemory::write(const tenon_tensor& tensor, Bytes bytes) const {
  return copy_tensor(*this, tensor, bytes, true);
}

bool DeviceMemory::can_guard(const tenon_tensor& tensor) const {
  const TypeView type(tensor.type);
  if (tensor.layout != TENON_LAYOUT_DENSE || !tensor.buffer->handle) return false;
  return is_dense_on_host(tensor) ||
         ((allocator.spaces[tensor.buffer->space]->flags & TENON_SPACE_WHOLE_BLOCKS) == 0 &&
          tensor.buffer->size == type.byte_size() && tenon_element_bits(type.element()) >= 8);
}

Result<std::unique_ptr<GuardedBuffer>> GuardedBuffer::around(const DeviceMemory& memory,
                                                             const tenon_tensor& original,
                                                             const tenon_operand_needs& needs,
                                                             std::string name,
                                                             const Bytes& contents) {
  auto guard = std::make_unique<GuardedBuffer>(memory, std::move(name));
  guard->buffer_ = guard->block_ = {sizeof(tenon_buffer), original.buffer->space};
  guard->buffer_.size = contents.size();
  guard->block_type_ = {sizeof(tenon_tensor_type), TENON_UINT8, 1, &guard->block_items_};
  TENON_TRY(is_dense_on_host(original) ? guard->map_on_host(needs)
                                       : guard->allocate_on_device(original, needs));
  guard->buffer_.handle = guard->block_.handle;
  TENON_TRY_ASSIGN(const tenon_tensor* whole,
                   guard->add_tensor(&guard->block_type_, &guard->block_));
  Bytes image(guard->block_.size, canary_byte);
  std::ranges::copy(contents, image.data() + guard->buffer_.offset);
  TENON_TRY(memory.write(*whole, std::move(image)));
  return guard;
}

// Places the data as close to the trailing guard page as `alignment` and `readable_tail` allow.
Status GuardedBuffer::map_on_host(const tenon_operand_needs& needs) {
  const uint64_t alignment = std::max(needs.alignment, 1U);
  const uint64_t taken = round_up(buffer_.size + needs.readable_tail, alignment);
  block_.size = round_up(taken + 1, std::max<uint64_t>(alignment, sysconf(_SC_PAGESIZE)));
  block_items_ = static_cast<int64_t>(block_.size);
  buffer_.offset = block_.size - taken;
  const size_t size = round_up(block_.size, guard_size) + 3 * guard_size;
  void* start = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return fail(TENON_OUT_OF_MEMORY, "cannot map guard pages");
  mapping_ = {static_cast<std::byte*>(start), size};
  block_.handle =
      mapping_.data() + 2 * guard_size - reinterpret_cast<uintptr_t>(start) % guard_size;
  mprotect(block_.handle, block_.size, PROT_READ | PROT_WRITE);
  fault_ = concat("it reads or writes outside ", name_);
  host_guards.push_back(this);
  return {};
}

Status GuardedBuffer::allocate_on_device(const tenon_tensor& original,
                                         const tenon_operand_needs& needs) {
  const tenon_allocator& allocator = memory_->allocator;
  const auto alignment = std::max<uint64_t>(
      {needs.alignment, allocator.spaces[block_.space]->alignment, device_margin});
  buffer_.offset = alignment;
  block_.size = round_up(alignment + buffer_.size + needs.readable_tail + device_margin, 8);
  block_type_.element = original.type->element;
  block_items_ = static_cast<int64_t>(block_.size * 8 / tenon_element_bits(block_type_.element));
  const tenon_block_args args{sizeof args, block_.space, block_.size, alignment};
  return detail::call(allocator.allocate, allocator.self, &args, &block_.handle);
}

GuardedBuffer::~GuardedBuffer() {
  const auto& [allocator, builder] = *memory_;
  for (const auto& tensor : tensors_)
    if (tensor->object && builder.destroy_tensor)
      builder.destroy_tensor(builder.self, tensor->object);
  if (!mapping_.empty()) {
    std::erase(host_guards, this);
    munmap(mapping_.data(), mapping_.size());
  } else if (block_.handle) {
    allocator.release(allocator.self, &block_);
  }
}

Result<const tenon_tensor*> GuardedBuffer::add_tensor(const tenon_tensor_type* type,
                                                      const tenon_buffer* buffer) {
  tenon_tensor& tensor = *tensors_.emplace_back(
      new tenon_tensor{sizeof(tenon_tensor), TENON_LAYOUT_DENSE, type, nullptr, buffer});
  if (const tenon_tensor_builder& builder = memory_->builder;
      builder.create_tensor && !is_dense_on_host(tensor))
    TENON_TRY(detail::call(builder.create_tensor, builder.self, &tensor, &tensor.object));
  return &tensor;
}

Result<const tenon_tensor*> GuardedBuffer::tensor(const tenon_tensor_type* type) {
  return add_tensor(type, &buffer_);
}

Result<Bytes> GuardedBuffer::contents() {
  TENON_TRY_ASSIGN(const Bytes image, memory_->read(*tensors_[0]));
  const std::byte* start = image.data() + buffer_.offset;
  const std::byte* end = start + buffer_.size;
  const auto is_changed = [](std::byte byte) { return byte != canary_byte; };
  if (std::any_of(image.data(), start, is_changed))
    return invalid("it writes before the start of ", name_);
  if (std::any_of(end, image.data() + image.size(), is_changed))
    return invalid("it writes past the end of ", name_);
  return Bytes(start, end);
}

const char* GuardedBuffer::fault_at(const void* address) {
  for (const GuardedBuffer* guard : host_guards)
    if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(guard->mapping_.data()) <
        guard->mapping_.size())
      return guard->fault_.c_str();
  return nullptr;
}

}  // namespace tenon::cli::conform
