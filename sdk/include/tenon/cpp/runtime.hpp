// The application API for C++. Each class is the move-only owner of the tenon.h handle of the same
// name, and follows the ownership and thread rules given there.
#pragma once

#include <tenon/tenon.h>
#include <tenon/cpp/builder.hpp>

#include <functional>
#include <memory>
#include <optional>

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

/// Calls a C function that creates a handle, and wraps the handle in `Wrapper`.
template <class Wrapper, class Handle, class Entry, class... Args>
Result<Wrapper> create(Entry entry, Args... args) {
  Handle* handle = nullptr;
  TENON_TRY(call(entry, args..., &handle));
  return Wrapper(handle);
}

template <class Entry, class... Args>
Result<std::string> report(Entry entry, Args... args) {
  std::string text;
  const tenon_sink sink = sink_into(text);
  TENON_TRY(call(entry, args..., &sink));
  return text;
}

inline tenon_tensor_type dense_type(tenon_element element, DimsView dims) {
  auto type = sized<tenon_tensor_type>();
  type.element = element;
  type.rank = static_cast<int32_t>(dims.size());
  type.dims = dims.data();
  return type;
}

}  // namespace detail

struct PluginOption {
  std::string plugin;
  std::string name;
  std::string value;
};

struct PluginPin {
  std::string plugin;
  std::string version{};
  std::string sha256{};
  std::string manifest_sha256{};
  std::vector<std::string> libraries_sha256{};
};

inline Result<std::string> file_sha256(const std::string& path) {
  return detail::report(tenon_file_sha256, path.c_str());
}

struct LinkedPlugin {
  std::string manifest;
  decltype(tenon_linked_plugin::entry) entry;
};

struct Limits {
  uint64_t nodes = 0;
  uint64_t nesting = 0;
  uint64_t tensor_bytes = 0;
  uint64_t folded_bytes = 0;
  uint64_t memory_bytes = 0;
};

struct RuntimeOptions {
  uint32_t threads = 0;
  std::vector<std::string> plugin_paths{};
  std::vector<PluginOption> plugin_options{};
  void (*log)(void* log_self, tenon_log_level level, const char* message) = nullptr;
  void* log_self = nullptr;
  std::vector<PluginPin> pins{};
  std::vector<LinkedPlugin> linked_plugins{};
  Limits limits{};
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
    std::vector<tenon_plugin_pin> pins;
    pins.reserve(options.pins.size());
    std::vector<std::vector<const char*>> digests;
    digests.reserve(options.pins.size());
    for (const PluginPin& pin : options.pins) {
      const auto& libraries = digests.emplace_back(detail::c_strings(pin.libraries_sha256));
      pins.push_back({sizeof(tenon_plugin_pin), pin.plugin.c_str(), pin.version.c_str(),
                      pin.sha256.c_str(), pin.manifest_sha256.c_str(), libraries.data(),
                      libraries.size()});
    }
    const auto pin_pointers = detail::pointers_to(pins);
    std::vector<tenon_linked_plugin> linked;
    linked.reserve(options.linked_plugins.size());
    for (const auto& [manifest, entry] : options.linked_plugins)
      linked.push_back({sizeof(tenon_linked_plugin), manifest.c_str(), entry});
    const auto linked_pointers = detail::pointers_to(linked);
    const tenon_limits limits{sizeof limits,
                              options.limits.nodes,
                              options.limits.nesting,
                              options.limits.tensor_bytes,
                              options.limits.folded_bytes,
                              options.limits.memory_bytes};
    const auto paths = detail::c_strings(options.plugin_paths);
    auto lent = detail::sized<tenon_runtime_options>();
    lent.threads = options.threads;
    lent.plugin_path_count = detail::count_of(paths);
    lent.plugin_paths = paths.data();
    lent.plugin_option_count = detail::count_of(settings);
    lent.plugin_options = setting_pointers.data();
    lent.log = options.log;
    lent.log_self = options.log_self;
    lent.pin_count = detail::count_of(pins);
    lent.pins = pin_pointers.data();
    lent.linked_plugin_count = detail::count_of(linked);
    lent.linked_plugins = linked_pointers.data();
    lent.limits = &limits;
    return detail::create<Runtime, tenon_runtime>(tenon_runtime_create, &lent);
  }

  /// Returns JSON.
  Result<std::string> describe_plugins() const {
    return detail::report(tenon_runtime_describe_plugins, get());
  }
  Status load_plugin(const std::string& name) const {
    return detail::call(tenon_runtime_load_plugin, get(), name.c_str());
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
  /// `bytes` are not copied; see tenon_model_load_memory.
  static Result<Model> load_memory(const Runtime& runtime, Span<const std::byte> bytes,
                                   const std::string& signature = "") {
    const tenon_load_options options{sizeof options, signature.c_str()};
    return detail::create<Model, tenon_model>(tenon_model_load_memory, runtime.get(), bytes.data(),
                                              bytes.size(), &options);
  }
  static Result<Model> create(const Runtime& runtime, const GraphBuilder& builder) {
    return detail::create<Model, tenon_model>(tenon_model_create, runtime.get(), builder.get());
  }

  Signature signature() const { return Signature(tenon_model_signature(get())); }
  AttributeView metadata(const std::string& key) const {
    return AttributeView(tenon_model_metadata(get(), key.c_str()));
  }
};

