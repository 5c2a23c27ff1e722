#include <dlfcn.h>
#include <link.h>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <cstring>

#include "base/mapped_file.hpp"
#include "base/paths.hpp"
#include "registry/discovery.hpp"

namespace tenon::core {
namespace {

std::string machine_name(const ElfW(Ehdr) & header) {
  constexpr std::pair<int, const char*> names[] = {{EM_X86_64, "x86_64"},
                                                   {EM_386, "i386"},
                                                   {EM_AARCH64, "aarch64"},
                                                   {EM_ARM, "arm"},
                                                   {EM_RISCV, "riscv"}};
  for (const auto& [machine, name] : names)
    if (machine == header.e_machine) return name;
  return formatted("ELF machine {}", header.e_machine);
}

// dlopen reports a library for another architecture as "no such file", so check for that case.
Result<> check_architecture(const std::string& path) {
  ElfW(Ehdr) header{};
  Dl_info self{};
  const auto file = MappedFile::open(path);
  if (!file || !(*file)->text().starts_with(ELFMAG) || (*file)->text().size() < sizeof header ||
      dladdr(reinterpret_cast<void*>(&check_architecture), &self) == 0)
    return {};
  std::memcpy(&header, (*file)->bytes().data(), sizeof header);
  const auto& own = *static_cast<const ElfW(Ehdr)*>(self.dli_fbase);
  if (header.e_machine == own.e_machine) return {};
  return fail(TENON_UNSUPPORTED, "its library {} is built for {}, but this tenon for {}", path,
              machine_name(header), machine_name(own));
}

Result<> load_library(boost::dll::shared_library& library, const std::string& path) {
  namespace mode = boost::dll::load_mode;
  // RTLD_NOW reports a missing symbol here instead of in the middle of a run. RTLD_NODELETE keeps
  // the code mapped for the plugin's thread-local destructors.
  const auto flags = mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE);
  std::error_code error;
  library.load(path, flags, error);
  if (!error) return {};
  const char* message = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps one per thread.
  const std::string cause = message ? message : path;
  TRY(check_architecture(path));
  return fail(TENON_FAILED, "its library cannot be loaded: {}", cause);
}

}  // namespace

Result<PluginEntry> load_entry(const Candidate& candidate) {
  boost::dll::shared_library library;
  for (const std::string& needed : candidate.manifest->libraries)
    TRY(load_library(library, path_beside(candidate.manifest_path, needed)));
  TRY(load_library(library, candidate.library_path));
  constexpr const char* symbol = "tenon_plugin_entry";
  if (!library.has(symbol))
    return fail(TENON_FAILED, "its library {} does not export {}", candidate.library_path, symbol);
  return &library.get<decltype(tenon_plugin_entry)>(symbol);
}

}  // namespace tenon::core
