// Operators that are strided copies.
#include <tenon/cpp/data_movement.hpp>

#include "base/element_copy.hpp"
#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Copies a view of the first input to the output.
Executable copy_from(Node node, const StridedView& source) {
  const BoxCopy copy(element_size(node.output()), dense_view(source.dims), source);
  return [copy](const RunArgs& run) {
    copy.run(run.output<std::byte>(), run.input<std::byte>(0));
    return Status();
  };
}

Result<Executable> bit_cast(const KernelArgs& args) {
  return copy_from(args.node(), dense_view(args.node().output().dims()));
}

Result<Executable> copy_source_view(const KernelArgs& args) {
  return copy_from(args.node(), source_view(args.node()));
}

Result<Executable> concatenate(const KernelArgs& args) {
  std::vector<BoxCopy> copies;
  for (const StridedView& part : part_views(args.node()))
    copies.emplace_back(element_size(args.node().output()), part, dense_view(part.dims));
  return [copies = std::move(copies)](const RunArgs& run) {
    for (size_t i = 0; i < copies.size(); ++i)
      copies[i].run(run.output<std::byte>(), run.input<std::byte>(i));
    return Status();
  };
}

Result<Executable> split(const KernelArgs& args) {
  std::vector<BoxCopy> copies;
  for (const StridedView& part : part_views(args.node()))
    copies.emplace_back(element_size(args.node().input(0)), dense_view(part.dims), part);
  return [copies = std::move(copies)](const RunArgs& run) {
    for (size_t i = 0; i < copies.size(); ++i)
      if (run.outputs()[i]) copies[i].run(run.output<std::byte>(i), run.input<std::byte>(0));
    return Status();
  };
}

}  // namespace

KernelTable data_movement_kernels() {
  return {
      {"BitCast", bit_cast},
      {"Concat", concatenate},
      {"DepthToSpace", copy_source_view},
      {"Expand", copy_source_view},
      {"Slice", copy_source_view},
      {"SpaceToDepth", copy_source_view},
      {"Split", split},
      {"Tile", copy_source_view},
      {"Transpose", copy_source_view},
  };
}

}  // namespace tenon::reference
