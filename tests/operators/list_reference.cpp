// Prints the name of each operator that `reference` has a kernel for.
#include <cstdio>

#include "ops/kernels.hpp"

int main() {
  for (const auto& entry : tenon::reference::all_kernels())
    std::puts(tenon::concat(entry.op).c_str());
}
