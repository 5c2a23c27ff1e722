// Writing a backend in C++. The shortest one is a KernelGenerator:
//
//   TENON_EXPORT_BACKEND(tenon::SimpleBackend<MyGenerator>)
//
// Exceptions are caught at the boundary and reported as errors.
#pragma once

#include <tenon/cpp/detail/backend_tables.hpp>

namespace tenon {

/// A backend's state for one session. It outlives the three objects that it creates.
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

/// A backend's state for one runtime. It outlives its contexts. To export a derived class, give it
/// `static Result<std::unique_ptr<Backend>> create(Host, const Options&)`.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// May be called from several threads at once.
  virtual Result<std::unique_ptr<BackendContext>> create_context() = 0;
  /// The custom operators that the backend defines. Called once.
  virtual std::vector<Operator> operators() const { return {}; }
  /// As tenon_plugin's `get_extension`.
  virtual const void* extension(std::string_view /*id*/) const noexcept { return nullptr; }
};

/// A backend that works on dense host tensors. Each session gets a `Generator` constructed from
/// `arguments`. Custom operators come from the static `Generator::operators()`.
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
  std::vector<Operator> operators() const override { return Generator::operators(); }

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

struct BackendInstance {
  static BackendInstance& of(void* instance) { return *static_cast<BackendInstance*>(instance); }

  std::unique_ptr<Backend> backend;
  ExportedOperators operators{backend->operators()};
};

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
    Backend& backend = *BackendInstance::of(instance).backend;
    return give_pointer(out, errors, [&] { return released(backend.create_context()); });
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
    return give_pointer(out, errors, [&]() -> Result<void*> {
      TENON_TRY_ASSIGN(auto backend, Factory::create(Host(args->host), Options(args)));
      return new BackendInstance{std::move(backend)};
    });
  };
  plugin.destroy = [](void* instance) { delete &BackendInstance::of(instance); };
  plugin.get_extension = [](void* instance, const char* id) -> const void* {
    const auto& [backend, operators] = BackendInstance::of(instance);
    return std::string_view(id) == TENON_OPERATORS_ID ? operators.get() : backend->extension(id);
  };
  plugin.backend = &table;
  return plugin;
}

}  // namespace detail
}  // namespace tenon

/// Defines the plugin's entry point. Use it once, outside any namespace.
#define TENON_EXPORT_BACKEND(...) \
  TENON_DETAIL_EXPORT(::tenon::detail::backend_descriptor<__VA_ARGS__>())