struct InputShape {
  std::string name;
  Dims dims;
};

struct Feed {
  std::string output;
  std::string input;
};

struct PlacementRule {
  std::string op{};
  std::string nodes{};
  std::string backend{};
};

struct DevicePort {
  std::string name;
  std::string backend;
};

struct CacheOptions {
  uint64_t capacity = 0;
  std::string mask{};
  std::string logits{};
  tenon_element element = TENON_UNDEFINED;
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
  std::vector<PlacementRule> rules{};
  std::vector<DevicePort> device_ports{};
  std::string costs{};
  Span<std::byte> arena{};
  uint64_t time_limit_ms = 0;
  const tenon_checker* checker = nullptr;
  bool quiet_fallbacks = false;
  std::optional<CacheOptions> cache{};
};

namespace detail {

/// Calls `use` with the options as a C struct.
template <class Use>
auto lend(const SessionOptions& options, const Use& use) {
  std::vector<tenon_input_shape> shapes;
  shapes.reserve(options.shapes.size());
  for (const auto& [name, dims] : options.shapes)
    shapes.push_back({sizeof(tenon_input_shape), count_of(dims), name.c_str(), dims.data()});
  const auto shape_pointers = pointers_to(shapes);
  std::vector<tenon_feed> feeds;
  feeds.reserve(options.feeds.size());
  for (const auto& [output, input] : options.feeds)
    feeds.push_back({sizeof(tenon_feed), output.c_str(), input.c_str()});
  const auto feed_pointers = pointers_to(feeds);
  std::vector<tenon_placement_rule> rules;
  rules.reserve(options.rules.size());
  for (const auto& [op, nodes, backend] : options.rules)
    rules.push_back({sizeof(tenon_placement_rule), op.c_str(), nodes.c_str(), backend.c_str()});
  const auto rule_pointers = pointers_to(rules);
  std::vector<tenon_device_port> ports;
  ports.reserve(options.device_ports.size());
  for (const auto& [name, backend] : options.device_ports)
    ports.push_back({sizeof(tenon_device_port), name.c_str(), backend.c_str()});
  const auto port_pointers = pointers_to(ports);
  const auto backends = c_strings(options.backends);
  auto lent = sized<tenon_session_options>();
  lent.backend_count = count_of(backends);
  lent.backends = backends.data();
  lent.scheduler = options.scheduler.c_str();
  lent.executor = options.executor.c_str();
  lent.planner = options.planner.c_str();
  lent.strict = options.strict ? 1 : 0;
  lent.shape_count = count_of(shapes);
  lent.shapes = shape_pointers.data();
  lent.unoptimized = options.unoptimized ? 1 : 0;
  lent.feed_count = count_of(feeds);
  lent.feeds = feed_pointers.data();
  lent.rule_count = count_of(rules);
  lent.rules = rule_pointers.data();
  lent.device_port_count = count_of(ports);
  lent.device_ports = port_pointers.data();
  lent.costs = options.costs.c_str();
  lent.arena = options.arena.data();
  lent.arena_size = options.arena.size();
  lent.time_limit_ms = options.time_limit_ms;
  lent.checker = options.checker;
  lent.quiet_fallbacks = options.quiet_fallbacks ? 1 : 0;
  tenon_cache_options cache{};
  if (const auto& given = options.cache) {
    cache = {sizeof cache, given->element, given->capacity, given->mask.c_str(),
             given->logits.c_str()};
    lent.cache = &cache;
  }
  return use(lent);
}

template <class OnEvent>
tenon_observer observer_for(OnEvent& on_event) {
  return {sizeof(tenon_observer), &on_event,
          [](void* self, const tenon_event* event) { (*static_cast<OnEvent*>(self))(*event); }};
}

}  // namespace detail

class Session : public detail::Owner<tenon_session, tenon_session_release> {
 public:
  using Owner::Owner;

