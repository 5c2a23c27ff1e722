// The application API for C++. Each class is the move-only owner of the tenon.h handle of the same
// name, and follows the ownership and thread rules given there.
#pragma once

#include <tenon/tenon.h>
#include <tenon/cpp/builder.hpp>

#include <memory>

namespace tenon {

namespace detail {

template <class Handle, void (*Release)(Handle*)>
class Owner {
 public:
  explicit Owner(Handle* handle) : handle_(handle) {}
  Handle* get() const { return handle_.get(); }

 private:
  struct Deleter {
    void operator()(Handle* handle) const { Release(handle); }
  };
  std::unique_ptr<Handle, Deleter> handle_;
};

/// Calls an entry that makes a handle, and wraps that in `Wrapper`.
template <class Wrapper, class Handle, class Entry, class... Args>
Result<Wrapper> create(Entry entry, Args... args) {
  Handle* handle = nullptr;
  TENON_TRY(call(entry, args..., &handle));
  return Wrapper(handle);
}

template <class Entry, class Handle>
Result<std::string> report(Entry entry, Handle* handle) {
  std::string text;
  const tenon_sink sink = sink_into(text);
  TENON_TRY(call(entry, handle, &sink));
  return text;
}

}  // namespace detail

struct PluginOption {
  std::string plugin;
  std::string name;
  std::string value;
};

struct RuntimeOptions {
  uint32_t threads = 0;
  std::vector<std::string> plugin_paths{};
  std::vector<PluginOption> plugin_options{};
  void (*log)(void* log_self, tenon_log_level level, const char* message) = nullptr;
  void* log_self = nullptr;
};

class Runtime : public detail::Owner<tenon_runtime, tenon_runtime_release> {
 public:
  using Owner::Owner;

  static Result<Runtime> create(const RuntimeOptions& options = {}) {
    std::vector<tenon_plugin_option> settings;
    settings.reserve(options.plugin_options.size());
    for (const auto& [plugin, name, value] : options.plugin_options)
      settings.push_back(
          {sizeof(tenon_plugin_option), plugin.c_str(), name.c_str(), value.c_str()});
    const auto setting_pointers = detail::pointers_to(settings);
    const auto paths = detail::c_strings(options.plugin_paths);
    auto lent = detail::sized<tenon_runtime_options>();
    lent.threads = options.threads;
    lent.plugin_path_count = detail::count_of(paths);
    lent.plugin_paths = paths.data();
    lent.plugin_option_count = detail::count_of(settings);
    lent.plugin_options = setting_pointers.data();
    lent.log = options.log;
    lent.log_self = options.log_self;
    return detail::create<Runtime, tenon_runtime>(tenon_runtime_create, &lent);
  }

  /// A JSON object.
  Result<std::string> describe_plugins() const {
    return detail::report(tenon_runtime_describe_plugins, get());
  }
};

/// A builder that the application owns.
class GraphBuilder : public Builder {
 public:
  explicit GraphBuilder(const tenon_builder* table) : Builder(table), owner_(table) {}

  static Result<GraphBuilder> create() {
    return detail::create<GraphBuilder, const tenon_builder>(tenon_builder_create);
  }

 private:
  detail::Owner<const tenon_builder, tenon_builder_release> owner_;
};

class Signature {
 public:
  explicit Signature(const tenon_signature* signature) : signature_(signature) {}
  ValueList inputs() const { return {signature_->inputs, signature_->input_count}; }
  ValueList outputs() const { return {signature_->outputs, signature_->output_count}; }
  ValueList states() const { return {signature_->states, signature_->state_count}; }

 private:
  const tenon_signature* signature_;
};

class Model : public detail::Owner<tenon_model, tenon_model_release> {
 public:
  using Owner::Owner;

  static Result<Model> load(const Runtime& runtime, const std::string& path,
                            const std::string& signature = "") {
    const tenon_load_options options{sizeof options, signature.c_str()};
    return detail::create<Model, tenon_model>(tenon_model_load, runtime.get(), path.c_str(),
                                              &options);
  }
  static Result<Model> create(const Runtime& runtime, const GraphBuilder& builder) {
    return detail::create<Model, tenon_model>(tenon_model_create, runtime.get(), builder.get());
  }

