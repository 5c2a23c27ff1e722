#include "kernels.hpp"

namespace tenon::reference {

KernelTable detection_kernels() { return {}; }

}  // namespace tenon::reference
