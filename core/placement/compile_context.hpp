#pragma once

#include <set>

#include "base/limits.hpp"
#include "passes/constant_folding.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

/// Where a tensor is stored. The default is dense host memory, which all backends can use.
struct Location {
  BackendId backend;  ///< The owner of the space or layout. Invalid for dense host memory.
  tenon_space space = TENON_SPACE_HOST;
  tenon_layout layout = TENON_LAYOUT_DENSE;
  bool is_staged = false;  ///< A copy of a graph input, aligned and padded for a kernel.

  bool is_plain_host() const { return !backend; }
  auto operator<=>(const Location&) const = default;
};

constexpr uint64_t device_buffer_alignment = 4096;

class ResidentTensor;

/// An input and an output that are one tensor, which lives wherever the input's kernel reads it.
/// Only the output's producer may read the input.
struct ResidentPort {
  size_t input = 0;
  size_t output = 0;
  ResidentTensor* tensor = nullptr;
};

/// Where the caller keeps a graph's inputs and outputs ("ports"). Unlisted ones are in host memory.
struct PortLocations {
  Location input(size_t index) const { return index < inputs.size() ? inputs[index] : Location(); }
  Location output(size_t index) const {
    return index < outputs.size() ? outputs[index] : Location();
  }

  std::vector<Location> inputs;
  std::vector<Location> outputs;
  /// Maps an output that the caller updates in place to the input whose memory it uses. The
  /// output's producer must depend on every other consumer of that input.
  std::map<size_t, size_t> overwritten_input;
  std::vector<ResidentPort> resident;
};

enum class ExecutorKind { linear, dataflow, parallel };

struct Policy;

/// The backends and the cache must outlive everything that is compiled with this context.
struct CompileContext {
  Backends backends;
  SharedBytesCache* cache = nullptr;  ///< The model's cache of packed weights and folded constants.
  Evaluator evaluate;
  /// Drops the model's mapped files from resident memory. May be empty.
  std::function<void()> page_out;
  std::string planner;
  bool strict = false;
  bool unoptimized = false;
  bool quiet_fallbacks = false;
  bool has_dynamic_inputs = false;  ///< Whether one placement serves several input shapes.
  ExecutorKind executor = ExecutorKind::linear;
  PortLocations ports;  ///< Set only for a session's whole graph.
  /// The placement rules and scheduler. If null, the graph is placed without running any pass.
  std::shared_ptr<const Policy> policy;
  Limits limits;
  std::shared_ptr<MemoryBudget> budget;  ///< Null unless `memory_bytes` is limited.
  /// Records which operators constant folding has run kernels for.
  std::shared_ptr<std::set<std::string>> folded_operators;
  /// The operators whose schemas the model and its passes have used. See OperatorRecorder.
  std::shared_ptr<std::set<std::string>> used_schemas;
};

}  // namespace tenon::core
