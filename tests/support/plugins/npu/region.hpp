// How the NPU computes: each region is a private session of `cpu` at one thread.
//
// That is a fair stand-in for a graph compiler whose nodes take as long as one `cpu` thread's. It
// runs the same kernels with the same fusions, directly on the device's memory, so it is no faster
// than `cpu` at any size. It works on a core of the host and shares its caches, which a real device
// would not, so any gain from using both is understated.
#pragma once

#include <tenon/cpp/kernel.hpp>
#include <tenon/cpp/runtime.hpp>

namespace tenon::test::npu {

/// Why the NPU does not take the node; null if it does.
const char* objection(Node node);

/// Whether a region reads this input from device memory. Any other is compiled into it.
bool is_read_at_run(Group group, Value input);

using Bytes = Span<std::byte>;

/// The bytes of one launch, in the group's order. Empty for an operand that is absent.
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
    Dims dims;
  };

  Region(Bindings bindings, std::vector<Input> inputs)
      : bindings_(std::move(bindings)), inputs_(std::move(inputs)) {}

  Bindings bindings_;
  std::vector<Input> inputs_;
};

}  // namespace tenon::test::npu
