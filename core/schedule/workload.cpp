#include "schedule/workload.hpp"

#include <queue>

namespace tenon::core {
namespace {

// A discrete-event simulation of dependent steps. Each thread runs its ready step of highest rank.
class Timeline {
 public:
  using StepId = Index<struct TimelineTag>;

  /// `after` is a step to wait for, or invalid.
  StepId add(size_t thread, double us, StepId after) {
    const StepId id = steps_.push({thread, us});
    link(after, id);
    return id;
  }

  void link(StepId before, StepId after) {
    if (!before) return;
    steps_[before].followers = links_.push({after, steps_[before].followers});
    ++steps_[after].waits;
  }

  double run(size_t threads) {
    std::vector<Thread> states(threads);
    for (size_t index = steps_.size(); index-- > 0;) {
      Step& step = steps_[StepId(index)];
      for (LinkId link = step.followers; link; link = links_[link].next)
        step.rank = std::max(step.rank, steps_[links_[link].to].rank);
      step.rank += step.us;
      if (step.waits == 0) states[step.thread].ready.emplace(step.rank, StepId(index));
    }
    for (double now = 0;;) {
      Thread* first = nullptr;
      for (Thread& thread : states) {
        if (!thread.running && !thread.ready.empty()) {
          thread.running = thread.ready.top().second;
          thread.ready.pop();
          thread.end = now + steps_[thread.running].us;
        }
        if (thread.running && (!first || thread.end < first->end)) first = &thread;
      }
      if (!first) return now;
      now = first->end;
      const Step& ended = steps_[std::exchange(first->running, {})];
      for (LinkId link = ended.followers; link; link = links_[link].next)
        if (Step& next = steps_[links_[link].to]; --next.waits == 0)
          states[next.thread].ready.emplace(next.rank, links_[link].to);
    }
  }

 private:
  using LinkId = Index<struct TimelineLinkTag>;
  struct Step {
    size_t thread = 0;
    double us = 0;
    double rank = 0;
    size_t waits = 0;
    LinkId followers;
  };
  struct Link {
    StepId to;
    LinkId next;
  };
  struct Thread {
    std::priority_queue<std::pair<double, StepId>> ready;
    StepId running;
    double end = 0;
  };

  IndexedVector<StepId, Step> steps_;
  IndexedVector<LinkId, Link> links_;
};

// Builds the Timeline of an assignment. Like the core, it copies a value out of its device once,
// and once into each device that reads it.
class Simulation {
 public:
  Simulation(const Workload& workload, const Assignment& assignment)
      : workload_(&workload),
        assignment_(&assignment),
        copied_out_(workload.data.size()),
        arrived_(workload.data.size() * workload.devices.size()) {}

  double run() && {
    std::vector<StepId> inputs;
    double host_us = 0;
    for (const JobId id : workload_->jobs.ids()) {
      const Job& job = workload_->jobs[id];
      const BackendId device = (*assignment_)[id];
      inputs.clear();
      for (const DatumId input : job.inputs) inputs.push_back(transfer_to(input, device));
      const StepId step = timeline_.add(thread_of(device), job.us[device], {});
      for (const StepId input : inputs) timeline_.link(input, step);
      kernels_.push(step);
      host_us += job.us[device] * workload_->devices[device].host_share;
    }
    for (const auto& [datum, device] : workload_->outputs) transfer_to(datum, device);
    return std::max(timeline_.run(workload_->devices.size()), host_us);
  }

 private:
  using StepId = Timeline::StepId;

  size_t thread_of(BackendId device) const { return workload_->devices[device].thread; }

  // Returns the step after which `to` can read the datum, or an invalid id if it need not wait.
  StepId transfer_to(DatumId id, BackendId to) {
    StepId& last = arrived_[id.value() * workload_->devices.size() + to.value()];
    if (last) return last;
    const Datum& datum = workload_->data[id];
    const BackendId from = datum.producer ? (*assignment_)[datum.producer] : datum.home;
    const TransferCost transfer(*workload_, id, from, to);
    if (datum.producer) last = kernels_[datum.producer];
    if (transfer.out_us > 0) {
      if (!copied_out_[id]) copied_out_[id] = timeline_.add(thread_of(from), transfer.out_us, last);
      last = copied_out_[id];
    }
    if (transfer.in_us > 0) last = timeline_.add(thread_of(to), transfer.in_us, last);
    if (transfer.transpose_us > 0)
      last = timeline_.add(thread_of(workload_->devices[from].transposes ? from : to),
                           transfer.transpose_us, last);
    return last;
  }

  const Workload* workload_;
  const Assignment* assignment_;
  Timeline timeline_;
  IndexedVector<JobId, StepId> kernels_;
  IndexedVector<DatumId, StepId> copied_out_;
  std::vector<StepId> arrived_;  ///< Indexed by datum, then by device.
};

}  // namespace

TransferCost::TransferCost(const Workload& workload, DatumId datum, BackendId from, BackendId to) {
  if (from == to) return;
  const Device& source = workload.devices[from];
  const Device& target = workload.devices[to];
  const double bytes = workload.data[datum].bytes;
  if (source.has_own_memory()) out_us = source.costs->copy_us(false, bytes) + workload.handover_us;
  if (target.has_own_memory()) in_us = target.costs->copy_us(true, bytes) + workload.handover_us;
  if (workload.data[datum].is_image && source.transposes != target.transposes)
    transpose_us = (source.transposes ? source : target).costs->transpose_us("float32", bytes);
}

double simulate(const Workload& workload, const Assignment& assignment) {
  return Simulation(workload, assignment).run();
}

}  // namespace tenon::core
