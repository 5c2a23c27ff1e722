#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#define BOOST_DLL_USE_STD_FS
#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>

#include "base/descriptor.hpp"
#include "registry/discovery.hpp"

// The linker defines this as the header of the file that it is used in.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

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

// The size that the file needs to hold its segments and its tables of headers.
uint64_t declared_size(const Descriptor& file, const ElfW(Ehdr) & header) {
  std::vector<ElfW(Phdr)> segments(header.e_phnum);
  uint64_t size = std::max(header.e_phoff + uint64_t{header.e_phnum} * header.e_phentsize,
                           header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize);
  if (!file.read_at(header.e_phoff, std::span(segments))) return size;
  for (const ElfW(Phdr) & segment : segments)
    size = std::max<uint64_t>(size, segment.p_offset + segment.p_filesz);
  return size;
}

// dlopen reports a library for another architecture as "no such file", and dies of SIGBUS on one
// that is cut short. It describes other faults well enough.
Result<> check_library(const std::string& path) {
  const Descriptor file(path);
  ElfW(Ehdr) header{};
  struct stat status{};
  if (!file.is_open() || !file.read_at(0, std::span(&header, 1)) ||
      std::memcmp(&header.e_ident[0], ELFMAG, SELFMAG) != 0 || fstat(file.get(), &status) != 0)
    return {};
  const auto& own = __ehdr_start;
  if (header.e_machine != own.e_machine)
    return fail(TENON_UNSUPPORTED, "its library {} is built for {}, but this tenon for {}", path,
                machine_name(header), machine_name(own));
  if (const uint64_t needed = declared_size(file, header); std::cmp_less(status.st_size, needed))
    return fail(TENON_FAILED,
                "its library {} is truncated: it has {} of {} bytes; install it again", path,
                status.st_size, needed);
  return {};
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
  return fail(TENON_FAILED, "its library cannot be loaded: {}", message ? message : path);
}

}  // namespace

Result<> check_libraries(const Candidate& candidate) {
  for (const std::string& path : candidate.preloaded_paths()) TRY(check_library(path));
  return check_library(candidate.library_path);
}

Result<PluginEntry> load_entry(const Candidate& candidate) {
  TRY(check_libraries(candidate));  // They may have changed since they were found.
  boost::dll::shared_library library;
  for (const std::string& path : candidate.preloaded_paths()) TRY(load_library(library, path));
  TRY(load_library(library, candidate.library_path));
  constexpr const char* symbol = "tenon_plugin_entry";
  if (!library.has(symbol))
    return fail(TENON_FAILED, "its library {} does not export {}", candidate.library_path, symbol);
  return &library.get<decltype(tenon_plugin_entry)>(symbol);
}

}  // namespace tenon::core
