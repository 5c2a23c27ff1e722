#include <tenon/cpp/backend.hpp>

#include "generator.hpp"

namespace tenon::cpu {
namespace {

struct CpuBackend {
  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    const std::string_view wanted = options["simd"];
    std::vector<std::string_view> names{"best"};
    for (const auto& [name, kernels] : supported_targets()) {
      names.push_back(name);
      if (wanted != "best" && wanted != name) continue;
      host.log(TENON_LOG_DEBUG, concat("cpu: using ", name, " kernels"));
      return std::make_unique<SimpleBackend<Generator, Machine>>(Machine{host, kernels});
    }
    return unsupported("option 'simd' is '", wanted, "', but this CPU can run only ", names);
  }
};

}  // namespace
}  // namespace tenon::cpu

TENON_EXPORT_BACKEND(tenon::cpu::CpuBackend)
