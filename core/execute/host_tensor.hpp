#pragma once

#include "shapes/input_shapes.hpp"

namespace tenon::core {

/// A dense tensor outside the arenas: an output, a state, or a value that passes between stages.
/// It keeps its memory between runs, and reallocates only to grow.
class HostTensor {
 public:
  const BoundInput& view() const { return view_; }
  std::byte* data() const { return memory().data(); }
  /// All the memory that the tensor may write without allocating.
  std::span<std::byte> memory() const {
    return is_borrowed() || !own_ ? borrowed_ : std::span(own_->data(), own_->size());
  }

  /// Sets a type with a static shape. The contents become undefined.
  [[nodiscard]] Result<> resize(const TensorType& type);
  /// Whether resize() would change nothing, as in most runs.
  bool has_type(const TensorType& type) const {
    return !is_borrowed() && own_ && view_.bytes.data() == own_->data() &&
           view_.bytes.size() <= own_->size() && view_.type == type;
  }
  [[nodiscard]] Result<> assign(const BoundInput& source);
  /// Sets the type without allocating, for an output whose contents are on a device.
  void set_type_only(const TensorType& type) {
    view_.type = type;
    view_.bytes = {};
  }

  /// Uses the caller's memory, so that resize() fails instead of growing. A null span undoes this.
  void borrow(std::span<std::byte> memory, const std::string* output_name);
  bool is_borrowed() const { return borrowed_.data() != nullptr; }
  /// Shares the other tensor's memory, until a resize() outgrows it.
  void share_memory_of(const HostTensor& other) { own_ = other.own_; }

 private:
  BoundInput view_;
  SharedBytes own_;
  std::span<std::byte> borrowed_;
  const std::string* output_name_ = nullptr;
};

using HostOutputs = std::span<HostTensor* const>;

}  // namespace tenon::core
