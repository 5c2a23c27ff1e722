#include "plugins/opencl/compare.hpp"

#include <ostream>

namespace tenon::test {

Runtime opencl_runtime(const std::vector<std::pair<std::string, std::string>>& options) {
  std::vector<PluginOption> all{{"opencl", "cache", "off"}};
  for (const auto& [name, value] : options) all.push_back({"opencl", name, value});
  return make_runtime(1, all);
}

const Runtime& tuned_runtime(const std::string& tuning) {
  // Leaked on purpose: the driver may shut down before static objects are destroyed.
  static const auto* for_cpus = new Runtime(opencl_runtime({{"tuning", "cpu"}}));
  static const auto* for_gpus = new Runtime(opencl_runtime({{"tuning", "gpu"}}));
  return tuning == "cpu" ? *for_cpus : *for_gpus;
}

Arrays run_on_reference(const Network& net, const Arrays& inputs) {
  const SessionOptions oracle{.backends = {"reference"}, .unoptimized = true};
  return run(must(Session::create(net.model(tuned_runtime()), oracle)), inputs);
}

std::string compare_on_opencl(const Network& net, const Arrays& inputs, float tolerance) {
  const Arrays expected = run_on_reference(net, inputs);
  std::string steps;
  for (const std::string tuning : {"cpu", "gpu"}) {
    CAPTURE(tuning);
    const Session session =
        must(Session::create(net.model(tuned_runtime(tuning)), {.backends = {"opencl"}}));
    check_close(run(session, inputs), expected, tolerance);
    steps = Explanation(session).steps;
  }
  return steps;
}

}  // namespace tenon::test
