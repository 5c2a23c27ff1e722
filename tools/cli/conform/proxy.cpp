#include <dlfcn.h>

#include <csignal>

#include "conform/proxy_call.hpp"

namespace tenon::cli::conform {
namespace {

struct Instance {
  static Instance& of(void* self) { return *static_cast<Instance*>(self); }

  ArgumentCopier host_copier{Proxy::get().mode.struct_growth};
  const tenon_host* host = nullptr;
  void* inner = nullptr;
};

template <class Table>
struct Wrapped {
  Table inner{};
  Table outer{};
};

struct Context {
  static Context& of(void* self) { return *static_cast<Context*>(self); }

  // Calls create_allocator, create_tensor_builder or create_kernel_generator.
  template <class Factory, class Table>
  tenon_status make(const char* name, Factory factory, const Table*& made,
                    const tenon_sink* errors) const {
    return Call(name)(factory, inner, &args, &made, errors);
  }

  const tenon_context_args args;
  void* inner;
  DeviceMemory memory{};
  Wrapped<tenon_allocator> allocator{};
  Wrapped<tenon_tensor_builder> builder{};
};

template <class Table>
Table& wrap(Wrapped<Table>& wrapped, Table& copy, const Table* given) {
  copy = wrapped.outer = wrapped.inner = read_table(given);
  wrapped.outer.self = &wrapped;
  forward<Wrapped<Table>, &Table::destroy, "destroy">(wrapped.outer);
  return wrapped.outer;
}

// Tests host allocation directly, because a single-node case has no arena and never allocates.
void check_host_alignment(const tenon_allocator& allocator) {
  if (!allocator.allocate || !allocator.release) return;
  for (const uint64_t alignment : {64, 256}) {
    const tenon_block_args args{sizeof args, TENON_SPACE_HOST, 100, alignment};
    const tenon_sink unheard{sizeof unheard, nullptr, [](void*, const char*) {}};
    tenon_buffer block{sizeof block, TENON_SPACE_HOST, nullptr, 0, args.size};
    if (allocator.allocate(allocator.self, &args, &block.handle, &unheard) != TENON_OK) continue;
    if (reinterpret_cast<uintptr_t>(block.handle) % alignment != 0)
      Proxy::get().note({"misaligned block", concat("host memory is not aligned to the ", alignment,
                                                    " bytes asked for")});
    allocator.release(allocator.self, &block);
  }
}

tenon_status create_allocator(void* self, const tenon_context_args* /*args*/,
                              const tenon_allocator** out, const tenon_sink* errors) {
  using Table = tenon_allocator;
  Context& context = Context::of(self);
  const tenon_status status =
      context.make("create_allocator", Proxy::get().backend.create_allocator, *out, errors);
  if (status != TENON_OK) return status;
  Table& outer = wrap(context.allocator, context.memory.allocator, *out);
  forward<Wrapped<Table>, &Table::allocate, "allocate">(outer);
  forward<Wrapped<Table>, &Table::wrap, "wrap">(outer);
  forward<Wrapped<Table>, &Table::release, "release">(outer);
  forward<Wrapped<Table>, &Table::copy_in, "copy_in">(outer);
  forward<Wrapped<Table>, &Table::copy_out, "copy_out">(outer);
  check_host_alignment(outer);
  *out = &outer;
  return status;
}

tenon_status create_tensor_builder(void* self, const tenon_context_args* /*args*/,
                                   const tenon_tensor_builder** out, const tenon_sink* errors) {
  using Table = tenon_tensor_builder;
  Context& context = Context::of(self);
  const tenon_status status = context.make(
      "create_tensor_builder", Proxy::get().backend.create_tensor_builder, *out, errors);
  if (status != TENON_OK) return status;
  Table& outer = wrap(context.builder, context.memory.builder, *out);
  forward<Wrapped<Table>, &Table::measure, "measure">(outer);
  forward<Wrapped<Table>, &Table::create_tensor, "create_tensor">(outer);
  forward<Wrapped<Table>, &Table::destroy_tensor, "destroy_tensor">(outer);
  forward<Wrapped<Table>, &Table::upload, "upload">(outer);
  forward<Wrapped<Table>, &Table::download, "download">(outer);
  *out = &outer;
  return status;
}

tenon_status create_kernel_generator(void* self, const tenon_context_args* /*args*/,
                                     const tenon_kernel_generator** out, const tenon_sink* errors) {
  const Context& context = Context::of(self);
  const tenon_status status = context.make(
      "create_kernel_generator", Proxy::get().backend.create_kernel_generator, *out, errors);
  if (status == TENON_OK) *out = wrap_generator(*out, context.memory);
  return status;
}

tenon_status create_context(void* self, const tenon_context_args* /*args*/, void** out,
                            const tenon_sink* errors) {
  const Instance& instance = Instance::of(self);
  auto context = std::make_unique<Context>(
      Context{{sizeof(tenon_context_args), instance.host}, instance.inner});
  const auto create = Proxy::get().backend.create_context;
  const tenon_status status =
      create
          ? Call("create_context")(create, instance.inner, &context->args, &context->inner, errors)
          : TENON_OK;
  if (status == TENON_OK) *out = context.release();
  return status;
}

void destroy_context(void* self) {
  const std::unique_ptr<Context> context(&Context::of(self));
  const tenon_backend& backend = Proxy::get().backend;
  if (backend.create_context && backend.destroy_context)
    Call("destroy_context")(backend.destroy_context, context->inner);
}

tenon_status create_instance(const tenon_instance_args* args, void** out,
                             const tenon_sink* errors) {
  Proxy& proxy = Proxy::get();
  auto instance = std::make_unique<Instance>();
  tenon_instance_args lent = *args;
  lent.host = instance->host = instance->host_copier.clone(args->host);
  const tenon_status status =
      proxy.plugin.create
          ? Call("create")(proxy.plugin.create, &std::as_const(lent), &instance->inner, errors)
          : TENON_OK;
  proxy.last_instance = instance->inner;
  if (status == TENON_OK) *out = instance.release();
  return status;
}

void destroy_instance(void* self) {
  const std::unique_ptr<Instance> instance(&Instance::of(self));
  const tenon_plugin& plugin = Proxy::get().plugin;
  if (plugin.create && plugin.destroy) Call("destroy")(plugin.destroy, instance->inner);
}

const void* get_plugin_extension(void* instance, const char* id) {
  const auto get = Proxy::get().plugin.get_extension;
  return get ? Call("get_extension")(get, instance, id) : nullptr;
}

void note_stray_access(int /*signal*/, siginfo_t* info, void* /*context*/) {
  auto& fault = Proxy::get().crash_info->fault;
  if (const char* text = GuardedBuffer::fault_at(info->si_addr))
    std::strncpy(fault, text, sizeof fault - 1);
}

}  // namespace

Proxy& Proxy::get() {
  static Proxy proxy;
  return proxy;
}

Status Proxy::attach(const std::string& library, CrashInfo& info) {
  crash_info = &info;
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_NOLOAD);
  real_entry = handle ? reinterpret_cast<decltype(real_entry)>(dlsym(handle, "tenon_plugin_entry"))
                      : nullptr;
  if (!real_entry) return fail(TENON_FAILED, "cannot find the entry point of ", library);
  // With SA_RESETHAND, the access is retried when the handler returns, and then kills the process.
  struct sigaction action{};
  action.sa_sigaction = note_stray_access;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
  return {};
}

