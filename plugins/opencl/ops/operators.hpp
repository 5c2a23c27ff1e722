// The operator registry. Each operator file in this folder returns a list of Operator entries.
#pragma once

#include "driver/launches.hpp"
#include "ops/pattern.hpp"

namespace tenon::opencl {

/// The arguments for specialising an operator, which adds its kernel launches to `launches`.
struct Request {
  const Pattern& pattern;
  Launches& launches;
  TensorRef weights;  ///< The result of the operator's `pack`.

  Node head() const { return pattern.head; }
  TensorRef input(size_t index) const { return launches.input(head().input(index)); }
  TensorRef output() const { return launches.output(pattern.output); }
};

/// Where and when a kernel needs one of its node's inputs.
enum class InputUse {
  device,     ///< As float32 in device memory.
  host,       ///< In host memory, on every run.
  parameter,  ///< Only while the kernel is created or specialised.
};

inline InputUse all_on_device(Node /*node*/, size_t /*input*/) { return InputUse::device; }
inline InputUse first_on_device(Node /*node*/, size_t input) {
  return input == 0 ? InputUse::device : InputUse::parameter;
}

struct Operator {
  std::string_view name;
  Status (*specialize)(const Request& request) = nullptr;
  InputUse (*use)(Node node, size_t input) = first_on_device;
  /// Optional. Returns why the backend cannot run the node, or null if it can.
  const char* (*unsupported_reason)(Node node) = nullptr;
  Fusions (*fusions)(Node node) = nullptr;
  /// Optional. Packs and uploads the constant weights. Returns a null buffer if there are none.
  Result<SharedBuffer> (*pack)(Device& device, const KernelArgs& args, Node node) = nullptr;
  bool works_in_place = false;  ///< The output may overwrite input 0 or 1, if of the same shape.
  bool takes_empty_inputs = false;
};

using Operators = std::vector<Operator>;

Operators convolutions();
Operators matmuls();
Operators pools();
Operators elementwise();
Operators reductions();
Operators data_movement();
Operators pad_and_gather();
Operators resizes();

Operators all_operators();

}  // namespace tenon::opencl
