#include "compile/program.hpp"

#include <algorithm>
#include <set>

#include "compile/partners.hpp"
#include "ir/printer.hpp"
#include "schedule/scheduler.hpp"
#include "shapes/stages.hpp"

namespace tenon::core {
namespace {

class ProgramBuilder : NonCopyable {
 public:
  ProgramBuilder(const GraphView& view, const CompileContext& context, Program& program,
                 Refusals& refusals)
      : view_(&view),
        context_(&context),
        program_(&program),
        refusals_(&refusals),
        slots_(view.graph(), context.ports,
               [&program](Transfer transfer) { program.steps.emplace_back(transfer); }) {}

  Result<> build() {
    const Graph& graph = view_->graph();
    std::vector<Group> groups = order_groups(graph, program_->placement.claims);
    find_partners(graph, program_->placement, groups);
    for (const Group& group : groups) TRY(add_group(group));
    const std::set<size_t> clashing = outputs_that_clash();
    for (size_t i = 0; i < graph.outputs.size(); ++i)
      slots_.bind_output(graph.outputs[i].value, i, clashing.contains(i));
    program_->slots = std::move(slots_).finish();
    TRY(check_late_outputs());
    for (const SlotId id : program_->slots.ids())
      if (const Slot& slot = program_->slots[id]; slot.storage == Storage::constant)
        TRY(with_context(upload(id), [&] { return describe_upload(slot); }));
    return {};
  }

 private:
  Result<> add_group(const Group& group) {
    const NodePlacement& placed = program_->placement.nodes[group.nodes.front()];
    if (placed.role == Role::alias) {
      slots_.alias(group.outputs[0], group.inputs[0]);
    } else if (placed.role == Role::append) {
      const AppendStep step{
          {slots_.read(group.inputs[0], {}, {}), slots_.read(group.inputs[1], {}, {})},
          slots_.write(group.outputs[0], {}, {})};
      program_->steps.emplace_back(step);
    } else if (placed.role == Role::resolved) {
      for (const ValueId output : group.outputs)
        if (output) slots_.resolve(output);
    } else {
      return with_context(add_kernel({group, placed.backend}), [&] {
        return describe(view_->graph(), group, *context_->backends[placed.backend]);
      });
    }
    return {};
  }

  Result<> add_kernel(KernelStep step) {
    GroupCall call(*view_, step.group, *context_->backends[step.backend], *context_->cache);
    const Graph& graph = view_->graph();
    step.sizes_outputs = std::ranges::any_of(
        step.group.nodes, [&](NodeId id) { return is_sized_by_kernel(graph, graph.nodes[id]); });
    for (const ValueId input : step.group.inputs) {
      SlotId& slot = step.inputs.emplace_back();
      if (!input) continue;
      TRY_ASSIGN(const auto needs, call.query(false, step.inputs.size() - 1));
      if ((needs.flags & TENON_OPERAND_UNUSED_AT_RUN) == 0)
        slot = slots_.read(input, step.backend, needs);
    }
    for (const ValueId output : step.group.outputs) {
      SlotId& slot = step.outputs.emplace_back();
      if (!output) continue;
      TRY_ASSIGN(const auto needs, call.query(true, step.outputs.size() - 1));
      const bool may_overwrite = (needs.flags & TENON_OPERAND_MAY_OVERWRITE_INPUT) != 0 &&
                                 needs.input_index < step.inputs.size();
      const SlotId overwritable = may_overwrite ? step.inputs[needs.input_index] : SlotId();
      slot = slots_.write(output, step.backend, needs, overwritable);
      if (overwritable) step.may_overwrite.emplace_back(slot, overwritable);
    }
    auto kernel = call.create_kernel();
    if (!kernel) return record_refusal(kernel.error(), view_->graph(), step, *refusals_);
    step.kernel = std::move(*kernel);
    page_out_packed_weights(step.kernel);
    program_->steps.emplace_back(std::move(step));
    return {};
  }

  // Otherwise the peak would be every weight twice: packed, and in the mapped file.
  void page_out_packed_weights(const KernelObject& kernel) {
    constexpr uint64_t most_resident = uint64_t{4} << 20U;
    for (const auto& [bytes, was_found] : kernel.packed)
      if (!was_found) packed_bytes_ += bytes->size();
    if (packed_bytes_ < most_resident || !context_->page_out) return;
    context_->page_out();
    packed_bytes_ = 0;
  }

