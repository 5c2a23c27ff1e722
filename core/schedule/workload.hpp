// A graph reduced to times and bytes, and the time that an executor would take for it.
#pragma once

#include "costs/costs.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

using JobId = Index<struct JobTag>;
using DatumId = Index<struct DatumTag>;

/// Where jobs run: a backend or, as the last site, the core.
struct Device {
  const BackendCosts* costs = nullptr;
  size_t thread = 0;        ///< Sites that share one do one thing at a time between them.
  double host_share = 0;    ///< Of all the host's cores, while it runs a job.
  bool transposes = false;  ///< It wants images in another channel order than the model has.

  bool has_own_memory() const { return costs && costs->has_own_memory(); }
};

struct Job {
  IndexedVector<BackendId, double> us;  ///< On each site; `never` where it cannot run.
  std::vector<DatumId> inputs;
};

struct Datum {
  double bytes = 0;
  bool is_image = false;
  JobId producer;
  BackendId home;  ///< Where it lies from the start, if nothing makes it.
};

struct Workload {
  IndexedVector<BackendId, Device> sites;
  IndexedVector<JobId, Job> jobs;  ///< In an order in which they can run.
  IndexedVector<DatumId, Datum> data;
  std::vector<std::pair<DatumId, BackendId>> outputs;  ///< Each with where it has to end.
  double handover_us = 0;  ///< Added to each copy, for waking the thread on the other side.
};

using Assignment = IndexedVector<JobId, BackendId>;

/// What it takes to bring a datum from one site to another.
struct TransferCost {
  TransferCost(const Workload& workload, DatumId datum, BackendId from, BackendId to);

  double out_us = 0;
  double in_us = 0;
  double transpose_us = 0;
};

/// The microseconds of a run in which each thread, when it is free, takes its ready kernel or copy
/// with the longest path to the end. It is no less than the host's cores need for all their work.
double simulate(const Workload& workload, const Assignment& assignment);

}  // namespace tenon::core
