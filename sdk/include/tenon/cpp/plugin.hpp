// What backends and importers written in C++ have in common.
#pragma once

#include <tenon/plugin.h>
#include <tenon/cpp/detail/boundary.hpp>

namespace tenon {

/// Borrows the host's table. It may be copied and kept for as long as the plugin instance lives.
class Host {
 public:
  explicit Host(const tenon_host* host) : host_(host) {}

  size_t worker_count() const { return host_->worker_count; }

  void log(tenon_log_level level, const std::string& message) const {
    host_->log(host_->self, level, message.c_str());
  }

  /// Calls `task(index, worker)`, which must not throw, for each index below `count`.
  template <class Task>
  void parallel_for(size_t count, const Task& task) const {
    auto args = detail::sized<tenon_parallel_for_args>();
    args.count = count;
    args.self = const_cast<Task*>(&task);
    args.task = [](void* self, uint64_t index, uint32_t worker) noexcept {
      (*static_cast<const Task*>(self))(static_cast<size_t>(index), size_t{worker});
    };
    host_->parallel_for(host_->self, &args);
  }

  const void* extension(const char* id) const { return host_->get_extension(host_->self, id); }

 private:
  const tenon_host* host_;
};

/// Borrows the plugin's options while its instance is being created.
class Options {
 public:
  explicit Options(const tenon_instance_args* args) : options_(args->options, args->option_count) {}

  /// Empty for a name that the manifest does not declare.
  std::string_view operator[](std::string_view name) const {
    for (const tenon_option* option : options_)
      if (name == option->name) return option->value;
    return {};
  }

 private:
  Span<const tenon_option* const> options_;
};

namespace detail {

inline tenon_plugin plugin_descriptor() {
  auto plugin = sized<tenon_plugin>();
  plugin.abi_version = TENON_ABI_VERSION;
  return plugin;
}

}  // namespace detail
}  // namespace tenon

#define TENON_DETAIL_EXPORT(descriptor)                                                 \
  tenon_status tenon_plugin_entry(const tenon_host* /*host*/, const tenon_plugin** out, \
                                  const tenon_sink* /*errors*/) {                       \
    static const tenon_plugin plugin = (descriptor);                                    \
    *out = &plugin;                                                                     \
    return TENON_OK;                                                                    \
  }
