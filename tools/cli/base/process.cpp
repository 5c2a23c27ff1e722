#include "base/process.hpp"

#include <sys/resource.h>

#include "base/files.hpp"

namespace tenon::cli {

// getrusage is only the fallback, because its peak includes memory used before exec.
uint64_t peak_resident_bytes() {
  constexpr std::string_view key = "VmHWM:";
  for (const std::string& line : split(peek("/proc/self/status", 16384), '\n'))
    if (line.starts_with(key))
      if (const auto kibibytes = parse_number(split(trim(line.substr(key.size())), ' ').front()))
        return static_cast<uint64_t>(*kibibytes) * 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace tenon::cli
