// A Plan is a Program specialised for one set of input shapes: its executables and memory layout.
#pragma once

#include "compile/program.hpp"
#include "plan/task_graph.hpp"
#include "shapes/input_shapes.hpp"

namespace tenon::core {

/// A kernel step with its arguments prepared, so that running it is a single call.
struct Launch {
  const KernelStep* step = nullptr;
  const BackendContext* backend = nullptr;
  std::shared_ptr<const KernelObject> executable;  ///< Null when every output is empty.
  std::vector<const tenon_tensor*> inputs;
  std::vector<const tenon_tensor*> outputs;
  std::vector<tenon_buffer> scratch;
  std::vector<const tenon_buffer*> scratch_pointers;
  tenon_run_args args{};
};

struct Copy {
  ValueId value;
  const SlotTensor* from = nullptr;
  const SlotTensor* to = nullptr;
};

struct Append {
  const SlotTensor* data = nullptr;
  const SlotTensor* rows = nullptr;
  const SlotTensor* whole = nullptr;
};

/// A plan has one Task for each step of its program, at the same index.
using Task = std::variant<Launch, Copy, Append>;

/// The caller's device buffers, indexed by graph input or output.
struct DeviceBlocks {
  std::span<const tenon_buffer* const> inputs;
  std::span<const tenon_buffer* const> outputs;
};

class Plan : NonCopyable {
 public:
  /// `program` must outlive the plan. Executables whose operands have not changed are shared with
  /// `previous`, which may be null. Refusals are handled as in Program::build.
  [[nodiscard]] static Result<std::unique_ptr<Plan>> build(Graph shaped, const Program& program,
                                                           const CompileContext& context,
                                                           const Plan* previous,
                                                           Refusals& refusals);

  /// Updates the plan for new inputs, and rebuilds only what they affect. After a failure, which
  /// may be a backend's refusal, the plan must be discarded.
  [[nodiscard]] Result<> reshape(BoundInputs inputs, const CompileContext& context);

  const Graph& graph() const { return graph_; }
  const Program& program() const { return *program_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  /// Empty under the linear executor, unless a backend queues work.
  const TaskGraph& links() const { return links_; }
  /// Names a task in a message, with its node and its backend.
  std::string describe_task(size_t task) const;
  const ArenaPlan& memory() const { return memory_; }
  /// Whether the output is a ResidentTensor, for which output() must not be called.
  bool is_resident(size_t output) const { return outputs_[output] == nullptr; }
  const SlotTensor& output(size_t index) const { return *outputs_[index]; }
  SlotTensor& tensor(SlotId slot) { return *tensors_[slot]; }
  const SlotTensor& tensor(SlotId slot) const { return *tensors_[slot]; }

  /// Points the tensors into the arenas, which must be large enough. Does nothing if already done.
  [[nodiscard]] Result<> attach(const Arenas& arenas);
  void detach();
  /// Points the inputs and outputs at the caller's memory, until unbind() is called.
  [[nodiscard]] Result<> bind(BoundInputs inputs, std::span<std::byte* const> outputs,
                              const DeviceBlocks& blocks);
  void unbind();

 private:
  /// A slot in one of the caller's inputs or outputs.
  struct BoundSlot {
    SlotId id;
    size_t binding;
    bool is_input;
  };

  Result<> make_tensor(SlotId id, const CompileContext& context);
  /// If `reuse_from` is not null, shares its executable instead of specialising the kernel again.
  Result<> make_task(size_t index, const Plan* reuse_from, const GraphView& view,
                     const CompileContext& context, Refusals& refusals);
  Launch make_launch(const KernelStep& step, const BackendContext& backend,
                     std::shared_ptr<const KernelObject> executable) const;
  Result<> request_scratch(std::vector<MemoryRequest>& requests);
  Result<> plan_memory(const CompileContext& context);

  Graph graph_;
  std::unique_ptr<GraphView> view_;  ///< Created by the first reshape().
  const Program* program_ = nullptr;
  SlotTensors tensors_;
  IndexedVector<SlotId, SlotId> owners_;
  std::vector<std::pair<LayerScopeTensorIndex, TensorIndex>> scratch_owners_;
  std::vector<BoundSlot> host_slots_;
  std::vector<BoundSlot> device_slots_;
  std::vector<std::pair<SlotId, ResidentTensor*>> resident_slots_;
  std::vector<const SlotTensor*> outputs_;
  std::vector<Task> tasks_;
  TaskGraph links_;
  ArenaPlan memory_;
  bool is_attached_ = false;
};

}  // namespace tenon::core
