#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

/// One block of elements from each of up to three operands. The result overwrites the first.
template <class Wide>
using Blocks = std::array<std::array<Wide, block_size>, 3>;
template <class Wide>
using BlockFunction = std::function<void(Blocks<Wide>& operands, int64_t count)>;

/// A kernel that applies `function` to the node's inputs (at most three), with broadcasting.
template <class Wide>
Executable map_blocks(Node node, BlockFunction<Wide> function);
/// A kernel that folds a binary function over any number of inputs, from left to right.
template <class Wide>
Executable fold_blocks(Node node, const BlockFunction<Wide>& function);

/// Turns a scalar function of one to three arguments into a BlockFunction. Omitted inputs are 0.
template <class Wide, class Function>
BlockFunction<Wide> on_blocks(Function function) {
  return [function](Blocks<Wide>& operands, int64_t count) {
    auto& [a, b, c] = operands;
    for (int64_t i = 0; i < count; ++i) {
      if constexpr (std::is_invocable_v<Function, Wide>) {
        a[i] = static_cast<Wide>(function(a[i]));
      } else if constexpr (std::is_invocable_v<Function, Wide, Wide>) {
        a[i] = static_cast<Wide>(function(a[i], b[i]));
      } else {
        a[i] = static_cast<Wide>(function(a[i], b[i], c[i]));
      }
    }
  };
}

/// An elementwise kernel that computes in double.
template <class Function>
Executable map_reals(Node node, Function function) {
  return map_blocks(node, on_blocks<double>(function));
}

/// An elementwise kernel that computes in the wide type of `element`.
template <class Function>
Result<Executable> map_numbers(Node node, tenon_element element, Function function) {
  return with_wide_type(
      element, [&]<class Wide>(Wide) { return map_blocks(node, on_blocks<Wide>(function)); });
}

/// KernelTable entries for operators without attributes.
template <auto Function>
Result<Executable> on_reals(const KernelArgs& args) {
  return map_reals(args.node(), Function);
}
template <auto Function>
Result<Executable> on_bits(const KernelArgs& args) {
  return map_blocks(args.node(), on_blocks<uint64_t>(Function));
}
template <auto Function>
Result<Executable> on_numbers(const KernelArgs& args) {
  return map_numbers(args.node(), args.node().inputs().back().element(), Function);
}

}  // namespace tenon::reference
