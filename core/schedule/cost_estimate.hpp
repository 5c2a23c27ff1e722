// What the cost table predicts for a placed graph.
#pragma once

#include "placement/placed_graph.hpp"
#include "placement/regions.hpp"
#include "schedule/workload.hpp"

namespace tenon::core {

/// The graph's shapes with the open dimensions of its inputs as 1, if it can have those.
std::shared_ptr<const Graph> with_dynamic_dims_as_one(const PlacedGraph& placed,
                                                      const CompileContext& context);

/// Makes a workload for the context's executor, a group at a time in an order that can run.
class WorkloadBuilder {
 public:
  /// A dimension that is still open counts as `open_extent`.
  WorkloadBuilder(const Graph& graph, const CompileContext& context, double dynamic_size = 1);

  /// The site of what the core does itself.
  BackendId core() const { return BackendId(context_->backends.size()); }
  /// A job's times on the sites, all `never`.
  IndexedVector<BackendId, double> unsupported_everywhere() const;

  void add_job(const Group& group, IndexedVector<BackendId, double> us);
  /// Has the group's output be its first input, at no cost.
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
  IndexedVector<NodeId, double> node_us;  ///< A piece's time stands at its first node.
  double us = never;                      ///< Of a run.
  std::string missing_kernel;             ///< Names a kernel that the table lacks, if any.
  bool is_only_size_missing = false;      ///< The table has that kernel, but only far smaller.
};

}  // namespace tenon::core