  static Result<Session> create(const Model& model, const SessionOptions& options = {}) {
    return detail::lend(options, [&](const tenon_session_options& lent) {
      return detail::create<Session, tenon_session>(tenon_session_create, model.get(), &lent);
    });
  }

  Signature signature() const { return Signature(tenon_session_signature(get())); }
  bool compiles_per_shape() const { return tenon_session_compiles_per_shape(get()) != 0; }
  void reset() const { tenon_session_reset(get()); }
};

class DeviceBuffer : public detail::Owner<tenon_device_buffer, tenon_device_buffer_release> {
 public:
  using Owner::Owner;

  static Result<DeviceBuffer> create(const Runtime& runtime, const std::string& backend,
                                     size_t size) {
    const tenon_device_buffer_args args{sizeof args, backend.c_str(), size};
    return detail::create<DeviceBuffer, tenon_device_buffer>(tenon_device_buffer_create,
                                                             runtime.get(), &args);
  }

  Status write(tenon_element element, DimsView dims, const void* data, size_t size) {
    return copy(tenon_device_buffer_write, element, dims, const_cast<void*>(data), size);
  }
  Status read(tenon_element element, DimsView dims, void* data, size_t size) const {
    return copy(tenon_device_buffer_read, element, dims, data, size);
  }

 private:
  template <class Entry>
  Status copy(Entry entry, tenon_element element, DimsView dims, void* data, size_t size) const {
    const tenon_tensor_type type = detail::dense_type(element, dims);
    const tenon_host_tensor tensor{sizeof tensor, &type, data, size};
    return detail::call(entry, get(), &tensor);
  }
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

using OutputMemory = detail::Owner<tenon_output_memory, tenon_output_memory_release>;

class Bindings : public detail::Owner<tenon_bindings, tenon_bindings_release> {
 public:
  using Owner::Owner;

  static Result<Bindings> create(const Session& session) {
    return detail::create<Bindings, tenon_bindings>(tenon_bindings_create, session.get());
  }

  Status set_input(uint32_t index, tenon_element element, DimsView dims, const void* data,
                   size_t size) {
    const tenon_tensor_type type = detail::dense_type(element, dims);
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

  Status set_input(uint32_t index, tenon_element element, DimsView dims,
                   const DeviceBuffer& buffer) {
    const tenon_tensor_type type = detail::dense_type(element, dims);
    const tenon_device_tensor tensor{sizeof tensor, &type, buffer.get()};
    return detail::call(tenon_bindings_set_device_input, get(), index, &tensor);
  }
  Status set_output(uint32_t index, const DeviceBuffer& buffer) {
    const tenon_device_tensor tensor{sizeof tensor, nullptr, buffer.get()};
    return detail::call(tenon_bindings_set_device_output, get(), index, &tensor);
  }

  Status run() { return detail::call(tenon_run, get()); }

  /// `done` must not throw.
  Status run_async(std::function<void(Status)> done = {}) {
    using Done = std::function<void(Status)>;
    auto owned = std::make_unique<Done>(std::move(done));
    const tenon_completion completion{
        sizeof completion, owned.get(), [](void* self, tenon_status status, const char* message) {
          const std::unique_ptr<Done> taken(static_cast<Done*>(self));
          if (*taken) (*taken)(status == TENON_OK ? Status() : Status(fail(status, message)));
        }};
    TENON_TRY(detail::call(tenon_run_async, get(), &completion));
    [[maybe_unused]] const Done* handed_over = owned.release();
    return {};
  }
  Status wait() { return detail::call(tenon_wait, get()); }
  void cancel() { tenon_cancel(get()); }

  /// Borrows `on_event`, which takes a `const tenon_event&` and must not throw.
  template <class OnEvent>
  Status observe(OnEvent& on_event) {
    const tenon_observer observer = detail::observer_for(on_event);
    return detail::call(tenon_bindings_set_observer, get(), &observer);
  }
  Status stop_observing() { return detail::call(tenon_bindings_set_observer, get(), nullptr); }

  /// Returns a cost table as JSON.
  Result<std::string> profile(uint32_t runs = 0) {
    const tenon_profile_options options{sizeof options, runs};
    return detail::report(tenon_profile, get(), &options);
  }

  Result<OutputView> output(uint32_t index) const {
    return detail::create<OutputView, const tenon_host_tensor>(tenon_bindings_get_output, get(),
                                                               index);
  }

  /// Keeps the bytes that output() returned valid, without the bindings.
  Result<OutputMemory> take_output(uint32_t index) {
    return detail::create<OutputMemory, tenon_output_memory>(tenon_bindings_take_output, get(),
                                                             index);
  }

  /// Returns JSON.
  Result<std::string> explain() { return detail::report(tenon_explain, get()); }
};

}  // namespace tenon
