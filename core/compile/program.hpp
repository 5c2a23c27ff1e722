// What is made once per session: the placement, the kernels and the transfers between them.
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
  std::vector<SlotId> inputs;  ///< False for an operand that is left out or unused.
  std::vector<SlotId> outputs;
  /// Each output that may take the memory of an input, with that input.
  std::vector<std::pair<SlotId, SlotId>> may_overwrite;
  bool sizes_outputs = false;
  double predicted_us = 0;  ///< From a cost table, or 0. Executors rank steps by it.
};

/// Puts the second input's bytes after the first's. All three are in plain host memory.
struct AppendStep {
  std::array<SlotId, 2> inputs;
  SlotId output;
};

using Step = std::variant<KernelStep, Transfer, AppendStep>;

struct Program {
  /// Suits the graph to the backends, places it and makes its kernels.
  /// If a backend answers "unsupported", this adds to `refusals` and fails; it can be called again.
  [[nodiscard]] static Result<std::unique_ptr<Program>> build(Graph graph,
                                                              const CompileContext& context,
                                                              Refusals& refusals);

  std::shared_ptr<const Graph> graph;
  ShapeFlow flow;
  Placement placement;
  Slots slots;
  std::map<SlotId, std::shared_ptr<SlotTensor>> constants;
  std::vector<Step> steps;
  /// A sentence on what the scheduler did and why. Empty for `ordered`.
  std::string scheduling;
};

/// Deals with a backend's failure to make a step's kernel or executable. "Unsupported" is recorded,
/// and the caller goes on to find the other refusals. Anything else is an error.
[[nodiscard]] Result<> record_refusal(const Error& error, const Graph& graph,
                                      const KernelStep& step, Refusals& refusals);

}  // namespace tenon::core
