// Predicts the run time of a placed graph from the cost table.
#pragma once

#include "placement/groups.hpp"
#include "placement/placed_graph.hpp"
#include "placement/regions.hpp"
#include "schedule/workload.hpp"

namespace tenon::core {

/// Infers shapes with each dynamic input dimension set to 1. On failure, returns the graph as is.
std::shared_ptr<const Graph> with_dynamic_dims_as_one(const PlacedGraph& placed,
                                                      const CompileContext& context);

/// Builds the Workload for the context's executor. Add the groups in topological order.
class WorkloadBuilder {
 public:
  /// Each dynamic dimension counts as `dynamic_size`.
  WorkloadBuilder(const Graph& graph, const CompileContext& context, double dynamic_size = 1);

  /// The pseudo-device for work that the core does itself.
  BackendId core() const { return BackendId(context_->backends.size()); }
  /// A time of `never` for each device, for the caller to fill in.
  IndexedVector<BackendId, double> unsupported_everywhere() const;

  void add_job(const Group& group, IndexedVector<BackendId, double> us);
  /// Treats the group's output as its first input, at no cost.
  void pass_through(const Group& group) { data_[group.outputs[0]] = data_[group.inputs[0]]; }
  Workload finish() &&;

 private:
  void add_datum(ValueId value, JobId producer, BackendId home);
  BackendId device_of(const Location& port) const;

  const Graph* graph_;
  const CompileContext* context_;
  double dynamic_size_;
  Workload workload_;
  IndexedVector<ValueId, DatumId> data_;
};

struct CostEstimate {
  /// `shaped` is the placed graph, or a copy with other shapes.
  CostEstimate(const PlacedGraph& placed, const Graph& shaped, const CompileContext& context,
               double dynamic_size = 1);

  Claims pieces;
  IndexedVector<NodeId, double> node_us;  ///< Each piece's time is stored at its first node.
  double us = never;                      ///< The time of a whole run.
  std::string missing_kernel;             ///< Names a kernel that the table lacks, if any.
  bool is_only_size_missing = false;      ///< The table has that kernel, but at far smaller sizes.
};

}  // namespace tenon::core
