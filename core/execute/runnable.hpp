// Whatever can be run on host tensors: a whole graph, a stage of one, a branch or a loop.
#pragma once

#include "execute/engine.hpp"
#include "execute/host_tensor.hpp"

namespace tenon::core {

/// A node that no engine holds.
struct StandaloneNode {
  const Node* node = nullptr;
  bool is_deferred = false;  ///< It is placed once a run has shown the ranks of its inputs.
};
/// The parts of a runnable, in order, for reports.
using Outline = std::vector<std::variant<const Engine*, StandaloneNode>>;

/// For one thread at a time.
class Runnable : NonCopyable {
 public:
  virtual ~Runnable() = default;

  /// Sizes and writes the outputs. Allocates nothing with shapes that it has met lately.
  [[nodiscard]] virtual Result<> run(BoundInputs inputs, HostOutputs outputs) = 0;
  /// Plans as far as it can without running. An input may lack its bytes, or have an open type.
  [[nodiscard]] virtual Result<> plan_ahead(BoundInputs /*inputs*/) { return {}; }
  virtual void outline(Outline& parts) const = 0;
};

/// What all the parts of a session are compiled with.
struct Compiler {
  CompileContext environment;
  std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>();
  std::function<void(tenon_log_level, const char*)> log;
  /// A loop may give its body other shapes in each iteration, so that keeps more plans.
  bool is_in_loop = false;
};

struct Compiled {
  std::unique_ptr<Runnable> runnable;
  /// The graph after the passes. Its inputs and outputs have the narrowest types that are known.
  std::shared_ptr<const Graph> graph;
  /// Those of the environment's that can stay on their devices. The others are in host memory.
  PortLocations ports;
};

/// Optimises a graph, cuts it into stages if it has to, and places every node whose rank is known.
[[nodiscard]] Result<Compiled> compile(Graph graph, Compiler compiler);

/// The kinds of runnable that `compile` puts together; see StageKind.
[[nodiscard]] Result<Compiled> compile_planned(Graph graph, const Compiler& compiler);
[[nodiscard]] Result<std::unique_ptr<Runnable>> compile_control(const Graph& graph,
                                                                const Node& node,
                                                                const Compiler& compiler);
std::unique_ptr<Runnable> compile_later(Graph graph, bool by_shape, const Compiler& compiler);

}  // namespace tenon::core
