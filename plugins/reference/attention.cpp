#include "kernels.hpp"

namespace tenon::reference {

KernelTable attention_kernels() { return {}; }

}  // namespace tenon::reference
