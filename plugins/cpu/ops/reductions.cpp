// Reductions, Softmax and LayerNormalization.
#include "ops/reductions.hpp"

#include <algorithm>

#include "ops/reducer.hpp"

namespace tenon::cpu {
namespace {

const char* axes_unsupported_reason(Node node) {
  return node.integers("axes").empty() ? "its kernel needs constant axes" : nullptr;
}

template <Reduction Function, bool IsMean>
Result<Executable> reduce(const Request& request) {
  TENON_TRY_ASSIGN(const Reducer reducer, Reducer::create(request, Function, IsMean));
  return [reducer](const RunArgs& args) {
    reducer.run(args, args.input<float>(0), args.output<float>());
    return Status();
  };
}

Result<Executable> softmax(const Request& request) {
  const Value output = request.head().output();
  const size_t size = output.dims()[request.head().integer("axis")];
  return
      [size, rows = output.type().count() / size, machine = request.machine](const RunArgs& args) {
        machine.for_each(rows, 100 + 2 * size, [&](size_t row) {
          machine.simd->softmax(args.input<float>(0) + row * size,
                                args.output<float>() + row * size, size);
        });
        return Status();
      };
}

const char* layer_norm_unsupported_reason(Node node) {
  if (node.output(1) || node.output(2)) return "its kernel does not output Mean or InvStdDev";
  const DimsView row = node.output().dims().subspan(node.integer("axis"));
  for (const Value parameter : {node.input(1), node.input(2)})
    if (parameter && !(parameter.type().is_fixed() && std::ranges::equal(parameter.dims(), row)))
      return "its kernel needs a scale and a bias of the normalised shape";
  return nullptr;
}

Result<Executable> normalize_layer(const Request& request) {
  const Node node = request.head();
  const size_t size = node.input(1).type().count();
  return [size, rows = node.output().type().count() / size, epsilon = node.real("epsilon"),
          machine = request.machine](const RunArgs& args) {
    machine.for_each(rows, 100 + size, [&](size_t row) {
      machine.simd->layer_norm(args.input<float>(0) + row * size, args.input<float>(1),
                               args.input<float>(2), epsilon, args.output<float>() + row * size,
                               size);
    });
    return Status();
  };
}

constexpr Operators reductions_table() {
  return {
      {.name = "ReduceMean",
       .unsupported_reason = axes_unsupported_reason,
       .specialize = reduce<Reduction::sum, true>},
      {.name = "ReduceSum",
       .unsupported_reason = axes_unsupported_reason,
       .specialize = reduce<Reduction::sum, false>},
      {.name = "ReduceMax",
       .unsupported_reason = axes_unsupported_reason,
       .specialize = reduce<Reduction::maximum, false>},
      {.name = "Softmax", .unsupported_reason = softmax_unsupported_reason, .specialize = softmax},
      {.name = "LayerNormalization",
       .unsupported_reason = layer_norm_unsupported_reason,
       .specialize = normalize_layer},
  };
}

}  // namespace

ReducedBox::ReducedBox(Node reduction) {
  const DimsView dims = reduction.input(0).dims();
  const DimsView axes = reduction.integers("axes");
  outer = element_count(dims.first(axes.front()));
  depth = element_count(dims.subspan(axes.front(), axes.size()));
  inner = element_count(dims.subspan(axes.back() + 1));
}

const char* reduced_box_unsupported_reason(Node node) {
  if (const char* reason = axes_unsupported_reason(node)) return reason;
  const DimsView axes = node.integers("axes");
  return std::cmp_equal(axes.back() - axes.front() + 1, axes.size())
             ? nullptr
             : "its kernel needs the reduced axes to be adjacent";
}

const char* softmax_unsupported_reason(Node node) {
  const DimsView after = node.output().dims().subspan(node.integer("axis") + 1);
  return std::ranges::all_of(after, [](int64_t dim) { return dim == 1; })
             ? nullptr
             : "its kernel works on the last axis only";
}

Operators reductions() { return kept<reductions_table>(); }

}  // namespace tenon::cpu
