// One call from the proxy into the plugin.
#pragma once

#include <atomic>
#include <cstring>

#include "conform/proxy.hpp"

namespace tenon::cli::conform {

/// A string as a template's argument.
template <size_t Size>
struct EntryName {
  consteval EntryName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

/// As much of a plugin's table as it has.
template <class Table>
Table read_table(const Table* given) {
  Table table{};
  if (given) std::memcpy(&table, given, std::min<size_t>(given->struct_size, sizeof table));
  table.struct_size = sizeof table;
  return table;
}

class Call {
 public:
  explicit Call(const char* name)
      : outer_(std::atomic_ref(proxy_->crash_info->entry).exchange(name)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    std::atomic_ref(proxy_->crash_info->entry).store(outer_);
    if (!copies_arguments()) return;
    const std::scoped_lock lock(proxy_->mutex);
    for (auto& copy : copier_.finish(proxy_->mode.poisons_arguments))
      proxy_->poisoned.push_back(std::move(copy));
  }

  template <class Entry, class... Args>
  auto operator()(Entry entry, Args... args) {
    return copies_arguments() ? entry(copier_.clone(args)...) : entry(args...);
  }

 private:
  bool copies_arguments() const {
    return proxy_->mode.struct_growth > 0 || proxy_->mode.poisons_arguments;
  }

  Proxy* proxy_ = &Proxy::get();
  const char* outer_;
  ArgumentCopier copier_{proxy_->mode.struct_growth};
};

/// Has `outer`'s entry call `inner`'s, if there is one. `outer.self` is a `Holder`, whose `inner`
/// is the plugin's table.
template <class Holder, auto Entry, EntryName Name, class Table>
void forward(Table& outer) {
  if (!(outer.*Entry)) return;
  outer.*Entry = [](void* self, auto... args) {
    const Table& inner = static_cast<Holder*>(self)->inner;
    return Call(Name.text)(inner.*Entry, inner.self, args...);
  };
}

/// Wraps a context's kernel generator. The result ends itself, and the plugin's.
const tenon_kernel_generator* wrap_generator(const tenon_kernel_generator* given,
                                             const DeviceMemory& memory);

}  // namespace tenon::cli::conform
