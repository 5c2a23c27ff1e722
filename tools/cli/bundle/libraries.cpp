#include "bundle/libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <set>

namespace tenon::cli {
namespace {

bool is_runtime(std::string_view name) {
  constexpr std::string_view starts[] = {"ld-",     "libc.so",       "libdl.so", "libgcc_s.so",
                                         "libm.so", "libpthread.so", "librt.so", "libstdc++.so"};
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return name.starts_with(start); });
}

const link_map* find_loaded(const char* name) {
  link_map* map = nullptr;
  if (void* handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD))
    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map;
}

Strings names_needed_by(const link_map& map) {
  std::vector<size_t> offsets;
  uintptr_t strings = 0;
  for (const ElfW(Dyn)* entry = map.l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) offsets.push_back(entry->d_un.d_val);
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  if (strings < map.l_addr) strings += map.l_addr;  // Not every loader relocates it.
  Strings names;
  for (const size_t offset : offsets)
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers.
    names.emplace_back(reinterpret_cast<const char*>(strings + offset));
  return names;
}

void add_needs(const link_map& map, std::set<std::string>& seen, std::vector<Library>& found) {
  for (const std::string& name : names_needed_by(map)) {
    const link_map* needed = find_loaded(name.c_str());
    if (!needed || is_runtime(name) || !seen.insert(name).second) continue;
    add_needs(*needed, seen, found);
    found.push_back({name.substr(name.rfind('/') + 1), needed->l_name});
  }
}

}  // namespace

std::vector<Library> libraries_needed_by(const std::string& path) {
  std::vector<Library> found;
  std::set<std::string> seen;
  if (const link_map* map = find_loaded(path.empty() ? nullptr : path.c_str()))
    add_needs(*map, seen, found);
  return found;
}

}  // namespace tenon::cli
