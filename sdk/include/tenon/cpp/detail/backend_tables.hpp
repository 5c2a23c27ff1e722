// The C tables through which the host calls a C++ backend's three objects. Not for direct use.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include <memory>

namespace tenon::detail {

/// Owns a C++ object and its C table. The table's `self` points here, and its `destroy` frees both.
template <class Derived, class Object, class Table>
struct Exported {
  explicit Exported(std::unique_ptr<Object> owned) : object(std::move(owned)) {
    table.self = this;
    table.destroy = [](void* self) { delete static_cast<Derived*>(static_cast<Exported*>(self)); };
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;

  static Object& of(void* self) { return *static_cast<Exported*>(self)->object; }

  std::unique_ptr<Object> object;
  Table table = sized<Table>();
};

/// Calls `make`, and stores the pointer that it returns in `*out`.
template <class Make>
tenon_status give_pointer(void** out, const tenon_sink* errors, const Make& make) {
  return guard(errors, [&]() -> Status {
    TENON_TRY_ASSIGN(*out, make());
    return {};
  });
}

/// Calls `make`, moves its result to the heap, and stores that address in `*out`.
template <class T, class Make>
tenon_status give_boxed(void** out, const tenon_sink* errors, const Make& make) {
  return give_pointer(out, errors, [&]() -> Result<void*> {
    TENON_TRY_ASSIGN(T made, make());
    return new T(std::move(made));
  });
}

inline Span<std::byte> host_side(const tenon_copy_args* args) {
  return {static_cast<std::byte*>(args->memory), static_cast<size_t>(args->size)};
}

struct ExportedAllocator : Exported<ExportedAllocator, Allocator, tenon_allocator> {
  explicit ExportedAllocator(std::unique_ptr<Allocator> owned)
      : Exported(std::move(owned)), spaces(object->own_spaces()) {
    spaces.insert(spaces.begin(), {sizeof(tenon_space_info), 0, "host", 64});
    space_pointers = pointers_to(spaces);
    table.space_count = count_of(spaces);
    table.spaces = space_pointers.data();
    table.allocate = [](void* self, const tenon_block_args* args, void** out,
                        const tenon_sink* errors) {
      return give_pointer(out, errors, [&] { return of(self).allocate(*args); });
    };
    table.wrap = [](void* self, const tenon_block_args* args, void** out,
                    const tenon_sink* errors) {
      return give_pointer(out, errors, [&] { return of(self).wrap(*args); });
    };
    table.release = [](void* self, const tenon_buffer* block) { of(self).release(*block); };
    table.copy_in = [](void* self, const tenon_copy_args* args, const tenon_sink* errors) {
      return guard(errors, [&] { return of(self).copy_in(host_side(args), Tensor(args->tensor)); });
    };
    table.copy_out = [](void* self, const tenon_copy_args* args, const tenon_sink* errors) {
      return guard(errors,
                   [&] { return of(self).copy_out(Tensor(args->tensor), host_side(args)); });
    };
  }

  std::vector<tenon_space_info> spaces;
  std::vector<const tenon_space_info*> space_pointers;
};

struct ExportedTensorBuilder
    : Exported<ExportedTensorBuilder, TensorBuilder, tenon_tensor_builder> {
  explicit ExportedTensorBuilder(std::unique_ptr<TensorBuilder> owned)
      : Exported(std::move(owned)) {
    table.measure = [](void* self, const tenon_measure_args* args, tenon_footprint* footprint,
                       const tenon_sink* errors) {
      return guard(errors, [&] { return of(self).measure(*args, *footprint); });
    };
    table.create_tensor = [](void* self, const tenon_tensor* tensor, void** out,
                             const tenon_sink* errors) {
      return give_pointer(out, errors, [&] { return of(self).create_tensor(Tensor(tensor)); });
    };
    table.destroy_tensor = [](void* self, void* tensor) { of(self).destroy_tensor(tensor); };
    table.upload = [](void* self, const tenon_copy_args* args, const tenon_sink* errors) {
      return guard(errors, [&] { return of(self).upload(host_side(args), Tensor(args->tensor)); });
    };
    table.download = [](void* self, const tenon_copy_args* args, const tenon_sink* errors) {
      return guard(errors,
                   [&] { return of(self).download(Tensor(args->tensor), host_side(args)); });
    };
  }
};

struct ExportedGenerator : Exported<ExportedGenerator, KernelGenerator, tenon_kernel_generator> {
  explicit ExportedGenerator(std::unique_ptr<KernelGenerator> owned)
      : Exported(std::move(owned)), traits(object->traits()) {
    table.shapes = traits.shapes;
    table.channel_order = traits.channel_order;
    table.default_space = traits.default_space;
    table.flags = traits.flags;
    table.device = traits.device.c_str();
    table.claim = [](void* self, const tenon_offer* offer, const tenon_sink* errors) {
      return guard(errors, [&] { return of(self).claim(Offer(offer)); });
    };
    table.query_operand = query_operand;
    table.create_kernel = [](void* self, const tenon_kernel_args* args, void** out,
                             const tenon_sink* errors) {
      return give_boxed<Kernel>(out, errors,
                                [&] { return of(self).create_kernel(KernelArgs(args)); });
    };
    table.destroy_kernel = [](void*, void* kernel) { delete static_cast<Kernel*>(kernel); };
    table.specialize = [](void*, void* kernel, const tenon_kernel_args* args, void** out,
                          const tenon_sink* errors) {
      return give_boxed<Executable>(
          out, errors, [&] { return (*static_cast<Kernel*>(kernel))(KernelArgs(args)); });
    };
    table.destroy_executable = [](void*, void* executable) {
      delete static_cast<Executable*>(executable);
    };
    table.run = [](void*, void* executable, const tenon_run_args* args, const tenon_sink* errors) {
      return guard(errors, [&] { return (*static_cast<Executable*>(executable))(RunArgs(args)); });
    };
    if (traits.queues_work) table.wait = wait;
  }

  static tenon_status query_operand(void* self, const tenon_operand_query* query,
                                    tenon_operand_needs* needs, const tenon_sink* errors) {
    return guard(errors, [&] {
      const auto ask =
          query->is_output ? &KernelGenerator::query_output : &KernelGenerator::query_input;
      (of(self).*ask)(Group(query->group), query->index, *needs);
      return Status();
    });
  }

  static tenon_status wait(void* self, const tenon_sink* errors) {
    return guard(errors, [&] { return of(self).wait(); });
  }

  KernelGenerator::Traits traits;
};

}  // namespace tenon::detail
