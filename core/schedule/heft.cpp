#include "schedule/heft.hpp"

namespace tenon::core {
namespace {

using Jobs = std::vector<JobId>;

// The total number of jobs that one local search may simulate.
constexpr size_t search_budget = 300'000;

BackendId fastest_device(const Job& job) {
  return BackendId(std::ranges::min_element(job.us) - job.us.begin());
}

// Sorts jobs by HEFT's upward rank: the longest path to the end. Ties stay in topological order. It
// uses each job's fastest time, not the mean, which a slow fallback backend would dominate.
std::multimap<double, JobId> by_upward_rank(const Workload& workload) {
  IndexedVector<JobId, double> ranks(workload.jobs.size());
  for (size_t index = workload.jobs.size(); index-- > 0;) {
    const Job& job = workload.jobs[JobId(index)];
    const double rank = ranks[JobId(index)] += job.us[fastest_device(job)];
    for (const DatumId input : job.inputs)
      if (const JobId producer = workload.data[input].producer)
        ranks[producer] = std::max(ranks[producer], rank);
  }
  std::multimap<double, JobId> order;
  for (const JobId id : ranks.ids()) order.emplace(-ranks[id], id);
  return order;
}

// Puts each job on `device` if it can run there, and otherwise on its fastest device.
Assignment all_on(const Workload& workload, BackendId device) {
  Assignment assignment;
  for (const Job& job : workload.jobs)
    assignment.push(device && job.us[device] != never ? device : fastest_device(job));
  return assignment;
}

// Splits the jobs into chains: maximal sequences with no fork or join.
std::vector<Jobs> find_chains(const Workload& workload) {
  IndexedVector<JobId, size_t> reads(workload.jobs.size());
  for (const Job& job : workload.jobs)
    for (const DatumId input : job.inputs)
      if (const JobId producer = workload.data[input].producer) ++reads[producer];
  std::vector<Jobs> chains;
  IndexedVector<JobId, size_t> chain_of;
  for (const JobId id : workload.jobs.ids()) {
    const std::vector<DatumId>& inputs = workload.jobs[id].inputs;
    const JobId producer = inputs.size() == 1 ? workload.data[inputs[0]].producer : JobId();
    chain_of.push(producer && reads[producer] == 1 ? chain_of[producer] : chains.size());
    if (chain_of[id] == chains.size()) chains.emplace_back();
    chains[chain_of[id]].push_back(id);
  }
  return chains;
}

// Hill climbing: tries moving sets of jobs to other devices, and keeps a move if it is faster.
class LocalSearch {
 public:
  LocalSearch(const Workload& workload, Assignment start)
      : best(std::move(start)), us(simulate(workload, best)), workload_(&workload) {}

  void improve(const std::vector<Jobs>& chains) {
    for (double before = never; us < before;) {
      before = us;
      move_islands();
      for (const Jobs& chain : chains) move(chain);
      swap_neighbours(chains);
      move_ranges();
    }
  }

  Assignment best;
  double us;

 private:
  bool is_spent() const { return simulated_ >= search_budget; }

  void put(const Jobs& jobs, BackendId device, Assignment& assignment) const {
    for (const JobId id : jobs)
      if (workload_->jobs[id].us[device] != never) assignment[id] = device;
  }

  void consider(Assignment& trial) {
    simulated_ += trial.size();
    if (std::ranges::equal(trial, best)) return;
    const double trial_us = simulate(*workload_, trial);
    if (trial_us >= us * (1 - 1e-9)) return;
    us = trial_us;
    std::swap(best, trial);
  }

  void move(const Jobs& jobs) {
    for (const BackendId device : workload_->devices.ids()) {
      const auto changes = [&](JobId id) {
        return best[id] != device && workload_->jobs[id].us[device] < us;
      };
      if (is_spent() || std::ranges::none_of(jobs, changes)) continue;
      Assignment trial = best;
      put(jobs, device, trial);
      consider(trial);
    }
  }

  // Tries moving each run of consecutive jobs on one device, whose copies may outweigh its gain.
  void move_islands() {
    const Assignment before = best;
    Jobs island;
    for (const JobId id : before.ids()) {
      if (!island.empty() && before[id] != before[island[0]]) move(std::exchange(island, {}));
      island.push_back(id);
    }
    move(island);
  }

  // Swapping the devices of two chains may balance the load where moving either one would not.
  void swap_neighbours(const std::vector<Jobs>& chains) {
    constexpr size_t reach = 4;
    for (size_t a = 0; a < chains.size(); ++a) {
      for (size_t b = a + 1; b < std::min(a + reach, chains.size()) && !is_spent(); ++b) {
        if (best[chains[a][0]] == best[chains[b][0]]) continue;
        Assignment trial = best;
        put(chains[a], best[chains[b][0]], trial);
        put(chains[b], best[chains[a][0]], trial);
        consider(trial);
      }
    }
  }

  // Tries moving overlapping ranges of jobs: halves, then quarters, down to single jobs.
  void move_ranges() {
    for (size_t length = best.size() / 2; length > 0; length /= 2) {
      for (size_t first = 0; first < best.size() && !is_spent(); first += (length + 1) / 2) {
        Jobs range;
        for (size_t at = first; at < std::min(first + length, best.size()); ++at)
          range.emplace_back(at);
        move(range);
      }
    }
  }

  const Workload* workload_;
  size_t simulated_ = 0;
};

}  // namespace

Assignment earliest_finish(const Workload& workload) {
  const size_t devices = workload.devices.size();
  Assignment assignment(workload.jobs.size());
  IndexedVector<JobId, double> ends(workload.jobs.size());
  std::vector<double> thread_ends(devices);
  std::vector<bool> has_arrived(workload.data.size() * devices);
  const auto end_on = [&](const Job& job, BackendId device) {
    double start = thread_ends[workload.devices[device].thread];
    double us = job.us[device];
    for (const DatumId input : job.inputs) {
      const Datum& datum = workload.data[input];
      if (datum.producer) start = std::max(start, ends[datum.producer]);
      if (us == never || has_arrived[input.value() * devices + device.value()]) continue;
      const TransferCost transfer(workload, input,
                                  datum.producer ? assignment[datum.producer] : datum.home, device);
      us += transfer.out_us + transfer.in_us + transfer.transpose_us;
    }
    return start + us;
  };
  for (const auto& [rank, id] : by_upward_rank(workload)) {
    const Job& job = workload.jobs[id];
    ends[id] = never;
    for (const BackendId device : workload.devices.ids()) {
      const double end = end_on(job, device);
      if (end < ends[id]) std::tie(ends[id], assignment[id]) = std::pair(end, device);
    }
    thread_ends[workload.devices[assignment[id]].thread] = ends[id];
    for (const DatumId input : job.inputs)
      has_arrived[input.value() * devices + assignment[id].value()] = true;
  }
  return assignment;
}

Assignment find_assignment(const Workload& workload) {
  LocalSearch single(workload, all_on(workload, BackendId(0)));
  for (const BackendId device : workload.devices.ids())
    if (LocalSearch other(workload, all_on(workload, device)); other.us < single.us) single = other;
  LocalSearch greedy(workload, earliest_finish(workload));
  LocalSearch fastest(workload, all_on(workload, {}));
  const std::vector<Jobs> chains = find_chains(workload);
  const LocalSearch* winner = &single;
  for (LocalSearch* search : {&single, &greedy, &fastest}) {
    search->improve(chains);
    if (search->us < winner->us) winner = search;
  }
  return winner->best;
}

}  // namespace tenon::core
