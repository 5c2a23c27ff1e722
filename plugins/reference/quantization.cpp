#include "kernels.hpp"

namespace tenon::reference {

KernelTable quantization_kernels() { return {}; }

}  // namespace tenon::reference
