// Operators that are strided copies.
#include "base/element_copy.hpp"
#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Copies from the first input to the output, viewed as a dense tensor of shape `dims`.
Executable copy_from(Node node, DimsView dims, const StridedLayout& source) {
  const BoxCopy copy(dims, element_size(node.output()), {dense_strides(dims)}, source);
  return [copy](const RunArgs& run) {
    copy.run(run.output<std::byte>(), run.input<std::byte>(0));
    return Status();
  };
}

// Transposes the input, viewed as a tensor of shape `dims`.
Executable copy_permuted(Node node, DimsView dims, const Dims& perm) {
  return copy_from(node, select(dims, perm), {select(dense_strides(dims), perm)});
}

Result<Executable> bit_cast(const KernelArgs& args) {
  return copy_from(args.node(), Dims{args.node().output().type().count()}, {{1}});
}

Result<Executable> transpose(const KernelArgs& args) {
  const Node node = args.node();
  return copy_permuted(node, node.input(0).dims(), node.integers("perm").to_vector());
}

Result<Executable> depth_to_space(const KernelArgs& args) {
  const Node node = args.node();
  const DimsView in = node.input(0).dims();
  const int64_t block = node.integer("blocksize");
  const int64_t channels = node.output().dims()[1];
  if (node.text("mode") == "DCR")
    return copy_permuted(node, Dims{in[0], block, block, channels, in[2], in[3]},
                         {0, 3, 4, 1, 5, 2});
  return copy_permuted(node, Dims{in[0], channels, block, block, in[2], in[3]}, {0, 1, 4, 2, 5, 3});
}

Result<Executable> space_to_depth(const KernelArgs& args) {
  const Node node = args.node();
  const DimsView in = node.input(0).dims();
  const int64_t block = node.integer("blocksize");
  return copy_permuted(node, Dims{in[0], in[1], in[2] / block, block, in[3] / block, block},
                       {0, 3, 5, 1, 2, 4});
}

Result<Executable> slice(const KernelArgs& args) {
  const Node node = args.node();
  StridedLayout source{dense_strides(node.input(0).dims())};
  for (size_t axis = 0; axis < source.strides.size(); ++axis) {
    source.start += source.strides[axis] * node.integers("starts")[axis];
    source.strides[axis] *= node.integers("steps")[axis];
  }
  return copy_from(node, node.output().dims(), source);
}

Result<Executable> expand(const KernelArgs& args) {
  const Node node = args.node();
  const DimsView dims = node.output().dims();
  return copy_from(node, dims, {broadcast_strides(node.input(0).dims(), dims.size())});
}

// Splits each output axis in two: the repeats, with input stride 0, and the original axis.
Result<Executable> tile(const KernelArgs& args) {
  const Node node = args.node();
  const DimsView input = node.input(0).dims();
  const Dims input_strides = dense_strides(input);
  Dims dims;
  StridedLayout source;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    dims.insert(dims.end(), {node.output().dims()[axis] / input[axis], input[axis]});
    source.strides.insert(source.strides.end(), {0, input_strides[axis]});
  }
  return copy_from(node, dims, source);
}

Result<Executable> concatenate(const KernelArgs& args) {
  const Node node = args.node();
  const int64_t axis = node.integer("axis");
  StridedLayout target{dense_strides(node.output().dims())};
  std::vector<BoxCopy> copies;
  for (const Value part : node.inputs()) {
    copies.emplace_back(part.dims(), element_size(part), target,
                        StridedLayout{dense_strides(part.dims())});
    target.start += part.dims()[axis] * target.strides[axis];
  }
  return [copies = std::move(copies)](const RunArgs& run) {
    for (size_t i = 0; i < copies.size(); ++i)
      copies[i].run(run.output<std::byte>(), run.input<std::byte>(i));
    return Status();
  };
}

Result<Executable> split(const KernelArgs& args) {
  const Node node = args.node();
  const int64_t axis = node.integer("axis");
  const DimsView extents = node.integers("split");
  Dims dims = node.input(0).dims().to_vector();
  StridedLayout source{dense_strides(dims)};
  std::vector<BoxCopy> copies;
  for (const int64_t extent : extents) {
    dims[axis] = extent;
    copies.emplace_back(dims, element_size(node.input(0)), StridedLayout{dense_strides(dims)},
                        source);
    source.start += extent * source.strides[axis];
  }
  return [copies = std::move(copies)](const RunArgs& run) {
    for (size_t i = 0; i < copies.size(); ++i)
      if (run.outputs()[i]) copies[i].run(run.output<std::byte>(i), run.input<std::byte>(0));
    return Status();
  };
}

}  // namespace

KernelTable data_movement_kernels() {
  return {
      {"BitCast", bit_cast}, {"Concat", concatenate}, {"DepthToSpace", depth_to_space},
      {"Expand", expand},    {"Slice", slice},        {"SpaceToDepth", space_to_depth},
      {"Split", split},      {"Tile", tile},          {"Transpose", transpose},
  };
}

}  // namespace tenon::reference
