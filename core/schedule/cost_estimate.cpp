#include "schedule/cost_estimate.hpp"

#include <algorithm>

#include "costs/kernel_kinds.hpp"
#include "placement/groups.hpp"
#include "placement/policy.hpp"
#include "shapes/input_shapes.hpp"

namespace tenon::core {
namespace {

constexpr double thread_handover_us = 10;

double time_of(const BackendCosts* costs, const SizedKind& kernel) {
  if (!costs) return never;
  const auto& [kind, size] = kernel;
  return kind.op == "Transpose" && !costs->knows(kind) ? costs->transpose_us(kind.type, size / 2)
                                                       : costs->kernel_us(kind, size);
}

// Such a kernel is never run, and so never measured.
bool gives_nothing(const Graph& graph, const Node& last) {
  return std::ranges::all_of(
      last.outputs, [&](ValueId id) { return !id || bytes_of(graph.values[id].type) == 0; });
}

}  // namespace

std::shared_ptr<const Graph> with_open_as_one(const PlacedGraph& placed,
                                              const CompileContext& environment) {
  std::vector<BoundInput> inputs;
  bool is_open = false;
  for (const GraphInput& input : placed.graph->inputs) {
    TensorType type = placed.graph->values[input.value].type;
    if (placed.flow.input_decides_shapes[inputs.size()] || !type.is_known()) return placed.graph;
    is_open = is_open || !type.is_fixed();
    std::ranges::replace(type.dims, open_dim, 1);
    inputs.push_back({std::move(type)});
  }
  if (!is_open) return placed.graph;
  auto shaped = apply_shapes(*placed.graph, placed.flow, inputs, environment.evaluate);
  return shaped ? std::make_shared<const Graph>(std::move(*shaped)) : placed.graph;
}

WorkloadBuilder::WorkloadBuilder(const Graph& graph, const CompileContext& environment,
                                 double open_extent)
    : graph_(&graph),
      environment_(&environment),
      open_extent_(open_extent),
      data_(graph.values.size()) {
  const bool is_parallel = environment.executor == ExecutorKind::parallel;
  for (const BackendId id : environment.backends.ids()) {
    const bool has_thread = is_parallel && environment.backends[id]->is_device();
    workload_.sites.push({environment.policy->costs[id], has_thread ? id.value() + 1 : 0,
                          environment.policy->host_shares[id]});
  }
  workload_.sites.push({});
  workload_.handover_us = is_parallel ? thread_handover_us : 0;
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    add_datum(graph.inputs[i].value, {}, site_of(environment.ports.input(i)));
}

IndexedVector<BackendId, double> WorkloadBuilder::nowhere() const {
  IndexedVector<BackendId, double> us(workload_.sites.size());
  std::ranges::fill(us, never);
  return us;
}

BackendId WorkloadBuilder::site_of(const Location& port) const {
  return port.backend ? port.backend : core();
}

void WorkloadBuilder::add_datum(ValueId value, JobId maker, BackendId home) {
  const TensorType& type = graph_->values[value].type;
  data_[value] = workload_.data.push({bytes_of(type, open_extent_), type.rank() > 2, maker, home});
}

void WorkloadBuilder::add_job(const Group& group, IndexedVector<BackendId, double> us) {
  Job job{std::move(us)};
  for (const ValueId input : group.inputs)
    if (input && data_[input] && (job.inputs.empty() || job.inputs.back() != data_[input]))
      job.inputs.push_back(data_[input]);
  const JobId id = workload_.jobs.push(std::move(job));
  for (const ValueId output : group.outputs)
    if (output) add_datum(output, id, {});
}

Workload WorkloadBuilder::finish() && {
  for (size_t i = 0; i < graph_->outputs.size(); ++i)
    if (const DatumId datum = data_[graph_->outputs[i].value])
      workload_.outputs.emplace_back(datum, site_of(environment_->ports.output(i)));
  return std::move(workload_);
}

CostEstimate::CostEstimate(const PlacedGraph& placed, const Graph& shaped,
                           const CompileContext& environment, double open_extent)
    : pieces(split_into_pieces(*placed.graph, placed.placement, environment.backends)),
      node_us(shaped.nodes.size()) {
  for (const std::vector<NodeId>& piece : pieces) {
    if (gives_nothing(shaped, shaped.nodes[piece.back()])) continue;
    const BackendId backend = placed.placement.nodes[piece[0]].backend;
    const BackendCosts* costs = environment.policy->costs[backend];
    const SizedKind kernel = classify(shaped, piece, open_extent);
    node_us[piece[0]] = time_of(costs, kernel);
    if (node_us[piece[0]] != never || !gap.empty()) continue;
    gap = describe(shaped, {piece}, *environment.backends[backend]);
    is_gap_of_size = costs && costs->knows(kernel.kind);
  }
  if (!gap.empty()) return;

  WorkloadBuilder builder(shaped, environment, open_extent);
  Assignment assignment;
  for (const Group& group : order_groups(shaped, placed.placement.claims)) {
    const NodePlacement& where = placed.placement.nodes[group.nodes[0]];
    if (where.role == Role::alias) builder.pass_through(group);
    if (where.role != Role::kernel && where.role != Role::append) continue;
    const BackendId site = where.backend ? where.backend : builder.core();
    IndexedVector<BackendId, double> times = builder.nowhere();
    times[site] = 0;
    for (const NodeId id : group.nodes) times[site] += node_us[id];
    builder.add_job(group, std::move(times));
    assignment.push(site);
  }
  us = simulate(std::move(builder).finish(), assignment);
}

}  // namespace tenon::core
