// The scheduler's model of a graph: jobs (kernels) with times, and data (tensors) with sizes.
#pragma once

#include "costs/costs.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

using JobId = Index<struct JobTag>;
using DatumId = Index<struct DatumTag>;

/// Where jobs run: a backend or, as the last device, the core itself.
struct Device {
  const BackendCosts* costs = nullptr;
  size_t thread = 0;        ///< Devices that share a thread never run at the same time.
  double host_share = 0;    ///< The fraction of the host's cores that its jobs occupy.
  bool transposes = false;  ///< It uses a different channel order from the model.

  bool has_own_memory() const { return costs && costs->has_own_memory(); }
};

struct Job {
  IndexedVector<BackendId, double> us;  ///< The time on each device; `never` where it cannot run.
  std::vector<DatumId> inputs;
};

struct Datum {
  double bytes = 0;
  bool is_image = false;
  JobId producer;
  BackendId home;  ///< The device that holds it initially, if it has no producer.
};

struct Workload {
  IndexedVector<BackendId, Device> devices;
  IndexedVector<JobId, Job> jobs;  ///< In topological order.
  IndexedVector<DatumId, Datum> data;
  std::vector<std::pair<DatumId, BackendId>> outputs;  ///< Each with the device where it must end.
  double handover_us = 0;  ///< Added to each copy, for waking the thread on the other side.
};

using Assignment = IndexedVector<JobId, BackendId>;

/// The cost of moving a datum from one device to another.
struct TransferCost {
  TransferCost(const Workload& workload, DatumId datum, BackendId from, BackendId to);

  double out_us = 0;
  double in_us = 0;
  double transpose_us = 0;
};

/// Predicts a run's time in microseconds. Each free thread takes its ready kernel or copy with the
/// longest path to the end. The result is at least the time that the host's cores are busy.
double simulate(const Workload& workload, const Assignment& assignment);

}  // namespace tenon::core
