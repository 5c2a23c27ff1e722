#include "plugins/opencl/targets.hpp"

namespace tenon::test {

Runtime opencl_runtime(const std::vector<std::pair<std::string, std::string>>& options) {
  std::vector<PluginOption> all{{"opencl", "cache", "off"}};
  for (const auto& [name, value] : options) all.push_back({"opencl", name, value});
  return make_runtime(1, all);
}

const std::vector<Target>& targets() {
  // Leaked on purpose: the driver may shut down before static objects are destroyed.
  static auto& all = *new std::vector<Target>;
  if (all.empty())
    for (const std::string tuning : {"cpu", "gpu"})
      all.push_back({"opencl", tuning + " tuning", opencl_runtime({{"tuning", tuning}})});
  return all;
}

}  // namespace tenon::test
