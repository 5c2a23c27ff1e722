// Applying a function to each element of broadcast operands.
#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

/// A stretch of up to three operands. The result replaces the first.
template <class Wide>
using Blocks = std::array<std::array<Wide, block_size>, 3>;
template <class Wide>
using BlockFunction = std::function<void(Blocks<Wide>& operands, int64_t count)>;

/// Runs `function` on the node's inputs, of which there are at most three.
template <class Wide>
Executable map_blocks(Node node, BlockFunction<Wide> function);
/// Runs a function of two operands on any number of inputs, from left to right.
template <class Wide>
Executable fold_blocks(Node node, const BlockFunction<Wide>& function);

/// Lifts a function of one, two or three elements. An input that is left out reads as zero.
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

/// The kernel of a function of doubles.
template <class Function>
Executable map_reals(Node node, Function function) {
  return map_blocks(node, on_blocks<double>(function));
}

/// The kernel of a generic function, in the wide type of `element`.
template <class Function>
Result<Executable> map_numbers(Node node, tenon_element element, Function function) {
  return with_wide_type(
      element, [&]<class Wide>(Wide) { return map_blocks(node, on_blocks<Wide>(function)); });
}

/// Table entries for operators with no attributes.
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
