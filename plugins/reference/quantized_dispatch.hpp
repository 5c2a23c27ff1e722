// Chooses how to run a node with quantised or 4-bit operands: directly, or through staging.hpp.
#pragma once

#include "ops/kernels.hpp"

namespace tenon::reference {

/// Whether the node is a Reshape or similar that must requantise, and so cannot alias its input.
bool is_converting_view(Node node);
/// The kernel for such a node, and for a Cast to or from a quantised type.
Result<Executable> convert_elements(const KernelArgs& args);

/// Specialises a node with operands of any type. `ordinary` is the kernel from the registry.
Result<Executable> specialize_node(const KernelArgs& args, Specializer ordinary);

}  // namespace tenon::reference
