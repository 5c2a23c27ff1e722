#include <tenon/cpp/backend.hpp>

#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <array>

#include "backend/generator.hpp"

namespace tenon::cpu {
namespace {

std::string processor_name() {
#ifdef __x86_64__
  std::array<uint32_t, 13> brand{};
  for (size_t leaf = 0; leaf < 3; ++leaf) {
    uint32_t* part = &brand[4 * leaf];
    __get_cpuid(0x80000002U + leaf, part, part + 1, part + 2, part + 3);
  }
  const std::string_view name = reinterpret_cast<const char*>(brand.data());
  return std::string(name.substr(0, name.find_last_not_of(' ') + 1));
#else
  return "processor";
#endif
}

Caches caches_of_machine() {
  Caches caches;
#ifdef _SC_LEVEL2_CACHE_SIZE
  for (const auto& [name, size] : {std::pair(_SC_LEVEL1_DCACHE_SIZE, &caches.first),
                                   std::pair(_SC_LEVEL2_CACHE_SIZE, &caches.second)})
    if (const int64_t bytes = sysconf(name); bytes >= 16 * int64_t{1024}) *size = bytes;
#endif
  return caches;
}

struct CpuBackend {
  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    const std::string_view wanted = options["simd"];
    const std::string_view dot_products = options["dot_products"];
    if (dot_products != "true" && dot_products != "false")
      return invalid("option 'dot_products' is '", dot_products, "', but must be true or false");
    std::vector<std::string_view> names{"best"};
    for (const auto& [name, kernels] : supported_targets()) {
      names.push_back(name);
      if (wanted != "best" && wanted != name) continue;
      host.log(TENON_LOG_DEBUG, concat("cpu: using ", name, " kernels"));
      return std::make_unique<SimpleBackend<Generator, Machine, std::string>>(
          Machine{host, kernels, caches_of_machine(), dot_products == "true"},
          concat(processor_name(), ", ", name));
    }
    return unsupported("option 'simd' is '", wanted, "', but this CPU can run only ", names);
  }
};

}  // namespace
}  // namespace tenon::cpu

TENON_EXPORT_BACKEND(tenon::cpu::CpuBackend)