  Signature signature() const { return Signature(tenon_model_signature(get())); }
  Result<std::string> print() const { return detail::report(tenon_model_print, get()); }
};

struct InputShape {
  std::string name;
  Dims dims;
};

struct Feed {
  std::string output;
  std::string input;
};

struct SessionOptions {
  std::vector<std::string> backends{};
  std::string scheduler = "ordered";
  std::string executor = "linear";
  std::string planner = "best";
  bool strict = false;
  std::vector<InputShape> shapes{};
  std::vector<Feed> feeds{};
  bool unoptimized = false;
};

class Session : public detail::Owner<tenon_session, tenon_session_release> {
 public:
  using Owner::Owner;

  static Result<Session> create(const Model& model, const SessionOptions& options = {}) {
    std::vector<tenon_input_shape> shapes;
    shapes.reserve(options.shapes.size());
    for (const auto& [name, dims] : options.shapes)
      shapes.push_back(
          {sizeof(tenon_input_shape), detail::count_of(dims), name.c_str(), dims.data()});
    const auto shape_pointers = detail::pointers_to(shapes);
    std::vector<tenon_feed> feeds;
    feeds.reserve(options.feeds.size());
    for (const auto& [output, input] : options.feeds)
      feeds.push_back({sizeof(tenon_feed), output.c_str(), input.c_str()});
    const auto feed_pointers = detail::pointers_to(feeds);
    const auto backends = detail::c_strings(options.backends);
    auto lent = detail::sized<tenon_session_options>();
    lent.backend_count = detail::count_of(backends);
    lent.backends = backends.data();
    lent.scheduler = options.scheduler.c_str();
    lent.executor = options.executor.c_str();
    lent.planner = options.planner.c_str();
    lent.strict = options.strict ? 1 : 0;
    lent.shape_count = detail::count_of(shapes);
    lent.shapes = shape_pointers.data();
    lent.unoptimized = options.unoptimized ? 1 : 0;
    lent.feed_count = detail::count_of(feeds);
    lent.feeds = feed_pointers.data();
    return detail::create<Session, tenon_session>(tenon_session_create, model.get(), &lent);
  }

  Signature signature() const { return Signature(tenon_session_signature(get())); }
  void reset() const { tenon_session_reset(get()); }
};

/// Borrows an output of the last run.
class OutputView {
 public:
  explicit OutputView(const tenon_host_tensor* tensor) : tensor_(tensor) {}

  TypeView type() const { return TypeView(tensor_->type); }
  Span<const std::byte> bytes() const { return items<std::byte>(); }
  /// `T` is the element type.
  template <class T>
  Span<const T> items() const {
    return {static_cast<const T*>(tensor_->data), static_cast<size_t>(tensor_->size) / sizeof(T)};
  }

 private:
  const tenon_host_tensor* tensor_;
};

class Bindings : public detail::Owner<tenon_bindings, tenon_bindings_release> {
 public:
  using Owner::Owner;

  static Result<Bindings> create(const Session& session) {
    return detail::create<Bindings, tenon_bindings>(tenon_bindings_create, session.get());
  }

  Status set_input(uint32_t index, tenon_element element, DimsView dims, const void* data,
                   size_t size) {
    auto type = detail::sized<tenon_tensor_type>();
    type.element = element;
    type.rank = static_cast<int32_t>(dims.size());
    type.dims = dims.data();
    const tenon_host_tensor tensor{sizeof tensor, &type, const_cast<void*>(data), size};
    return detail::call(tenon_bindings_set_input, get(), index, &tensor);
  }
  template <class T>
  Status set_input(uint32_t index, const Dims& dims, const std::vector<T>& items) {
    return set_input(index, element_of<T>, dims, items.data(), items.size() * sizeof(T));
  }
  /// The items are borrowed, so a temporary cannot be bound.
  template <class T>
  Status set_input(uint32_t index, const Dims& dims, const std::vector<T>&& items) = delete;

  Status set_output(uint32_t index, void* data, size_t size) {
    const tenon_host_tensor tensor{sizeof tensor, nullptr, data, size};
    return detail::call(tenon_bindings_set_output, get(), index, &tensor);
  }

  Status run() { return detail::call(tenon_run, get()); }

  Result<OutputView> output(uint32_t index) const {
    return detail::create<OutputView, const tenon_host_tensor>(tenon_bindings_get_output, get(),
                                                               index);
  }

  /// A JSON object.
  Result<std::string> explain() { return detail::report(tenon_explain, get()); }
};

}  // namespace tenon
