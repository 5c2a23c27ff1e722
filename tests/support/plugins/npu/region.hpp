// The simulated NPU runs each region as a private, single-threaded session on the `cpu` backend.
//
// It uses the same kernels and fusions as `cpu`, directly on the device's memory, so it is never
// faster than one `cpu` thread. Unlike a real device it occupies a host core and shares the host's
// caches, so benchmarks understate the gain from using both.
#pragma once

#include <tenon/cpp/kernel.hpp>
#include <tenon/cpp/runtime.hpp>

namespace tenon::test::npu {

/// Why the NPU does not support the node, or null if it does.
const char* unsupported_reason(Node node);

/// Whether a region reads this input from device memory. Other inputs are compiled into it.
bool is_read_at_run(Group group, Value input);

/// The input of the region that this output can be computed over, if any.
Value overwritten_by(Group group, Value output);

using Bytes = Span<std::byte>;

/// The buffers of one launch, in the group's order. An omitted operand has an empty buffer.
struct Operands {
  std::vector<Bytes> inputs;
  std::vector<Bytes> outputs;
};

class Region {
 public:
  static Result<Region> compile(const Runtime& runtime, Group group);

  Status run(const Operands& operands);

 private:
  class Copier;

  struct Input {
    size_t operand;
    tenon_element element;
    Dims dims;
  };

  Region(Bindings bindings, std::vector<Input> inputs)
      : bindings_(std::move(bindings)), inputs_(std::move(inputs)) {}

  Bindings bindings_;
  std::vector<Input> inputs_;
};

}  // namespace tenon::test::npu
