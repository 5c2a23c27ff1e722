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

// Whether elements at the same offset in two quantised values mean the same.
bool have_same_meaning(Value first, Value second) {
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

// Whether `value` can take the integers of the node's first input as they are.
bool is_like_data(Node node, Value value) {
  const Value data = node.input(0);
  return is_quantized_per_tensor(data) && tenon_element_bits(data.element()) >= 8 &&
         have_same_meaning(data, value);
}

bool keeps_integers(Node node) {
  const auto is_alike = [node](Value value) { return !value || is_like_data(node, value); };
  return std::ranges::all_of(node.outputs(), is_alike) &&
         (node.op() != "Concat" || std::ranges::all_of(node.inputs(), is_alike));
}

bool keeps_ordered_integers(Node node) {
  return is_like_data(node, node.output()) && node.output().type().quantization()->scales[0] > 0;
}

bool averages_steps(Node node) {
  return is_quantized_per_tensor(node.input(0)) && is_quantized_per_tensor(node.output());
}

Result<Executable> average_steps(const KernelArgs& args) {
  const DimsView dims = args.node().input(0).dims();
  const DimsView axes = args.node().integers("axes");
  const Dims strides = dense_strides(dims);
  Dims kept = dims.to_vector();
  for (const int64_t axis : axes) kept[axis] = 1;
  return [outputs = Walk(kept, {strides, dense_strides(kept)}),
          inputs = Walk(select(dims, axes), {select(strides, axes)}),
          count = static_cast<double>(element_count(select(dims, axes)))](const RunArgs& run) {
    const Reals input(run.inputs()[0]);
    const Reals output(run.outputs()[0]);
    std::array<double, block_size> block;
    outputs.points([&](const Walk::Offsets& at) {
      double sum = 0;
      const auto add_row = [&](const Walk::Row& row) {
        for (int64_t first = 0; first < row.length(); first += block_size) {
          const Run part = row[0].part(first, block_size);
          input.read_steps(part, block.data());
          for (int64_t i = 0; i < part.count; ++i) sum += block[i];
        }
      };
      inputs.rows(add_row, {at[0]});
      sum = rescaled(sum, input.scale_at(0) / (output.scale_at(0) * count));
      output.write_steps({at[1]}, &sum);
    });
    return Status();
  };
}

// Widens only the slices that it picks.
Result<Executable> gather_reals(const KernelArgs& args) {
  const Lines lines(args.node().input(0).dims(), args.node().integer("axis"));
  TENON_TRY_ASSIGN(const Indices indices, Indices::add(args, Dims{lines.length}));
  return [=](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    const Reals table(run.inputs()[0]);
    const Reals output(run.outputs()[0]);
    for (int64_t outer = 0; outer < lines.outer; ++outer)
      for (int64_t i = 0; i < indices.count(); ++i)
        convert(table, output, lines.inner, (outer * lines.length + picks[i]) * lines.inner,
                (outer * indices.count() + i) * lines.inner);
    return {};
  };
}

// A way to run an operator on its operands as they are stored.
struct DirectForm {
  std::string_view op;
  bool (*applies)(Node);
  Specializer specialize = nullptr;  // Null for the operator's ordinary kernel.
};

// The first that applies is taken.
constexpr DirectForm direct_forms[] = {
    {"AveragePool", averages_steps},
    {"AveragePoolChannelsLast", averages_steps},
    {"Cast", is_unquantized},
    {"Cast", always, convert_elements},
    {"Compress", keeps_integers},
    {"Concat", keeps_integers},
    {"Conv", always},
    {"ConvChannelsLast", always},
    {"ConvTranspose", always},
    {"ConvTransposeChannelsLast", always},
    {"DepthToSpace", keeps_integers},
    {"DequantizeLinear", is_unquantized},
    {"Expand", keeps_integers},
    {"Gather", keeps_integers},
    {"Gather", always, gather_reals},
    {"GatherElements", keeps_integers},
    {"GatherND", keeps_integers},
    {"Gemm", always},
    {"MatMul", always},
    {"QuantizeLinear", is_unquantized},
    {"ReduceMean", averages_steps, average_steps},
    {"Slice", keeps_integers},
    {"SpaceToDepth", keeps_integers},
    {"Split", keeps_integers},
    {"Tile", keeps_integers},
    {"Transpose", keeps_integers},
    {"Unique", keeps_ordered_integers},
};

}  // namespace

bool is_converting_view(Node node) {
  constexpr std::string_view views[] = {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"};
  return std::ranges::count(views, node.op()) > 0 && any_operand(node, is_quantized) &&
         !have_same_meaning(node.input(0), node.output());
}

Result<Executable> convert_elements(const KernelArgs& args) {
  return [count = args.node().output().type().count()](const RunArgs& run) {
    convert(Reals(run.inputs()[0]), Reals(run.outputs()[0]), count);
    return Status();
  };
}

Result<Executable> specialize_any_form(const KernelArgs& args, Specializer ordinary) {
  const Node node = args.node();
  if (!any_operand(node, needs_staging) || ordinary == convert_elements) return ordinary(args);
  for (const DirectForm& form : direct_forms)
    if (form.op == node.op() && form.applies(node))
      return form.specialize ? form.specialize(args) : ordinary(args);
  return with_staged_operands(args, ordinary);
}

}  // namespace tenon::reference
