#include "registry/backend_context.hpp"

#include <bit>

namespace tenon::core {

Result<std::unique_ptr<BackendContext>> BackendContext::create(const Plugin& plugin) {
  auto made = std::make_unique<BackendContext>();
  made->name_ = plugin.name;
  made->version_ = plugin.version;
  made->prefers_float32_ = plugin.prefers_float32;
  made->fuses_weight_casts_ = plugin.fuses_weight_casts;
  void* context = plugin.instance.get();
  if (plugin.backend.create_context) {
    const tenon_context_args args{TENON_SIZED(tenon_context_args), .host = plugin.host};
    TRY(call(plugin.backend.create_context, plugin.instance.get(), &args, &context));
    made->context_ = Owned(context, plugin.backend.destroy_context);
  }
  TRY_ASSIGN(made->memory_, BackendMemory::create(plugin, context));
  tenon_kernel_generator& generator = made->generator_;
  TRY_ASSIGN(made->generator_owner_,
             make_object(plugin.backend.create_kernel_generator, plugin, context, generator));
  if (!generator.claim || !generator.create_kernel || !generator.specialize || !generator.run)
    return fail(TENON_FAILED, "its kernel generator lacks claim, create_kernel, specialize or run");
  return made;
}

Result<> BackendContext::check_usable() const {
  if (!is_device() || !generator_owner_.is_inherited()) return {};
  return fail(TENON_DEVICE_LOST,
              "backend '{}' uses a device that was opened before this process was forked; open it "
              "only after the fork, or spawn the process instead",
              name_);
}

Result<> BackendContext::claim(const tenon_offer& offer) const {
  return call(generator_.claim, generator_.self, &offer);
}

Result<tenon_operand_needs> BackendContext::query_operand(const tenon_operand_query& query) const {
  tenon_operand_needs needs{TENON_SIZED(tenon_operand_needs), .space = generator_.default_space};
  if (generator_.query_operand)
    TRY(call(generator_.query_operand, generator_.self, &query, &needs));
  if (needs.space >= memory().spaces().size())
    return fail(TENON_FAILED, "it asks for memory space {}, which its allocator does not have",
                needs.space);
  needs.alignment = std::bit_ceil(needs.alignment);
  return needs;
}

Owned BackendContext::own(void* object, void (*destroy)(void*, void*)) const {
  if (!destroy) return {object, nullptr};
  return {object, std::bind_front(destroy, generator_.self)};
}

Result<Owned> BackendContext::create_kernel(const tenon_kernel_args& args) const {
  void* kernel = nullptr;
  TRY(call(generator_.create_kernel, generator_.self, &args, &kernel));
  return own(kernel, generator_.destroy_kernel);
}

Result<Owned> BackendContext::specialize(const Owned& kernel, const tenon_kernel_args& args) const {
  void* executable = nullptr;
  TRY(call(generator_.specialize, generator_.self, kernel.get(), &args, &executable));
  return own(executable, generator_.destroy_executable);
}

Result<> BackendContext::wait() const {
  return generator_.wait ? call(generator_.wait, generator_.self) : Result<>();
}

}  // namespace tenon::core
