// A slot is one copy of a value in one Location. A value has a slot wherever a kernel needs it.
#pragma once

#include "placement/compile_context.hpp"

namespace tenon::core {

using SlotId = Index<struct SlotTag>;

enum class Storage {
  arena,
  input,     ///< The caller's buffer.
  output,    ///< Likewise.
  resident,  ///< A ResidentTensor.
  constant,  ///< Filled once, when the kernels are created.
  resolved,  ///< The result of a shape computation, filled once per plan.
  alias,     ///< Shares the memory of Slot::root.
};

struct Slot {
  ValueId value;
  Location where;
  Storage storage = Storage::arena;
  size_t binding = 0;  ///< The index of the input, output or resident port, for such storage.
  SlotId root;         ///< The slot that owns the memory: this one, unless it is an alias.
  uint64_t alignment = 1;
  uint64_t readable_tail = 0;
  bool is_unaligned = false;  ///< A constant that need not even be aligned to its elements.
};
using Slots = IndexedVector<SlotId, Slot>;

/// A copy between two slots, at least one of which is dense host memory.
struct Transfer {
  SlotId from;
  SlotId to;
};

/// Creates slots on demand, and adds a Transfer when a value is first needed in a new Location.
class SlotTable {
 public:
  SlotTable(const Graph& graph, const PortLocations& ports,
            std::function<void(Transfer)> add_transfer);

  SlotId read(ValueId value, BackendId backend, const tenon_operand_needs& needs);
  /// `overwritable` is the slot of an input that the kernel may compute the value over.
  SlotId write(ValueId value, BackendId backend, const tenon_operand_needs& needs,
               SlotId overwritable = {});
  void resolve(ValueId value);
  void alias(ValueId value, ValueId source);
  /// Makes the producer write straight to the caller's buffer if it can, and otherwise adds a copy.
  void bind_output(ValueId value, size_t output, bool must_copy);
  const Slots& slots() const { return slots_; }

  Slots finish() && { return std::move(slots_); }

 private:
  SlotId add(ValueId value, const Location& where, Storage storage);
  SlotId add_alias(ValueId value, SlotId root);
  SlotId locate(ValueId value, const Location& where);
  void bind_resident_output(ValueId value, const ResidentPort& port);
  void apply_needs(SlotId slot, const tenon_operand_needs& needs);
  bool can_use_caller_buffer(const Slot& slot, uint64_t alignment, uint64_t readable_tail) const;

  const Graph* graph_;
  const PortLocations* ports_;
  std::function<void(Transfer)> add_transfer_;
  Slots slots_;
  IndexedVector<ValueId, std::vector<SlotId>> slots_of_;  ///< The producer's slot is first.
  IndexedVector<ValueId, ValueId> viewed_;  ///< For an alias, the value that it views.
};

/// Such as "host", "npu:sram" or "cpu:host, layout 2".
std::string to_string(const Location& where, const Backends& backends);

}  // namespace tenon::core
