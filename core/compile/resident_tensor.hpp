#pragma once

#include "compile/slot_tensor.hpp"

namespace tenon::core {

/// A tensor that runs update in place, such as a key-value cache. All plans of a session share it,
/// and it stays wherever the last of them needed it. It starts as zeros.
class ResidentTensor : NonCopyable {
 public:
  /// `type` has a static shape. The backends must outlive the tensor.
  ResidentTensor(TensorType type, const Backends& backends)
      : type_(std::move(type)), backends_(&backends) {}

  const TensorType& type() const { return type_; }

  /// Allocates or moves the tensor unless it already suits the slot, and returns its block.
  [[nodiscard]] Result<const tenon_buffer*> place(const Slot& slot);

  /// Copy the whole tensor from and to dense host memory.
  [[nodiscard]] Result<> write(Bytes from);
  [[nodiscard]] Result<> read(std::span<std::byte> to);

 private:
  Result<> move_to(const Slot& slot);

  TensorType type_;
  const Backends* backends_;
  Slot placed_;
  Block block_;
  std::unique_ptr<SlotTensor> tensor_;  ///< Null until it is first placed.
};

}  // namespace tenon::core
