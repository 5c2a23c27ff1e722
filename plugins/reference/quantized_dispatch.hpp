// How a node with quantised or 4-bit operands runs.
#pragma once

#include "ops/kernels.hpp"

namespace tenon::reference {

/// Whether the node is a view that has to change its input's bytes, and so cannot be an alias.
bool is_converting_view(Node node);
/// The kernel of such a view, and of a Cast to or from a quantised type.
Result<Executable> convert_elements(const KernelArgs& args);

/// Specialises a node whatever its operands. `ordinary` is its operator's kernel.
Result<Executable> specialize_node(const KernelArgs& args, Specializer ordinary);

}  // namespace tenon::reference
