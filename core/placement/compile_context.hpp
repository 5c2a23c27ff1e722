// The settings and backends that a graph is compiled with.
#pragma once

#include <set>

#include "base/limits.hpp"
#include "passes/constant_folding.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

/// Default-constructed: dense in host memory, which all backends share.
struct Location {
  BackendId backend;  ///< Whose space or layout it is.
  tenon_space space = TENON_SPACE_HOST;
  tenon_layout layout = TENON_LAYOUT_DENSE;
  bool is_staged = false;  ///< A copy of an input, as aligned and padded as a kernel needs.

  bool is_plain_host() const { return !backend; }
  auto operator<=>(const Location&) const = default;
};

/// Of the blocks that applications hold.
constexpr uint64_t device_buffer_alignment = 4096;

/// Where the caller keeps a graph's inputs and outputs. Those past a list's end are on the host.
struct PortLocations {
  Location input(size_t index) const { return index < inputs.size() ? inputs[index] : Location(); }
  Location output(size_t index) const {
    return index < outputs.size() ? outputs[index] : Location();
  }

  std::vector<Location> inputs;
  std::vector<Location> outputs;
  /// The outputs that the caller binds to an input's own memory, each with that input. Every other
  /// reader of the input must lead to the node that gives the output.
  std::map<size_t, size_t> overwritten_input;
};

enum class ExecutorKind { linear, dataflow, parallel };

struct Policy;

/// What a graph is compiled with. The backends and the cache outlive all that is made from it.
struct CompileContext {
  Backends backends;
  SharedBytesCache* cache = nullptr;  ///< The model's.
  Evaluator evaluate;
  std::string planner;
  bool strict = false;
  bool unoptimized = false;
  ExecutorKind executor = ExecutorKind::linear;
  PortLocations ports;  ///< Set only for a session's whole graph.
  /// The rules and the scheduler. With none, a graph is placed as it stands, without any pass.
  std::shared_ptr<const Policy> policy;
  Limits limits;
  /// The operators that `evaluate` has had kernels run.
  std::shared_ptr<std::set<std::string>> folded_operators;
};

}  // namespace tenon::core