tenon_status Proxy::entry(const tenon_host* host, const tenon_plugin** out,
                          const tenon_sink* errors) {
  static const tenon_backend backend{sizeof backend,        create_context,
                                     destroy_context,       create_allocator,
                                     create_tensor_builder, create_kernel_generator};
  static const tenon_plugin descriptor{
      sizeof descriptor,
      TENON_ABI_VERSION,
      create_instance,
      destroy_instance,
      [](void* self, const char* id) { return get_plugin_extension(Instance::of(self).inner, id); },
      &backend};
  Proxy& proxy = get();
  // The plugin may keep the host table, so it is extended but never poisoned.
  const bool poisons = std::exchange(proxy.mode.poisons_arguments, false);
  const tenon_status status = Call("tenon_plugin_entry")(proxy.real_entry, host, out, errors);
  proxy.mode.poisons_arguments = poisons;
  if (status != TENON_OK) return status;
  proxy.plugin = read_table(*out);
  proxy.backend = read_table(proxy.plugin.backend);
  *out = &descriptor;
  return status;
}

const void* Proxy::extension(const char* id) const {
  return get_plugin_extension(last_instance, id);
}

void Proxy::note(Fault found) {
  const std::scoped_lock lock(mutex);
  if (!fault) fault = std::move(found);
}

}  // namespace tenon::cli::conform
