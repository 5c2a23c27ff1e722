// Prints a line for each of the kernels of `cpu`: its operator, and the types that it takes.
#include <cstdio>

#include "fusion/operators.hpp"

int main() {
  for (const auto& op : tenon::cpu::all_operators())
    std::puts(tenon::concat(op.name, '\t', op.takes.types).c_str());
}
