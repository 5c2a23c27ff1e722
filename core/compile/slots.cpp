#include "compile/slots.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

Location location_for(BackendId backend, const tenon_operand_needs& needs) {
  if (needs.space == TENON_SPACE_HOST && needs.layout == TENON_LAYOUT_DENSE) return {};
  return {backend, needs.space, needs.layout};
}

}  // namespace

SlotTable::SlotTable(const Graph& graph, const PortLocations& ports,
                     std::function<void(Transfer)> add_transfer)
    : graph_(&graph),
      ports_(&ports),
      add_transfer_(std::move(add_transfer)),
      slots_of_(graph.values.size()),
      viewed_(graph.values.size()) {
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    if (std::ranges::count(ports.resident, i, &ResidentPort::input) == 0)
      slots_[add(graph.inputs[i].value, ports.input(i), Storage::input)].binding = i;
}

SlotId SlotTable::add(ValueId value, const Location& where, Storage storage) {
  const SlotId id = slots_.push({value, where, storage, 0, SlotId(slots_.size())});
  slots_of_[value].push_back(id);
  return id;
}

SlotId SlotTable::add_alias(ValueId value, SlotId root) {
  const SlotId alias = add(value, Location(slots_[root].where), Storage::alias);
  slots_[alias].root = root;
  return alias;
}

SlotId SlotTable::locate(ValueId value, const Location& where) {
  for (const SlotId slot : slots_of_[value])
    if (slots_[slot].where == where) return slot;
  if (graph_->values[value].kind == ValueKind::constant)
    return add(value, where, Storage::constant);
  // A resident tensor goes wherever its first reader needs it.
  if (graph_->values[value].kind == ValueKind::placeholder && slots_of_[value].empty()) {
    const auto input_of = [this](const ResidentPort& port) {
      return graph_->inputs[port.input].value;
    };
    const SlotId slot = add(value, where, Storage::resident);
    slots_[slot].binding =
        std::ranges::find(ports_->resident, value, input_of) - ports_->resident.begin();
    return slot;
  }
  // A value and its views share one copy.
  if (viewed_[value] && where.layout == TENON_LAYOUT_DENSE) {
    const SlotId viewed = locate(viewed_[value], where);
    return add_alias(value, slots_[viewed].root);
  }
  // A backend can copy only to and from the host, so device-to-device copies go through the host.
  const SlotId from = where == Location() ? slots_of_[value].front() : locate(value, {});
  const SlotId to = add(value, where, Storage::arena);
  add_transfer_({from, to});
  return to;
}

void SlotTable::apply_needs(SlotId slot, const tenon_operand_needs& needs) {
  Slot& root = slots_[slots_[slot].root];
  root.alignment = std::max<uint64_t>(root.alignment, needs.alignment);
  root.readable_tail = std::max(root.readable_tail, needs.readable_tail);
}

// A caller's host buffer is only element-aligned, and no caller's buffer has a readable tail.
bool SlotTable::can_use_caller_buffer(const Slot& slot, uint64_t alignment,
                                      uint64_t readable_tail) const {
  const uint64_t element = (tenon_element_bits(graph_->values[slot.value].type.element) + 7) / 8;
  return readable_tail == 0 &&
         alignment <= (slot.where.is_plain_host() ? element : device_buffer_alignment);
}

SlotId SlotTable::read(ValueId value, BackendId backend, const tenon_operand_needs& needs) {
  Location where = location_for(backend, needs);
  if ((needs.flags & TENON_OPERAND_ANY_ALIGNMENT) != 0 && where.is_plain_host() &&
      needs.readable_tail == 0 && graph_->values[value].kind == ValueKind::constant)
    // Other readers must not find this slot.
    return slots_.push({.value = value,
                        .storage = Storage::constant,
                        .root = SlotId(slots_.size()),
                        .is_unaligned = true});
  SlotId slot = locate(value, where);
  if (slots_[slots_[slot].root].storage == Storage::input &&
      !can_use_caller_buffer(slots_[slot], needs.alignment, needs.readable_tail)) {
    where.is_staged = true;
    slot = locate(value, where);
  }
  apply_needs(slot, needs);
  return slot;
}

SlotId SlotTable::write(ValueId value, BackendId backend, const tenon_operand_needs& needs,
                        SlotId overwritable) {
  const Location where = location_for(backend, needs);
  const Slot* input = overwritable ? &slots_[overwritable] : nullptr;
  const bool is_in_place = input && input->storage == Storage::resident && input->where == where &&
                           graph_->outputs[ports_->resident[input->binding].output].value == value;
  const SlotId slot =
      is_in_place ? add_alias(value, overwritable) : add(value, where, Storage::arena);
  apply_needs(slot, needs);
  return slot;
}

void SlotTable::resolve(ValueId value) { add(value, {}, Storage::resolved); }

void SlotTable::alias(ValueId value, ValueId source) { viewed_[value] = source; }

// If the kernel could not update the tensor in place, its whole result is copied back.
void SlotTable::bind_resident_output(ValueId value, const ResidentPort& port) {
  const SlotId resident = slots_of_[graph_->inputs[port.input].value].front();
  if (slots_[slots_of_[value].front()].root == resident) return;
  const SlotId source = locate(value, {});
  add_transfer_({source, add_alias(value, resident)});
}

void SlotTable::bind_output(ValueId value, size_t output, bool must_copy) {
  if (const auto port = std::ranges::find(ports_->resident, output, &ResidentPort::output);
      port != ports_->resident.end()) {
    bind_resident_output(value, *port);
    return;
  }
  const Location where = ports_->output(output);
  SlotId target = slots_[locate(value, where)].root;
  if (const Slot& root = slots_[target];
      must_copy || root.storage != Storage::arena ||
      !can_use_caller_buffer(root, root.alignment, root.readable_tail)) {
    const SlotId source = locate(value, {});
    target = add(value, where, Storage::output);
    add_transfer_({source, target});
  }
  slots_[target].storage = Storage::output;
  slots_[target].binding = output;
}

std::string to_string(const Location& where, const Backends& backends) {
  if (where.is_plain_host()) return "host";
  const BackendContext& backend = *backends[where.backend];
  const std::string space =
      formatted("{}:{}", backend.name(), backend.memory().spaces()[where.space].name);
  return where.layout == TENON_LAYOUT_DENSE ? space
                                            : formatted("{}, layout {}", space, where.layout);
}

}  // namespace tenon::core
