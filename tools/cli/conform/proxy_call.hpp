#pragma once

#include <atomic>
#include <cstring>

#include "conform/proxy.hpp"

namespace tenon::cli::conform {

/// A string literal as a template argument.
template <size_t Size>
struct EntryName {
  consteval EntryName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

/// Copies a plugin's function table. Entries beyond its `struct_size` are null.
template <class Table>
Table read_table(const Table* given) {
  Table table{};
  if (given) std::memcpy(&table, given, std::min<size_t>(given->struct_size, sizeof table));
  table.struct_size = sizeof table;
  return table;
}

/// One call into the plugin. It records the function's name, and copies the arguments if asked.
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

/// Makes `outer.*Entry` forward to the plugin's function, if the plugin has one. `outer.self` must
/// be a `Holder`, whose `inner` is the plugin's table.
template <class Holder, auto Entry, EntryName Name, class Table>
void forward(Table& outer) {
  if (!(outer.*Entry)) return;
  outer.*Entry = [](void* self, auto... args) {
    const Table& inner = static_cast<Holder*>(self)->inner;
    return Call(Name.text)(inner.*Entry, inner.self, args...);
  };
}

/// Wraps a context's kernel generator. The result's `destroy` frees both wrapper and original.
const tenon_kernel_generator* wrap_generator(const tenon_kernel_generator* given,
                                             const DeviceMemory& memory);

}  // namespace tenon::cli::conform
