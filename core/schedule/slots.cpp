#include "schedule/slots.hpp"

namespace tenon::core {
namespace {

Location location_for(BackendId backend, const tenon_operand_needs& needs) {
  if (needs.space == TENON_SPACE_HOST && needs.layout == TENON_LAYOUT_DENSE) return {};
  return {backend, needs.space, needs.layout};
}

}  // namespace

SlotTable::SlotTable(const Graph& graph, std::function<void(Transfer)> add_transfer)
    : graph_(&graph), add_transfer_(std::move(add_transfer)), slots_of_(graph.values.size()) {
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    slots_[add(graph.inputs[i].value, {}, Storage::input)].binding = i;
}

SlotId SlotTable::add(ValueId value, const Location& where, Storage storage) {
  const SlotId id = slots_.push({value, where, storage, 0, SlotId(slots_.size())});
  slots_of_[value].push_back(id);
  return id;
}

SlotId SlotTable::locate(ValueId value, const Location& where) {
  for (const SlotId slot : slots_of_[value])
    if (slots_[slot].where == where) return slot;
  if (graph_->values[value].kind == ValueKind::constant)
    return add(value, where, Storage::constant);
  // Backends know only their own memory and the host's, so everything passes through the host.
  const SlotId from = where == Location() ? slots_of_[value].front() : locate(value, {});
  const SlotId to = add(value, where, Storage::arena);
  add_transfer_({from, to});
  return to;
}

void SlotTable::demand(SlotId slot, const tenon_operand_needs& needs) {
  Slot& root = slots_[slots_[slot].root];
  root.alignment = std::max<uint64_t>(root.alignment, needs.alignment);
  root.readable_tail = std::max(root.readable_tail, needs.readable_tail);
}

// Callers promise only that a buffer is aligned to its element.
bool SlotTable::suits_callers(ValueId value, uint64_t alignment, uint64_t readable_tail) const {
  return readable_tail == 0 &&
         alignment <= (tenon_element_bits(graph_->values[value].type.element) + 7) / 8;
}

SlotId SlotTable::read(ValueId value, BackendId backend, const tenon_operand_needs& needs) {
  SlotId slot = locate(value, location_for(backend, needs));
  if (slots_[slots_[slot].root].storage == Storage::input &&
      !suits_callers(value, needs.alignment, needs.readable_tail))
    slot = locate(value, {.is_staged = true});
  demand(slot, needs);
  return slot;
}

SlotId SlotTable::write(ValueId value, BackendId backend, const tenon_operand_needs& needs) {
  const SlotId slot = add(value, location_for(backend, needs), Storage::arena);
  demand(slot, needs);
  return slot;
}

void SlotTable::resolve(ValueId value) { add(value, {}, Storage::resolved); }

void SlotTable::alias(ValueId value, ValueId source) {
  const std::vector<SlotId>& known = slots_of_[source];
  const bool is_dense = !known.empty() && slots_[known.front()].where.layout == TENON_LAYOUT_DENSE;
  const Slot original = slots_[is_dense ? known.front() : locate(source, {})];
  slots_[add(value, original.where, Storage::alias)].root = original.root;
}

void SlotTable::deliver(ValueId value, size_t output) {
  const SlotId source = locate(value, {});
  SlotId target = slots_[source].root;
  if (const Slot& root = slots_[target];
      root.storage != Storage::arena || !suits_callers(value, root.alignment, root.readable_tail)) {
    target = add(value, {}, Storage::output);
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
