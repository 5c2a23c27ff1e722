#include "session/samples.hpp"

#include <cmath>

#include "schedule/kernel_kinds.hpp"

namespace tenon::core {
namespace {

// A loop whose shapes grow gives a point for each iteration. The two ends always stay.
void thin_out(Curve& curve) {
  constexpr size_t most_points = 64;
  while (curve.size() > most_points) {
    auto point = std::next(curve.begin());
    for (size_t left = (curve.size() - 1) / 2; left > 0; --left)
      point = std::next(curve.erase(point));
  }
}

}  // namespace

void Samples::add(Key key, double size, double us, bool is_warm_up) {
  Times& times = times_[std::move(key)][std::max(std::round(size), 1.0)];
  if (times.is_warm_up && !is_warm_up) times = {{}, false};
  if (times.is_warm_up == is_warm_up) times.us.push_back(us);
}

void Samples::add_copy(const std::string& backend, bool is_in, double bytes, double us,
                       bool is_warm_up) {
  add({backend, is_in ? Subject::copy_in : Subject::copy_out}, bytes, us, is_warm_up);
}

void Samples::add(const TaskEvent& event, bool is_warm_up) {
  const double us = static_cast<double>(event.end_ns - event.start_ns) / 1000;
  const Task& task = event.plan->tasks()[event.task];
  if (const auto* launch = std::get_if<Launch>(&task); launch && launch->executable) {
    auto [kind, size] = classify(event.plan->graph(), launch->step->group.nodes);
    add({launch->backend->name(), Subject::kernel, std::move(kind)}, size, us, is_warm_up);
  } else if (const auto* copy = std::get_if<Copy>(&task)) {
    const bool is_in = copy->to->backend() != nullptr;
    if (const SlotTensor& remote = is_in ? *copy->to : *copy->from; remote.backend())
      add_copy(remote.backend()->name(), is_in, static_cast<double>(remote.dense_size()), us,
               is_warm_up);
  }
}

void Samples::write_to(CostTable& table) {
  for (auto& [key, sizes] : times_) {
    BackendCosts& costs = table[key.backend];
    Curve& curve = key.subject == Subject::kernel    ? costs.kernels[key.kind]
                   : key.subject == Subject::copy_in ? costs.copy_in
                                                     : costs.copy_out;
    for (auto& [size, times] : sizes) {
      std::ranges::sort(times.us);
      curve[size] = times.us[(times.us.size() - 1) / 2];
    }
    thin_out(curve);
  }
}

}  // namespace tenon::core
