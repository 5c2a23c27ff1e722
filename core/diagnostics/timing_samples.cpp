#include "diagnostics/timing_samples.hpp"

#include <algorithm>
#include <cmath>

#include "costs/kernel_kinds.hpp"

namespace tenon::core {
namespace {

double duration_us(const TaskEvent& event) {
  return static_cast<double>(event.end_ns - event.start_ns) / 1000;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

// Limits a curve's points, since a Loop with growing shapes adds one per iteration. Keeps the ends.
void thin_out(Curve& curve) {
  constexpr size_t most_points = 64;
  while (curve.size() > most_points) {
    auto point = std::next(curve.begin());
    for (size_t left = (curve.size() - 1) / 2; left > 0; --left)
      point = std::next(curve.erase(point));
  }
}

}  // namespace

void TimingSamples::add(Key key, double size, double us, bool is_warm_up) {
  Times& times = times_[std::move(key)][std::max(std::round(size), 1.0)];
  if (times.is_warm_up && !is_warm_up) times = {{}, false};
  if (times.is_warm_up == is_warm_up) times.us.push_back(us);
}

void TimingSamples::add_kernel(const std::string& backend, KernelKind kind, double size, double us,
                               bool is_warm_up) {
  add({backend, Subject::kernel, std::move(kind)}, size, us, is_warm_up);
}

void TimingSamples::add_waits(const std::string& backend, double excess_us, size_t waits) {
  waits_us_[backend].push_back(excess_us / static_cast<double>(waits));
  last_event_clock_ = std::clock();  // Do not count the unobserved run towards the next event.
}

// The cost of one wait. The estimate is noisy, so cap it by the shortest kernel, which has one.
double TimingSamples::wait_us(const std::string& backend) const {
  constexpr double most_of_a_kernel = 0.95;
  const auto found = waits_us_.find(backend);
  if (found == waits_us_.end()) return 0;
  double us = std::max(median(found->second), 0.0);
  for (const auto& [key, sizes] : times_)
    if (key.backend == backend && key.subject == Subject::kernel)
      for (const auto& [size, times] : sizes)
        us = std::min(us, most_of_a_kernel * median(times.us));
  return us;
}

void TimingSamples::add_copy(const std::string& backend, bool is_in, double bytes, double us,
                             bool is_warm_up) {
  add({backend, is_in ? Subject::copy_in : Subject::copy_out}, bytes, us, is_warm_up);
}

// Charges the process's CPU time since the last event to the device's driver, unless a host kernel
// ran so recently that the pool's threads may still be spinning.
void TimingSamples::add_host_use(const TaskEvent& event, const BackendContext& backend,
                                 bool is_warm_up) {
  constexpr uint64_t spin_ns = 2'000'000;
  if (!backend.is_device()) {
    last_host_kernel_ns_ = event.end_ns;
  } else if (!is_warm_up && event.start_ns > last_host_kernel_ns_ + spin_ns) {
    HostUse& use = host_use_[backend.name()];
    use.cpu_us += 1e6 * static_cast<double>(std::clock() - last_event_clock_) / CLOCKS_PER_SEC;
    use.elapsed_us += duration_us(event);
  }
}

void TimingSamples::add(const TaskEvent& event, bool is_warm_up) {
  const double us = duration_us(event);
  const Task& task = event.plan->tasks()[event.task];
  if (const auto* launch = std::get_if<Launch>(&task); launch && launch->executable) {
    add_host_use(event, *launch->backend, is_warm_up);
    auto [kind, size] = classify(event.plan->graph(), launch->step->group.nodes);
    add_kernel(launch->backend->name(), std::move(kind), size, us, is_warm_up);
  } else if (const auto* copy = std::get_if<Copy>(&task)) {
    const bool is_in = copy->to->backend() != nullptr;
    if (const SlotTensor& remote = is_in ? *copy->to : *copy->from; remote.backend())
      add_copy(remote.backend()->name(), is_in, static_cast<double>(remote.dense_size()), us,
               is_warm_up);
  }
  last_event_clock_ = std::clock();
}

void TimingSamples::write_to(CostTable& table) const {
  std::map<std::string, double> waits_us;
  for (const auto& [backend, samples] : waits_us_) waits_us[backend] = wait_us(backend);
  for (const auto& [key, sizes] : times_) {
    BackendCosts& costs = table[key.backend];
    Curve& curve = key.subject == Subject::kernel    ? costs.kernels[key.kind]
                   : key.subject == Subject::copy_in ? costs.copy_in
                                                     : costs.copy_out;
    double shift_us = key.subject == Subject::copy_in ? 0 : waits_us[key.backend];
    if (key.subject == Subject::kernel) shift_us = -shift_us;
    for (const auto& [size, times] : sizes) curve[size] = median(times.us) + shift_us;
    thin_out(curve);
  }
  for (const auto& [backend, use] : host_use_)
    table[backend].host_cores = use.cpu_us / std::max(use.elapsed_us, 1.0);
}

}  // namespace tenon::core