  // The in-place outputs that need a copy, because their kernel cannot overwrite that input.
  std::set<size_t> outputs_that_clash() const {
    const Graph& graph = view_->graph();
    const Slots& slots = slots_.slots();
    std::set<std::pair<ValueId, ValueId>> offers;
    for (const Step& step : program_->steps)
      if (const auto* kernel = std::get_if<KernelStep>(&step))
        for (const auto& [output, input] : kernel->may_overwrite)
          offers.emplace(slots[output].value, slots[input].value);
    std::set<size_t> clashing;
    for (const auto& [output, input] : context_->ports.overwritten_input)
      if (!offers.contains({graph.outputs[output].value, graph.inputs[input].value}))
        clashing.insert(output);
    return clashing;
  }

  // An output with a data-dependent shape cannot be in the arena, nor be copied by a Transfer.
  Result<> check_late_outputs() const {
    const Graph& graph = view_->graph();
    for (const Step& any_step : program_->steps) {
      const auto* step = std::get_if<KernelStep>(&any_step);
      if (!step || !step->sizes_outputs) continue;
      for (const SlotId id : step->outputs) {
        if (!id || program_->slots[id].storage == Storage::output) continue;
        const Value& value = graph.values[program_->slots[id].value];
        if (!value.type.is_fixed() && is_sized_by_kernel(graph, graph.nodes[value.producer]))
          return fail(TENON_UNSUPPORTED,
                      "{}: an output that is sized while running must be dense in host memory",
                      describe(graph, step->group, *context_->backends[step->backend]));
      }
    }
    return {};
  }

  Result<> upload(SlotId id) {
    const Slot& slot = program_->slots[id];
    const Value& value = view_->graph().values[slot.value];
    TRY_ASSIGN(program_->constants[id],
               SlotTensor::create(value.type, slot.where, context_->backends));
    return program_->constants[id]->set_constant(*value.data, slot, *context_->cache);
  }

  // Constants are often unnamed, so the message also names a consumer.
  std::string describe_upload(const Slot& slot) const {
    const Graph& graph = view_->graph();
    const Uses uses(graph);
    std::string reader;
    for (const NodeId id : uses.consumers[slot.value])
      if (reader.empty() || program_->placement.nodes[id].backend == slot.where.backend)
        reader = " of " + describe(graph.nodes[id]);
    return formatted("putting constant '{}'{} in {}", graph.values[slot.value].name, reader,
                     to_string(slot.where, context_->backends));
  }

  const GraphView* view_;
  const CompileContext* context_;
  Program* program_;
  Refusals* refusals_;
  SlotTable slots_;
  uint64_t packed_bytes_ = 0;  ///< Since the model's files were last paged out.
};

}  // namespace

Result<std::unique_ptr<Program>> Program::build(const Graph& graph, const CompileContext& context,
                                                Refusals& refusals) {
  TRY_ASSIGN(PlacedGraph placed, schedule(graph, context, refusals));
  auto program = std::make_unique<Program>(
      Program{placed.graph, std::move(placed.flow), std::move(placed.placement)});
  program->scheduling = std::move(placed.scheduling);
  const size_t earlier_refusals = refusals.size();
  TRY(ProgramBuilder(*placed.view, context, *program, refusals).build());
  if (refusals.size() != earlier_refusals)
    return fail(TENON_UNSUPPORTED, "a backend refused its claim");
  for (Step& step : program->steps)
    if (auto* kernel = std::get_if<KernelStep>(&step); kernel && placed.predicted_us.size() > 0)
      for (const NodeId id : kernel->group.nodes) kernel->predicted_us += placed.predicted_us[id];
  return program;
}

Result<> record_refusal(const Error& error, const Graph& graph, const KernelStep& step,
                        Refusals& refusals) {
  if (error.code != TENON_UNSUPPORTED) return Failure(error);
  for (const NodeId node : step.group.nodes) refusals.add(graph, node, step.backend, error.message);
  return {};
}

}  // namespace tenon::core
