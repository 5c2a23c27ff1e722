// An XNNPACK runtime for one group of nodes and one set of shapes.
#pragma once

#include <xnnpack.h>

#include <deque>
#include <map>
#include <memory>
#include <tenon/cpp/kernel.hpp>

namespace xnnpack {

using namespace tenon;

Status check(xnn_status status, std::string_view what);

class Region {
 public:
  static Result<std::shared_ptr<Region>> compile(const KernelArgs& args, pthreadpool_t threads);
  Status run(const RunArgs& args);

  // For operators.cpp. On failure an id is XNN_INVALID_VALUE_ID, which XNNPACK then rejects.
  xnn_subgraph_t subgraph() const { return subgraph_.get(); }
  uint32_t id(Value value);
  /// Define a copy of a constant: flattened to one dimension, or with its axes permuted.
  uint32_t flattened(Value constant);
  uint32_t transposed(Value constant, const Dims& order);

 private:
  struct Port {
    bool is_output;
    size_t index;
  };

  Status define_ports(Group group);
  uint32_t define(DimsView dims, const float* data, uint32_t port = XNN_INVALID_VALUE_ID,
                  uint32_t flags = 0) const;
  uint32_t hold(DimsView dims, std::vector<float> items);

  std::deque<std::vector<float>> constants_;  // Kept alive for those that XNNPACK does not pack.
  std::unique_ptr<xnn_subgraph, decltype(&xnn_delete_subgraph)> subgraph_{nullptr,
                                                                          xnn_delete_subgraph};
  std::unique_ptr<xnn_runtime, decltype(&xnn_delete_runtime)> runtime_{nullptr, xnn_delete_runtime};
  std::map<tenon_value_id, uint32_t> ids_;
  std::vector<Port> ports_;
  std::vector<xnn_external_value> addresses_;  // As last given to xnn_setup_runtime.
};

}  // namespace xnnpack
