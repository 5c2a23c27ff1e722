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

// A kernel with only empty outputs never runs, so the cost table has no time for it.
bool has_only_empty_outputs(const Graph& graph, const Node& last) {
  return std::ranges::all_of(
      last.outputs, [&](ValueId id) { return !id || bytes_of(graph.values[id].type) == 0; });
}

}  // namespace

std::shared_ptr<const Graph> with_dynamic_dims_as_one(const PlacedGraph& placed,
                                                      const CompileContext& context) {
  std::vector<BoundInput> inputs;
  bool is_dynamic = false;
  for (const GraphInput& input : placed.graph->inputs) {
    TensorType type = placed.graph->values[input.value].type;
    if (placed.flow.input_decides_shapes[inputs.size()] || !type.is_known()) return placed.graph;
    is_dynamic = is_dynamic || !type.is_fixed();
    std::ranges::replace(type.dims, open_dim, 1);
    inputs.push_back({std::move(type)});
  }
  if (!is_dynamic) return placed.graph;
  auto shaped = apply_shapes(*placed.graph, placed.flow, inputs, context.evaluate);
  return shaped ? std::make_shared<const Graph>(std::move(*shaped)) : placed.graph;
}

WorkloadBuilder::WorkloadBuilder(const Graph& graph, const CompileContext& context,
                                 double dynamic_size)
    : graph_(&graph), context_(&context), dynamic_size_(dynamic_size), data_(graph.values.size()) {
  const bool is_parallel = context.executor == ExecutorKind::parallel;
  for (const BackendId id : context.backends.ids()) {
    const bool has_thread = is_parallel && context.backends[id]->is_device();
    workload_.devices.push({context.policy->costs[id], has_thread ? id.value() + 1 : 0,
                            context.policy->host_shares[id]});
  }
  workload_.devices.push({});
  workload_.handover_us = is_parallel ? thread_handover_us : 0;
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    add_datum(graph.inputs[i].value, {}, device_of(context.ports.input(i)));
}

IndexedVector<BackendId, double> WorkloadBuilder::unsupported_everywhere() const {
  IndexedVector<BackendId, double> us(workload_.devices.size());
  std::ranges::fill(us, never);
  return us;
}

BackendId WorkloadBuilder::device_of(const Location& port) const {
  return port.backend ? port.backend : core();
}

void WorkloadBuilder::add_datum(ValueId value, JobId producer, BackendId home) {
  const TensorType& type = graph_->values[value].type;
  data_[value] =
      workload_.data.push({bytes_of(type, dynamic_size_), type.rank() > 2, producer, home});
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
      workload_.outputs.emplace_back(datum, device_of(context_->ports.output(i)));
  return std::move(workload_);
}

CostEstimate::CostEstimate(const PlacedGraph& placed, const Graph& shaped,
                           const CompileContext& context, double dynamic_size)
    : pieces(split_into_pieces(*placed.graph, placed.placement, context.backends)),
      node_us(shaped.nodes.size()) {
  for (const std::vector<NodeId>& piece : pieces) {
    if (has_only_empty_outputs(shaped, shaped.nodes[piece.back()])) continue;
    const BackendId backend = placed.placement.nodes[piece[0]].backend;
    const BackendCosts* costs = context.policy->costs[backend];
    const SizedKind kernel = classify(shaped, piece, dynamic_size);
    node_us[piece[0]] = time_of(costs, kernel);
    if (node_us[piece[0]] != never || !missing_kernel.empty()) continue;
    missing_kernel = describe(shaped, {piece}, *context.backends[backend]);
    is_only_size_missing = costs && costs->knows(kernel.kind);
  }
  if (!missing_kernel.empty()) return;

  WorkloadBuilder builder(shaped, context, dynamic_size);
  Assignment assignment;
  for (const Group& group : order_groups(shaped, placed.placement.claims)) {
    const NodePlacement& where = placed.placement.nodes[group.nodes[0]];
    if (where.role == Role::alias) builder.pass_through(group);
    if (where.role != Role::kernel && where.role != Role::append) continue;
    const BackendId device = where.backend ? where.backend : builder.core();
    IndexedVector<BackendId, double> times = builder.unsupported_everywhere();
    times[device] = 0;
    for (const NodeId id : group.nodes) times[device] += node_us[id];
    builder.add_job(group, std::move(times));
    assignment.push(device);
  }
  us = simulate(std::move(builder).finish(), assignment);
}

}  // namespace tenon::core
