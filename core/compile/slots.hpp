// Where values live. A value has one slot for each place in which some kernel needs it.
#pragma once

#include "placement/compile_context.hpp"

namespace tenon::core {

using SlotId = Index<struct SlotTag>;

enum class Storage {
  arena,
  input,     ///< The caller's buffer.
  output,    ///< Likewise.
  constant,  ///< Filled once, with the kernels.
  resolved,  ///< Filled once per plan.
  alias,     ///< Its root's.
};

struct Slot {
  ValueId value;
  Location where;
  Storage storage = Storage::arena;
  size_t binding = 0;  ///< Which input or output.
  SlotId root;         ///< The slot whose bytes these are: itself, unless it is an alias.
  uint64_t alignment = 1;
  uint64_t readable_tail = 0;
};
using Slots = IndexedVector<SlotId, Slot>;

/// At least one side is plain host memory.
struct Transfer {
  SlotId from;
  SlotId to;
};

/// Makes slots as the steps of a program ask for them, with one transfer for each distinct need.
class SlotTable {
 public:
  SlotTable(const Graph& graph, const PortLocations& ports,
            std::function<void(Transfer)> add_transfer);

  /// The slot in which a kernel of `backend` reads, or writes, a value.
  SlotId read(ValueId value, BackendId backend, const tenon_operand_needs& needs);
  SlotId write(ValueId value, BackendId backend, const tenon_operand_needs& needs);
  void resolve(ValueId value);
  void alias(ValueId value, ValueId source);
  /// Has the value written straight to the caller's buffer where it can be, and copied otherwise.
  void bind_output(ValueId value, size_t output, bool must_copy);
  const Slots& slots() const { return slots_; }

  Slots finish() && { return std::move(slots_); }

 private:
  SlotId add(ValueId value, const Location& where, Storage storage);
  SlotId locate(ValueId value, const Location& where);
  void apply_needs(SlotId slot, const tenon_operand_needs& needs);
  bool can_use_caller_buffer(const Slot& slot, uint64_t alignment, uint64_t readable_tail) const;

  const Graph* graph_;
  const PortLocations* ports_;
  std::function<void(Transfer)> add_transfer_;
  Slots slots_;
  IndexedVector<ValueId, std::vector<SlotId>> slots_of_;  ///< The one that is written comes first.
  IndexedVector<ValueId, ValueId> viewed_;                ///< The value that an alias shows.
};

/// Such as "host", "npu:sram" or "cpu:host, layout 2".
std::string to_string(const Location& where, const Backends& backends);

}  // namespace tenon::core
