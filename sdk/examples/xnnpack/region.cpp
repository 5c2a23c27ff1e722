#include "region.hpp"

#include "operators.hpp"

namespace xnnpack {

Status check(xnn_status status, std::string_view what) {
  if (status == xnn_status_success) return {};
  // After TENON_UNSUPPORTED the host gives the nodes to the next backend.
  return fail(status == xnn_status_out_of_memory ? TENON_OUT_OF_MEMORY : TENON_UNSUPPORTED,
              "XNNPACK refuses ", what, " with status ", static_cast<int>(status));
}

uint32_t Region::define(DimsView dims, const float* data, uint32_t port, uint32_t flags) const {
  std::vector<size_t> extents(dims.begin(), dims.end());
  if (extents.empty()) extents = {1};
  uint32_t id = XNN_INVALID_VALUE_ID;
  xnn_define_tensor_value(subgraph(), xnn_datatype_fp32, extents.size(), extents.data(), data, port,
                          flags, &id);
  return id;
}

uint32_t Region::hold(DimsView dims, std::vector<float> items) {
  items.resize(items.size() + XNN_EXTRA_BYTES / sizeof(float));
  return define(dims, constants_.emplace_back(std::move(items)).data());
}

uint32_t Region::id(Value value) {
  if (!value) return XNN_INVALID_VALUE_ID;
  const auto [entry, is_new] = ids_.try_emplace(value.id());
  if (is_new)
    entry->second = value.is_constant() ? hold(value.dims(), value.to_vector<float>())
                                        : define(value.dims(), nullptr);
  return entry->second;
}

uint32_t Region::flattened(Value constant) {
  if (!constant) return XNN_INVALID_VALUE_ID;
  const Dims dims{constant.type().count()};
  return hold(dims, constant.to_vector<float>());
}

uint32_t Region::transposed(Value constant, const Dims& order) {
  Dims dims;
  Dims strides;
  for (const int64_t axis : order) {
    dims.push_back(constant.dims()[axis]);
    strides.push_back(element_count(constant.dims().subspan(axis + 1)));
  }
  std::vector<float> items(constant.type().count());
  for (size_t to = 0; to < items.size(); ++to) {
    size_t from = 0;
    for (size_t axis = dims.size(), rest = to; axis-- > 0; rest /= dims[axis])
      from += rest % dims[axis] * strides[axis];
    items[to] = constant.at<float>(from);
  }
  return hold(dims, std::move(items));
}

// Defines XNNPACK's external values. The group may list a value twice, but it is defined once.
Status Region::define_ports(Group group) {
  for (const bool is_output : {false, true}) {
    const ValueList values = is_output ? group.outputs() : group.inputs();
    for (size_t index = 0; index < values.size(); ++index) {
      const Value value = values[index];
      if (!value || !is_read_at_run(value) || ids_.count(value.id()) > 0) continue;
      const auto port = static_cast<uint32_t>(ports_.size());
      ids_[value.id()] =
          define(value.dims(), nullptr, port,
                 is_output ? XNN_VALUE_FLAG_EXTERNAL_OUTPUT : XNN_VALUE_FLAG_EXTERNAL_INPUT);
      if (ids_[value.id()] != port)
        return unsupported("XNNPACK refuses ", value.type().to_string());
      ports_.push_back({is_output, index});
      addresses_.push_back({port, nullptr});
    }
  }
  return {};
}

Result<std::shared_ptr<Region>> Region::compile(const KernelArgs& args, pthreadpool_t threads) {
  const Group group = args.group();
  // Check again, now that the dynamic dimensions are known.
  for (const Node node : group.nodes())
    if (const char* reason = unsupported_reason(node)) return unsupported(reason);
  auto region = std::make_shared<Region>();
  xnn_subgraph_t subgraph = nullptr;
  TENON_TRY(check(xnn_create_subgraph(group.inputs().size() + group.outputs().size(), 0, &subgraph),
                  "a subgraph"));
  region->subgraph_.reset(subgraph);
  TENON_TRY(region->define_ports(group));
  for (const Node node : group.nodes()) TENON_TRY(check(add_node(*region, node), node.name()));
  xnn_runtime_t runtime = nullptr;
  TENON_TRY(check(xnn_create_runtime_v2(subgraph, threads, 0, &runtime), "the region"));
  region->runtime_.reset(runtime);
  region->subgraph_.reset();
  for (const std::vector<float>& constant : region->constants_)
    args.report_memory(constant.size() * sizeof(float));
  return region;
}

// Addresses may change between runs. Call xnn_setup_runtime only when one has.
Status Region::run(const RunArgs& args) {
  bool has_moved = false;
  for (size_t port = 0; port < ports_.size(); ++port) {
    const auto [is_output, index] = ports_[port];
    void* address = (is_output ? args.outputs() : args.inputs())[index].data<float>();
    has_moved = std::exchange(addresses_[port].data, address) != address || has_moved;
  }
  if (has_moved) {
    const xnn_status status =
        xnn_setup_runtime(runtime_.get(), addresses_.size(), addresses_.data());
    if (status != xnn_status_success) addresses_.back().data = nullptr;
    TENON_TRY(check(status, "the tensors"));
  }
  return check(xnn_invoke_runtime(runtime_.get()), "to run");
}

}  // namespace xnnpack
