// The operators that this backend runs. Each family lists its own.
#pragma once

#include "driver/launches.hpp"
#include "ops/pattern.hpp"

namespace tenon::opencl {

/// What a kernel is specialised from, and the launches that it adds to.
struct Request {
  const Pattern& pattern;
  Launches& launches;
  TensorRef weights;  ///< From the operator's `pack`.

  Node head() const { return pattern.head; }
  TensorRef input(size_t index) const { return launches.input(head().input(index)); }
  TensorRef output() const { return launches.output(pattern.output); }
};

/// How a kernel wants one of its node's inputs.
enum class InputUse {
  device,     ///< As float32 in the device's memory.
  host,       ///< In the host's memory, at each run.
  parameter,  ///< Only while the kernel is made or specialised.
};

inline InputUse all_on_device(Node /*node*/, size_t /*input*/) { return InputUse::device; }
inline InputUse first_on_device(Node /*node*/, size_t input) {
  return input == 0 ? InputUse::device : InputUse::parameter;
}

struct Operator {
  std::string_view name;
  Status (*specialize)(const Request& request) = nullptr;
  InputUse (*use)(Node node, size_t input) = first_on_device;
  /// Why the node is declined, or null. May itself be null.
  const char* (*unsupported_reason)(Node node) = nullptr;
  Fusions (*fusions)(Node node) = nullptr;
  /// Puts the constant weights on the device. May be null, or give null.
  Result<SharedBuffer> (*pack)(Device& device, const KernelArgs& args, Node node) = nullptr;
  bool works_in_place =
      false;  ///< On either of the first two inputs, if it has the output's shape.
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

/// The entries of every family.
Operators all_operators();

}  // namespace tenon::opencl
