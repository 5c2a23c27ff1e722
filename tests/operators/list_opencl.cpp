// Prints the operator of each of the kernels of `opencl`.
#include <cstdio>

#include "ops/operators.hpp"

int main() {
  for (const auto& op : tenon::opencl::all_operators()) std::puts(tenon::concat(op.name).c_str());
}
