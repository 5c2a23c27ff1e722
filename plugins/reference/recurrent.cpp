#include "kernels.hpp"

namespace tenon::reference {

KernelTable recurrent_kernels() { return {}; }

}  // namespace tenon::reference
