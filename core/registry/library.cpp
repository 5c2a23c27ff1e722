#include "registry/library.hpp"

#include <dlfcn.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>

namespace tenon::core {

Result<PluginEntry> load_entry(const std::string& path) {
  namespace mode = boost::dll::load_mode;
  // Binding now finds a missing symbol here rather than in the middle of a run. Unloading would
  // pull the code from under a plugin's thread-local destructors.
  const auto flags = mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE);
  std::error_code error;
  const boost::dll::shared_library library(path, flags, error);
  if (error) {
    const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one per thread.
    return fail(TENON_FAILED, "its library cannot be loaded: {}", cause ? cause : path);
  }
  constexpr const char* symbol = "tenon_plugin_entry";
  if (!library.has(symbol))
    return fail(TENON_FAILED, "its library {} does not export {}", path, symbol);
  return &library.get<decltype(tenon_plugin_entry)>(symbol);
}

}  // namespace tenon::core
