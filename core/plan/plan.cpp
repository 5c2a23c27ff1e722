#include "plan/plan.hpp"

#include <algorithm>
#include <deque>

#include "compile/partners.hpp"
#include "compile/resident_tensor.hpp"
#include "ir/printer.hpp"
#include "ir/verifier.hpp"
#include "plan/liveness.hpp"

namespace tenon::core {
namespace {

bool has_same_inputs(const Group& group, const Graph& a, const Graph& b) {
  return std::ranges::all_of(
      group.inputs, [&](ValueId id) { return !id || is_shaped_alike(a.values[id], b.values[id]); });
}

bool has_work(const Group& group, const Graph& graph) {
  return std::ranges::any_of(group.outputs, [&](ValueId id) {
    return id && element_count(graph.values[id].type.dims) != 0;
  });
}

tenon_status refuse_to_size(void* /*self*/, const tenon_size_args* /*args*/,
                            const tenon_sink* errors) {
  return guard(errors,
               []() -> Result<> { return fail(TENON_FAILED, "its outputs are sized already"); });
}

// For messages: the first consumer of the copy, or else the value's producer, if it has one.
NodeId node_served_by(const Transfer& transfer, const Program& program) {
  for (const Step& step : program.steps)
    if (const auto* kernel = std::get_if<KernelStep>(&step))
      for (const SlotId input : kernel->inputs)
        if (input && program.slots[input].root == transfer.to) return kernel->group.nodes.front();
  return program.graph->values[program.slots[transfer.to].value].producer;
}

}  // namespace

Result<std::unique_ptr<Plan>> Plan::build(Graph shaped, const Program& program,
                                          const CompileContext& context, const Plan* previous,
                                          Refusals& refusals) {
  auto plan = std::make_unique<Plan>();
  plan->graph_ = std::move(shaped);
  plan->program_ = &program;
  plan->outputs_.resize(plan->graph_.outputs.size());
  for (const SlotId id : program.slots.ids()) {
    plan->tensors_.push({});
    TRY(plan->make_tensor(id, context));
    const Slot& root = program.slots[program.slots[id].root];
    if (root.storage == Storage::input || root.storage == Storage::output)
      (root.where.is_plain_host() ? plan->host_slots_ : plan->device_slots_)
          .push_back({id, root.binding, root.storage == Storage::input});
    if (root.storage == Storage::resident)
      plan->resident_slots_.emplace_back(id, context.ports.resident[root.binding].tensor);
  }
  const size_t earlier_refusals = refusals.size();
  const GraphView view(plan->graph_);
  plan->tasks_.resize(program.steps.size());
  for (size_t step = 0; step < program.steps.size(); ++step) {
    const auto* kernel = std::get_if<KernelStep>(&program.steps[step]);
    const bool is_same =
        previous && kernel && has_same_inputs(kernel->group, plan->graph_, previous->graph_);
    TRY(plan->make_task(step, is_same ? previous : nullptr, view, context, refusals));
  }
  if (refusals.size() != earlier_refusals)
    return fail(TENON_UNSUPPORTED, "a backend refused these shapes");
  TRY(plan->plan_memory(context));
  return plan;
}

Result<> Plan::reshape(BoundInputs inputs, const CompileContext& context) {
  detach();
  if (!view_) view_ = std::make_unique<GraphView>(graph_);
  TRY_ASSIGN(const ShapeChanges changes,
             reapply_shapes(graph_, *program_->graph, program_->flow, inputs, context.evaluate));
  const auto has_changed = [&](ValueId id) { return id && changes.values[id]; };
  for (const NodeId id : changes.nodes) view_->refresh(id);
  for (const ValueId id : graph_.values.ids())
    if (has_changed(id)) view_->refresh(id);

  const Slots& slots = program_->slots;
  const auto is_stale = [&](SlotId id) {
    return id && (has_changed(slots[id].value) || has_changed(slots[slots[id].root].value));
  };
  for (const SlotId id : slots.ids())
    if (is_stale(id)) TRY(make_tensor(id, context));
  Refusals refusals;
  for (size_t step = 0; step < tasks_.size(); ++step) {
    const auto* kernel = std::get_if<KernelStep>(&program_->steps[step]);
    const bool is_same = kernel && std::ranges::none_of(kernel->group.inputs, has_changed);
    const auto [read, written] = operands_of(program_->steps[step]);
    if (!is_same || std::ranges::any_of(read, is_stale) || std::ranges::any_of(written, is_stale))
      TRY(make_task(step, is_same ? this : nullptr, *view_, context, refusals));
  }
  if (refusals.size() != 0) return fail(TENON_UNSUPPORTED, "a backend refused these shapes");
  scratch_owners_.clear();
  return plan_memory(context);
}

Result<> Plan::make_tensor(SlotId id, const CompileContext& context) {
  const Slot& slot = program_->slots[id];
  if (slot.storage == Storage::constant) {
    tensors_[id] = program_->constants.at(id);
    return {};
  }
  const Value& value = graph_.values[slot.value];
  if (value.kind != ValueKind::constant) TRY(check_size(value.name, value.type, context.limits));
  TRY_ASSIGN(tensors_[id], SlotTensor::create(value.type, slot.where, context.backends));
  SlotTensor& tensor = *tensors_[id];
  const Slot& root = program_->slots[slot.root];
  if (root.storage == Storage::output && slot.value == graph_.outputs[root.binding].value)
    outputs_[root.binding] = &tensor;
  if (root.storage == Storage::input || root.storage == Storage::output) return {};
  if (slot.storage == Storage::resolved)
    return tensor.set_constant(*value.data, slot, *context.cache);
  if (root.storage == Storage::arena || root.storage == Storage::resident) return {};
  const tenon_buffer& shared = *tensors_[slot.root]->get().buffer;
  return tensor.attach(shared.handle, shared.offset);
}

Result<> Plan::make_task(size_t index, const Plan* reuse_from, const GraphView& view,
                         const CompileContext& context, Refusals& refusals) {
  const Step& any_step = program_->steps[index];
  if (const auto* transfer = std::get_if<Transfer>(&any_step)) {
    tasks_[index] = Copy{program_->slots[transfer->to].value, tensors_[transfer->from].get(),
                         tensors_[transfer->to].get()};
    return {};
  }
  if (const auto* append = std::get_if<AppendStep>(&any_step)) {
    tasks_[index] = Append{tensors_[append->inputs[0]].get(), tensors_[append->inputs[1]].get(),
                           tensors_[append->output].get()};
    return {};
  }
  const auto& step = std::get<KernelStep>(any_step);
  const BackendContext& backend = *context.backends[step.backend];
  std::shared_ptr<const KernelObject> executable;
  if (reuse_from) {
    executable = std::get<Launch>(reuse_from->tasks_[index]).executable;
  } else if (!has_work(step.group, graph_)) {
    executable = nullptr;
  } else if (auto made =
                 GroupCall(view, step.group, backend, *context.cache).specialize(step.kernel)) {
    executable = std::make_shared<const KernelObject>(std::move(*made));
  } else {
    TRY(with_context(record_refusal(made.error(), graph_, step, refusals),
                     [&] { return describe(graph_, step.group, backend); }));
  }
  tasks_[index] = make_launch(step, backend, std::move(executable));
  return {};
}

Launch Plan::make_launch(const KernelStep& step, const BackendContext& backend,
                         std::shared_ptr<const KernelObject> executable) const {
  Launch launch{&step, &backend, std::move(executable)};
  const auto tensor_of = [this](SlotId slot) { return slot ? &tensors_[slot]->get() : nullptr; };
  std::ranges::transform(step.inputs, std::back_inserter(launch.inputs), tensor_of);
  std::ranges::transform(step.outputs, std::back_inserter(launch.outputs), tensor_of);
  if (launch.executable)
    for (const tenon_scratch_args& scratch : launch.executable->scratch)
      launch.scratch.push_back(
          {TENON_SIZED(tenon_buffer), .space = scratch.space, .size = scratch.size});
  for (const tenon_buffer& buffer : launch.scratch) launch.scratch_pointers.push_back(&buffer);
  launch.args = {TENON_SIZED(tenon_run_args),
                 .input_count = count_of(launch.inputs),
                 .output_count = count_of(launch.outputs),
                 .scratch_count = count_of(launch.scratch),
                 .inputs = launch.inputs.data(),
                 .outputs = launch.outputs.data(),
                 .scratch = launch.scratch_pointers.data(),
                 .size_output = refuse_to_size};
  return launch;
}

// Requests arena memory for scratch. A gradient kernel shares the FORWARD_TO_BACKWARD buffers of
// its partner, in the order in which they were declared.
Result<> Plan::request_scratch(std::vector<MemoryRequest>& requests) {
  std::map<NodeId, std::deque<size_t>> kept_for;  // Indices into `requests`.
  for (size_t step = 0; step < tasks_.size(); ++step) {
    const auto* launch = std::get_if<Launch>(&tasks_[step]);
    for (size_t i = 0; launch && i < launch->scratch.size(); ++i) {
      const Group& group = launch->step->group;
      const tenon_scratch_args& scratch = launch->executable->scratch[i];
      const MemoryRequest wanted{.index = LayerScopeTensorIndex{step, i},
                                 .arena = ArenaId::of(launch->step->backend, scratch.space),
                                 .size = scratch.size,
                                 .first_step = step,
                                 .last_users = {step}};
      const bool is_shared =
          group.partner && scratch.lifetime == TENON_LIFETIME_FORWARD_TO_BACKWARD;
      const NodeId gradient = gradient_in(graph_, group);
      size_t request = requests.size();
      if (!is_shared || !gradient) {
        if (is_shared) kept_for[group.partner].push_back(request);
        requests.push_back(wanted);
      } else if (auto& kept = kept_for[gradient]; !kept.empty() &&
                                                  requests[kept.front()].size == wanted.size &&
                                                  requests[kept.front()].arena == wanted.arena) {
        request = kept.front();
        kept.pop_front();
        requests[request].last_users = {step};
      } else {
        return fail(TENON_FAILED, "{}: its forward kernel keeps no such tensor of {} bytes",
                    describe_task(step), scratch.size);
      }
      scratch_owners_.emplace_back(LayerScopeTensorIndex{step, i}, requests[request].index);
    }
  }
  return {};
}

Result<> Plan::plan_memory(const CompileContext& context) {
  const bool has_queue = std::ranges::any_of(context.backends, &BackendContext::queues_work);
  const bool needs_links = has_queue || context.executor != ExecutorKind::linear;
  const bool overlaps_branches = context.executor == ExecutorKind::parallel ||
                                 (context.executor == ExecutorKind::dataflow && has_queue);
  std::vector<Dependency> dependencies;
  if (needs_links) dependencies = data_dependencies(*program_);
  std::unique_ptr<const Precedence> precedence;
  if (overlaps_branches)
    precedence = std::make_unique<const Precedence>(tasks_.size(), dependencies);

  Liveness liveness(*program_, tensors_, precedence.get());
  TRY(request_scratch(liveness.requests));
  owners_ = std::move(liveness.owner);
  TRY_ASSIGN(memory_,
             plan_arenas(liveness.requests, context.backends, context.planner, precedence.get()));
  if (!needs_links) return {};
  std::ranges::copy(liveness.overwrites, std::back_inserter(dependencies));
  std::ranges::copy(reuse_dependencies(liveness.requests, memory_),
                    std::back_inserter(dependencies));
  links_ = link_tasks(*program_, tensors_, context.backends, std::move(dependencies));
  return {};
}

std::string Plan::describe_task(size_t task) const {
  if (const auto* launch = std::get_if<Launch>(&tasks_[task]))
    return describe(graph_, launch->step->group, *launch->backend);
  const auto* copy = std::get_if<Copy>(&tasks_[task]);
  if (!copy) return "appending to state";
  std::string text = formatted("copying '{}'", graph_.values[copy->value].name);
  if (const NodeId node = node_served_by(std::get<Transfer>(program_->steps[task]), *program_))
    text += formatted(" for {}", describe(graph_.nodes[node]));
  if (const BackendContext* to = copy->to->backend())
    text += formatted(" to backend '{}'", to->name());
  if (const BackendContext* from = copy->from->backend())
    text += formatted(" from backend '{}'", from->name());
  return text;
}

Result<> Plan::attach(const Arenas& arenas) {
  if (is_attached_) return {};
  for (const SlotId id : owners_.ids()) {
    if (!owners_[id]) continue;
    auto found = memory_.regions.find(owners_[id]);
    if (found == memory_.regions.end())
      found = memory_.regions.find(DisposableTensorIndex{owners_[id]});
    const Region& region = found->second;
    TRY(tensors_[id]->attach(arenas.handle(region.arena), region.offset));
  }
  for (const auto& [scratch, owner] : scratch_owners_) {
    const Region& region = memory_.regions.at(owner);
    tenon_buffer& buffer = std::get<Launch>(tasks_[scratch.step]).scratch[scratch.index];
    buffer.handle = arenas.handle(region.arena);
    buffer.offset = region.offset;
  }
  is_attached_ = true;
  return {};
}

void Plan::detach() {
  for (const SlotId id : owners_.ids())
    if (owners_[id]) tensors_[id]->detach();
  is_attached_ = false;
}

Result<> Plan::bind(BoundInputs inputs, std::span<std::byte* const> outputs,
                    const DeviceBlocks& blocks) {
  for (const auto& [id, binding, is_input] : host_slots_)
    tensors_[id]->point_at(is_input ? const_cast<std::byte*>(inputs[binding].bytes.data())
                                    : outputs[binding]);
  for (const BoundSlot& slot : device_slots_) {
    const SlotId id = slot.id;
    const bool is_input = slot.is_input;
    const Slot& root = program_->slots[program_->slots[id].root];
    const tenon_buffer& block = *(is_input ? blocks.inputs : blocks.outputs)[root.binding];
    TRY(with_context(tensors_[id]->attach_to_start_of(block), [&] {
      return is_input ? formatted("input '{}'", graph_.values[root.value].name)
                      : formatted("output '{}'", graph_.outputs[root.binding].name);
    }));
  }
  for (const auto& [id, resident] : resident_slots_) {
    const Slot& root = program_->slots[program_->slots[id].root];
    TRY_ASSIGN(const tenon_buffer* block,
               with_context(resident->place(root), "input '{}'", graph_.values[root.value].name));
    TRY(tensors_[id]->attach(block->handle, 0));
  }
  return {};
}

void Plan::unbind() {
  for (const auto& [id, resident] : resident_slots_) tensors_[id]->detach();
  for (const BoundSlot& slot : device_slots_)
    if (tensors_[slot.id]->backend()) tensors_[slot.id]->detach();
}

}  // namespace tenon::core
