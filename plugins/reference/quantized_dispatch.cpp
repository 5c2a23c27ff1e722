#include "quantized_dispatch.hpp"

#include <algorithm>

#include "base/operands.hpp"
#include "base/real_view.hpp"
#include "staging.hpp"

namespace tenon::reference {
namespace {

bool any_operand(Node node, bool (*test)(Value)) {
  return std::ranges::any_of(node.inputs(), test) || std::ranges::any_of(node.outputs(), test);
}

template <class T>
bool are_equal(const T* a, const T* b, size_t count) {
  return a == b || (a && b && std::equal(a, a + count, b));
}

// Whether both values are quantised with the same type, scales and zero points.
bool have_same_quantization(Value first, Value second) {
  if (!is_quantized(first) || !is_quantized(second) || first.element() != second.element())
    return false;
  const tenon_quantization& a = *first.type().quantization();
  const tenon_quantization& b = *second.type().quantization();
  if (a.count != b.count || !are_equal(a.scales, b.scales, a.count) ||
      !are_equal(a.zero_points, b.zero_points, a.count))
    return false;
  return a.count == 1 || (a.axis == b.axis && a.block_size == b.block_size &&
                          std::ranges::equal(first.dims(), second.dims()));
}

bool always(Node /*node*/) { return true; }
bool is_unquantized(Node node) { return !any_operand(node, is_quantized); }

// Whether the first input's stored integers can be copied to `value` without requantising.
bool is_quantized_like_input(Node node, Value value) {
  const Value data = node.input(0);
  return is_quantized_per_tensor(data) && tenon_element_bits(data.element()) >= 8 &&
         have_same_quantization(data, value);
}

bool copies_raw(Node node) {
  const auto is_alike = [node](Value value) {
    return !value || is_quantized_like_input(node, value);
  };
  return std::ranges::all_of(node.outputs(), is_alike) &&
         (node.op() != "Concat" || std::ranges::all_of(node.inputs(), is_alike));
}

bool sorts_raw(Node node) {
  return is_quantized_like_input(node, node.output()) &&
         node.output().type().quantization()->scales[0] > 0;
}

bool interpolates(Node resize) { return resize.text("mode") != "nearest"; }

bool is_per_tensor(Node node) {
  return is_quantized_per_tensor(node.input(0)) && is_quantized_per_tensor(node.output());
}

// For ReduceSum and ReduceMean.
Result<Executable> quantized_sum(const KernelArgs& args) {
  const DimsView dims = args.node().input(0).dims();
  const DimsView axes = args.node().integers("axes");
  const Dims strides = dense_strides(dims);
  Dims kept = dims.to_vector();
  for (const int64_t axis : axes) kept[axis] = 1;
  const int64_t divisor = args.node().is("ReduceMean") ? element_count(permuted(dims, axes)) : 1;
  return [outputs = LoopNest(kept, {strides, dense_strides(kept)}),
          inputs = LoopNest(permuted(dims, axes), {permuted(strides, axes)}),
          count = static_cast<double>(divisor)](const RunArgs& run) {
    const RealView input(run.inputs()[0]);
    const RealView output(run.outputs()[0]);
    std::array<double, block_size> block;
    outputs.for_each_index([&](const LoopNest::Offsets& at) {
      double sum = 0;
      const auto add_row = [&](const LoopNest::Row& row) {
        for (int64_t first = 0; first < row.length(); first += block_size) {
          const Range part = row[0].part(first, block_size);
          input.read_unscaled(part, block.data());
          for (int64_t i = 0; i < part.count; ++i) sum += block[i];
        }
      };
      inputs.for_each_row(add_row, {at[0]});
      sum = rescaled(sum, input.scale_at(0) / (output.scale_at(0) * count));
      output.write_unscaled({at[1]}, &sum);
    });
    return Status();
  };
}

// Dequantises only the selected slices.
Result<Executable> dequantizing_gather(const KernelArgs& args) {
  const Lines lines(args.node().input(0).dims(), args.node().integer("axis"));
  TENON_TRY_ASSIGN(const Indices indices, Indices::add(args, Dims{lines.length}));
  return [=](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    const RealView table(run.inputs()[0]);
    const RealView output(run.outputs()[0]);
    for (int64_t outer = 0; outer < lines.outer; ++outer)
      for (int64_t i = 0; i < indices.count(); ++i)
        convert(table, output, lines.inner, (outer * lines.length + picks[i]) * lines.inner,
                (outer * indices.count() + i) * lines.inner);
    return {};
  };
}

// When `applies` holds, the operator runs directly on its quantised operands, without staging.
struct DirectRule {
  std::string_view op;
  bool (*applies)(Node);
  Specializer specialize = nullptr;  // Null for the operator's ordinary kernel.
};

// The first matching rule wins.
constexpr DirectRule direct_rules[] = {
    {"AveragePool", is_per_tensor},
    {"AveragePoolChannelsLast", is_per_tensor},
    {"Cast", is_unquantized},
    {"Cast", always, convert_elements},
    {"Compress", copies_raw},
    {"Concat", copies_raw},
    {"Conv", always},
    {"ConvChannelsLast", always},
    {"ConvTranspose", always},
    {"ConvTransposeChannelsLast", always},
    {"DepthToSpace", copies_raw},
    {"DequantizeLinear", is_unquantized},
    {"Expand", copies_raw},
    {"Gather", copies_raw},
    {"Gather", always, dequantizing_gather},
    {"GatherElements", copies_raw},
    {"GatherND", copies_raw},
    {"Gemm", always},
    {"MatMul", always},
    {"QuantizeLinear", is_unquantized},
    {"ReduceMean", is_per_tensor, quantized_sum},
    {"ReduceSum", is_per_tensor, quantized_sum},
    {"Resize", interpolates},
    {"Slice", copies_raw},
    {"SpaceToDepth", copies_raw},
    {"Split", copies_raw},
    {"Tile", copies_raw},
    {"Transpose", copies_raw},
    {"Unique", sorts_raw},
};

}  // namespace

bool is_converting_view(Node node) {
  constexpr std::string_view views[] = {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"};
  return std::ranges::count(views, node.op()) > 0 && any_operand(node, is_quantized) &&
         !have_same_quantization(node.input(0), node.output());
}

Result<Executable> convert_elements(const KernelArgs& args) {
  return [count = args.node().output().type().count()](const RunArgs& run) {
    convert(RealView(run.inputs()[0]), RealView(run.outputs()[0]), count);
    return Status();
  };
}

Result<Executable> specialize_node(const KernelArgs& args, Specializer ordinary) {
  const Node node = args.node();
  if (!any_operand(node, needs_staging) || ordinary == convert_elements) return ordinary(args);
  for (const DirectRule& rule : direct_rules)
    if (rule.op == node.op() && rule.applies(node))
      return rule.specialize ? rule.specialize(args) : ordinary(args);
  return with_staged_operands(args, ordinary);
}

}  // namespace tenon::reference
