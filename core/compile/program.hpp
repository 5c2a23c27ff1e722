// A Program is a stage compiled once per session: its placement, kernels and copies.
#pragma once

#include <array>
#include <variant>

#include "compile/kernel_args.hpp"
#include "compile/slot_tensor.hpp"

namespace tenon::core {

struct KernelStep {
  Group group;
  BackendId backend;
  KernelObject kernel;
  std::vector<SlotId> inputs;  ///< Invalid for an omitted or unused operand.
  std::vector<SlotId> outputs;
  /// The (output, input) pairs that the kernel can compute in place.
  std::vector<std::pair<SlotId, SlotId>> may_overwrite;
  bool sizes_outputs = false;
  double predicted_us = 0;  ///< From the cost table, or 0. Executors prioritise steps by it.
};

/// Appends the second input's bytes to the first's. All three slots are dense host memory.
struct AppendStep {
  std::array<SlotId, 2> inputs;
  SlotId output;
};

using Step = std::variant<KernelStep, Transfer, AppendStep>;

struct Program {
  /// Optimises and places the graph, and creates its kernels. If a backend returns
  /// TENON_UNSUPPORTED, this adds to `refusals` and fails; call it again to place those nodes anew.
  [[nodiscard]] static Result<std::unique_ptr<Program>> build(const Graph& graph,
                                                              const CompileContext& context,
                                                              Refusals& refusals);

  std::shared_ptr<const Graph> graph;
  ShapeFlow flow;
  Placement placement;
  Slots slots;
  std::map<SlotId, std::shared_ptr<SlotTensor>> constants;
  std::vector<Step> steps;
  /// Explains the scheduler's decision to the user. Empty for the `ordered` scheduler.
  std::string scheduling;
};

/// Handles a backend's failure to create a kernel or executable. TENON_UNSUPPORTED is added to
/// `refusals` and returns success, so that one pass collects them all. Other errors are returned.
[[nodiscard]] Result<> record_refusal(const Error& error, const Graph& graph,
                                      const KernelStep& step, Refusals& refusals);

}  // namespace tenon::core
