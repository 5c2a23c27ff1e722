// Writing a backend in C++. The shortest one is a KernelGenerator:
//
//   TENON_EXPORT_BACKEND(tenon::SimpleBackend<MyGenerator>)
//
// Exceptions are caught at the boundary and reported as errors.
#pragma once

#include <tenon/cpp/backend_tables.hpp>

namespace tenon {

/// A backend's state for one session, and the three factories. It outlives what they make.
class BackendContext {
 public:
  BackendContext() = default;
  BackendContext(const BackendContext&) = delete;
  BackendContext& operator=(const BackendContext&) = delete;
  virtual ~BackendContext() = default;

  virtual Result<std::unique_ptr<Allocator>> create_allocator() {
    return std::make_unique<Allocator>();
  }
  virtual Result<std::unique_ptr<TensorBuilder>> create_tensor_builder() {
    return std::make_unique<TensorBuilder>();
  }
  virtual Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() = 0;
};

/// A backend's state for one runtime. It outlives its contexts. An exported class also has
/// `static Result<std::unique_ptr<Backend>> create(Host, const Options&)`.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// May be called from several threads at once.
  virtual Result<std::unique_ptr<BackendContext>> create_context() = 0;
};

/// A backend on dense host tensors. Each session gets a `Generator`, made from `arguments`.
template <class Generator, class... Arguments>
class SimpleBackend final : public Backend {
 public:
  explicit SimpleBackend(const Arguments&... arguments)
      : make_([arguments...] { return std::make_unique<Generator>(arguments...); }) {}

  static Result<std::unique_ptr<Backend>> create([[maybe_unused]] Host host,
                                                 const Options& /*options*/) {
    if constexpr (std::is_constructible_v<Generator, Host>) {
      return std::make_unique<SimpleBackend<Generator, Host>>(host);
    } else {
      return std::make_unique<SimpleBackend>();
    }
  }

  Result<std::unique_ptr<BackendContext>> create_context() override {
    return std::make_unique<Context>(this);
  }

 private:
  struct Context final : BackendContext {
    explicit Context(const SimpleBackend* parent) : backend(parent) {}
    Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
      return backend->make_();
    }
    const SimpleBackend* backend;
  };

  std::function<std::unique_ptr<KernelGenerator>()> make_;
};

namespace detail {

template <class T>
Result<void*> released(Result<std::unique_ptr<T>> made) {
  if (!made) return made.error();
  return made->release();
}

template <class Export, auto Factory>
tenon_status export_object(void* context, const tenon_context_args* /*args*/,
                           const decltype(Export::table)** out, const tenon_sink* errors) {
  return guard(errors, [&]() -> Status {
    TENON_TRY_ASSIGN(auto object, (static_cast<BackendContext*>(context)->*Factory)());
    *out = &(new Export(std::move(object)))->table;
    return {};
  });
}

inline tenon_backend backend_table() {
  auto table = sized<tenon_backend>();
  table.create_context = [](void* instance, const tenon_context_args*, void** out,
                            const tenon_sink* errors) {
    return give_pointer(
        out, errors, [&] { return released(static_cast<Backend*>(instance)->create_context()); });
  };
  table.destroy_context = [](void* context) { delete static_cast<BackendContext*>(context); };
  table.create_allocator = export_object<ExportedAllocator, &BackendContext::create_allocator>;
  table.create_tensor_builder =
      export_object<ExportedTensorBuilder, &BackendContext::create_tensor_builder>;
  table.create_kernel_generator =
      export_object<ExportedGenerator, &BackendContext::create_kernel_generator>;
  return table;
}

template <class Factory>
tenon_plugin backend_descriptor() {
  static const tenon_backend table = backend_table();
  tenon_plugin plugin = plugin_descriptor();
  plugin.create = [](const tenon_instance_args* args, void** out, const tenon_sink* errors) {
    return give_pointer(out, errors, [&] {
      return released<Backend>(Factory::create(Host(args->host), Options(args)));
    });
  };
  plugin.destroy = [](void* instance) { delete static_cast<Backend*>(instance); };
  plugin.backend = &table;
  return plugin;
}

}  // namespace detail
}  // namespace tenon

/// Defines the plugin's entry point. Use it once, outside any namespace.
#define TENON_EXPORT_BACKEND(...) \
  TENON_DETAIL_EXPORT(::tenon::detail::backend_descriptor<__VA_ARGS__>())
