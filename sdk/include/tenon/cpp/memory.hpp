// Tensors, allocators and tensor builders in C++. tenon/memory.h gives each entry's contract.
#pragma once

#include <tenon/memory.h>
#include <tenon/cpp/tensor_type.hpp>

#include <algorithm>
#include <cstdlib>

namespace tenon {

/// The first byte of a buffer in the host space.
template <class T = std::byte>
T* host_address(const tenon_buffer& buffer) {
  return static_cast<T*>(
      static_cast<void*>(static_cast<std::byte*>(buffer.handle) + buffer.offset));
}

/// Borrows a tensor for one call. Converts to false for an omitted or unused operand.
class Tensor {
 public:
  explicit Tensor(const tenon_tensor* tensor) : tensor_(tensor) {}
  explicit operator bool() const { return tensor_ != nullptr; }

  TypeView type() const { return TypeView(tensor_->type); }
  tenon_layout layout() const { return tensor_->layout; }
  const int64_t* strides() const { return tensor_->strides; }
  const tenon_buffer& buffer() const { return *tensor_->buffer; }
  void* object() const { return tensor_->object; }

  /// The elements of a tensor in the host space; null if the tensor is absent.
  template <class T>
  T* data() const {
    return tensor_ ? host_address<T>(buffer()) : nullptr;
  }

 private:
  const tenon_tensor* tensor_;
};

/// Allocates host memory. A backend with device memory derives from it to add spaces.
class Allocator {
 public:
  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  /// The spaces after TENON_SPACE_HOST, numbered from 1. Their names live as long as this object.
  virtual std::vector<tenon_space_info> own_spaces() const { return {}; }

  virtual Result<void*> allocate(const tenon_block_args& args) {
    void* block = nullptr;
    const size_t alignment = std::max<size_t>(args.alignment, sizeof(void*));
    if (posix_memalign(&block, alignment, args.size) != 0)
      return fail(TENON_OUT_OF_MEMORY, "cannot allocate ", args.size, " bytes of host memory");
    return block;
  }
  virtual Result<void*> wrap(const tenon_block_args& /*args*/) {
    return unsupported("this allocator does not wrap host memory");
  }
  virtual void release(const tenon_buffer& block) noexcept { std::free(block.handle); }

  virtual Status copy_in(Span<const std::byte> /*from*/, Tensor /*to*/) { return no_copies(); }
  virtual Status copy_out(Tensor /*from*/, Span<std::byte> /*to*/) { return no_copies(); }

 private:
  static Error no_copies() { return fail(TENON_FAILED, "the allocator cannot copy to its spaces"); }
};

/// Handles dense tensors. A backend with private layouts or tensor objects derives from it.
class TensorBuilder {
 public:
  TensorBuilder() = default;
  TensorBuilder(const TensorBuilder&) = delete;
  TensorBuilder& operator=(const TensorBuilder&) = delete;
  virtual ~TensorBuilder() = default;

  virtual Status measure(const tenon_measure_args& /*args*/, tenon_footprint& /*footprint*/) {
    return {};
  }
  virtual Result<void*> create_tensor(Tensor /*tensor*/) { return nullptr; }
  virtual void destroy_tensor(void* /*object*/) noexcept {}

  virtual Status upload(Span<const std::byte> /*from*/, Tensor to) { return unknown_layout(to); }
  virtual Status download(Tensor from, Span<std::byte> /*to*/) { return unknown_layout(from); }

 private:
  static Error unknown_layout(Tensor tensor) {
    return fail(TENON_FAILED, "the tensor builder has no layout ", tensor.layout());
  }
};

}  // namespace tenon
