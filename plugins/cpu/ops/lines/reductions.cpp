// The Reduce operators, ArgMax, ArgMin, Hardmax, CumSum and CumProd.
#include <algorithm>

#include "ops/elementwise/lowering.hpp"
#include "ops/lines/reducer.hpp"

namespace tenon::cpu {
namespace {

bool has_line_types(Node node) {
  return has_tile_types(node) && node.input(0).element() != TENON_UINT64;
}

bool is_fraction(Value value) { return is_quantized(value) || is_floating(value.element()); }

// The value's own type if `kernels` has it, and otherwise a wider one.
template <class Kernel>
tenon_element kernel_element(const ByElement<Kernel>& kernels, tenon_element element) {
  while (!kernels[element]) element = is_floating(element) ? TENON_FLOAT64 : widened(element);
  return element;
}

const char* axes_unsupported_reason(Node node) {
  return node.attribute("axes") ? nullptr : "its kernel needs constant axes";
}

Result<Executable> run_reducer(const Request& request, const Reducer::Method& method) {
  TENON_TRY_ASSIGN(Reducer reducer, Reducer::create(request, method));
  return [reducer = std::move(reducer)](const RunArgs& args) {
    reducer.run(args);
    return Status();
  };
}

// Returns the reduction in `element` or a wider type, with the conversion of its input.
Reducer::Method method_for(const Request& request, Reduction function, tenon_element element) {
  element = kernel_element(request.machine.simd->lines->reduce.of(function), element);
  return {.function = function,
          .element = element,
          .load = conversion_from(request.machine, request.head().input(0), element)};
}

double reduced_count(Node node) {
  return static_cast<double>(element_count(permuted(node.input(0).dims(), node.integers("axes"))));
}

bool is_all_quantized(Node node) {
  return is_quantized(node.input(0)) && is_quantized(node.output());
}

// As docs/reference/quantization.md defines it.
Result<Executable> quantized_sum_of(const Request& request, double divisor) {
  const double count = reduced_count(request.head());
  const Value output = request.head().output();
  const Encoding from = *integer_encoding_of(request.head().input(0));
  Encoding to = *integer_encoding_of(output);
  Reducer::Method method =
      method_for(request, Reduction::sum, count * 65'536 < INT32_MAX ? TENON_INT32 : TENON_INT64);
  TileBuilder builder(*request.machine.simd);
  Slot x = builder.apply(Function::subtract, {builder.input(method.element),
                                              builder.constant(method.element, from.zero * count)});
  const double multiplier = from.scale / (std::exchange(to.scale, 1) * divisor);
  x = builder.apply(Function::multiply,
                    {builder.cast(x, TENON_FLOAT32), builder.constant(TENON_FLOAT32, multiplier)});
  x = builder.quantize(x, to, output.element());
  method.store = std::move(builder).finish(x);
  return run_reducer(request, method);
}

// A sum of dequantised values is exact in double precision, so its order does not matter.
template <Reduction Function>
Result<Executable> total(const Request& request) {
  const Node node = request.head();
  if (Function == Reduction::sum && is_all_quantized(node)) return quantized_sum_of(request, 1);
  Reducer::Method method = method_for(
      request, Function, has_quantized_operand(node) ? TENON_FLOAT64 : node.input(0).element());
  method.store = conversion_to(request.machine, node.output(), method.element);
  return run_reducer(request, method);
}

// Quantising keeps the order, so these work on the stored integers.
template <Reduction Function>
Result<Executable> extreme_of(const Request& request) {
  const Value input = request.head().input(0);
  const Value output = request.head().output();
  const bool is_stored = is_quantized(input) && input.type().count() > 0;
  const tenon_element stored = input.element() == TENON_BOOL ? TENON_UINT8 : input.element();
  Reducer::Method method =
      method_for(request, Function, is_quantized(input) && !is_stored ? TENON_FLOAT32 : stored);
  if (output.element() == method.element && same_representation(input, output))
    return run_reducer(request, method);
  TileBuilder builder(*request.machine.simd);
  Slot x = builder.input(method.element);
  // With nothing to reduce, the result is the limit of the wider type.
  if (!is_floating(x.element)) x = builder.saturate(x, input.element());
  if (is_stored) x = builder.dequantize(x, *integer_encoding_of(input));
  if (is_quantized(output)) x = builder.quantize(x, *integer_encoding_of(output), output.element());
  method.store = std::move(builder).finish(x);
  return run_reducer(request, method);
}

Result<Executable> mean(const Request& request) {
  const Node node = request.head();
  const Value output = node.output();
  const double count = reduced_count(node);
  if (is_float32(node)) return run_reducer(request, {Reduction::sum, TENON_FLOAT32, true});
  if (is_all_quantized(node)) return quantized_sum_of(request, count);
  Reducer::Method method =
      method_for(request, Reduction::sum, is_fraction(output) ? TENON_FLOAT64 : TENON_INT64);
  TileBuilder builder(*request.machine.simd);
  Slot x = builder.apply(Function::divide,
                         {builder.input(method.element), builder.constant(method.element, count)});
  x = is_quantized(output) ? builder.quantize(x, *integer_encoding_of(output), output.element())
                           : builder.cast(x, output.element());
  method.store = std::move(builder).finish(x);
  return run_reducer(request, method);
}

// Finds the extreme of each line, and then where it is.
LineTiles::Options search_options(const Request& request, Reduction function) {
  const LineKernels& lines = *request.machine.simd->lines;
  const Value input = request.head().input(0);
  const tenon_element element = kernel_element(lines.find, input.element());
  const auto kernel = [reduce = lines.reduce.of(function)[element], find = lines.find[element],
                       takes_last = request.head().integer("select_last_index") != 0](
                          const LineBlock& block, void* /*spare*/) {
    alignas(64) std::byte extremes[LineBlock::max_count * sizeof(double)];
    reduce({block.in, extremes, block.depth, block.count, block.stride});
    find(block, extremes, takes_last);
  };
  return {.kernel = kernel,
          .element_size = tenon_element_bits(element) / 8,
          .result_size = sizeof(int64_t),
          .cycles_each = 2,
          .load = conversion_from(request.machine, input, element)};
}

LineShape lines_of(Node node) {
  return LineShape::along(node.input(0).dims(), node.integer("axis"));
}

template <Reduction Function>
Result<Executable> index_of_extreme(const Request& request) {
  return run_on_lines(request, lines_of(request.head()), search_options(request, Function));
}

Result<Executable> hardmax(const Request& request) {
  LineTiles::Options options = search_options(request, Reduction::maximum);
  options.result_size = 0;
  options.kernel = [search = std::move(options.kernel)](const LineBlock& block, void* spare) {
    int64_t found[LineBlock::max_count];
    search({block.in, found, block.depth, block.count, block.stride}, spare);
    auto* out = static_cast<float*>(block.out);
    if (block.are_rows()) {
      std::fill_n(out, block.depth * block.count, 0.F);
    } else {
      for (size_t row = 0; row < block.depth; ++row)
        std::fill_n(out + row * block.out_stride, block.count, 0.F);
    }
    for (size_t line = 0; line < block.count; ++line)
      out[block.are_rows() ? line * block.depth + found[line]
                           : found[line] * block.out_stride + line] = 1;
  };
  return run_on_lines(request, lines_of(request.head()), std::move(options));
}

// Null unless the axis is a constant within range.
std::optional<size_t> scan_axis(Node node) {
  const Value given = node.input(1);
  if (!given.is_constant()) return std::nullopt;
  const int64_t axis = given.element() == TENON_INT32 ? given.at<int32_t>(0) : given.at<int64_t>(0);
  const auto rank = static_cast<int64_t>(node.input(0).rank());
  if (axis < -rank || axis >= rank) return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

const char* scan_unsupported_reason(Node node) {
  return scan_axis(node) ? nullptr : "its kernel needs a constant axis of the input";
}

template <Reduction Function>
Result<Executable> cumulative(const Request& request) {
  const Node node = request.head();
  const auto& kernels = request.machine.simd->lines->scan.of(Function);
  const tenon_element element = kernel_element(
      kernels, is_quantized(node.input(0)) ? TENON_FLOAT32 : node.input(0).element());
  const auto kernel = [scan = kernels[element], is_reversed = node.integer("reverse") != 0,
                       is_exclusive = node.integer("exclusive") != 0](const LineBlock& block,
                                                                      void* /*spare*/) {
    scan(block, is_reversed, is_exclusive);
  };
  return run_on_lines(request, LineShape::along(node.input(0).dims(), *scan_axis(node)),
                      {.kernel = kernel,
                       .element_size = tenon_element_bits(element) / 8,
                       .shortest_row = 8,
                       .cycles_each = 4,
                       .load = conversion_from(request.machine, node.input(0), element),
                       .store = conversion_to(request.machine, node.output(), element)});
}

// The order of a quantised product's roundings would depend on the instruction set.
bool takes_product(Node node) { return has_line_types(node) && !has_quantized_operand(node); }

constexpr Operators reductions_table() {
  constexpr TypeConstraint numbers{types::reduced, has_line_types};
  const auto reduction = [&](std::string_view name,
                             decltype(Operator::specialize) specialize) -> Operator {
    return {.name = name,
            .unsupported_reason = axes_unsupported_reason,
            .specialize = specialize,
            .takes = numbers};
  };
  Operator product = reduction("ReduceProd", total<Reduction::product>);
  product.takes = {types::multiplied, takes_product};
  return {
      reduction("ReduceSum", total<Reduction::sum>),
      reduction("ReduceMean", mean),
      reduction("ReduceMax", extreme_of<Reduction::maximum>),
      reduction("ReduceMin", extreme_of<Reduction::minimum>),
      product,
      {.name = "ArgMax", .specialize = index_of_extreme<Reduction::maximum>, .takes = numbers},
      {.name = "ArgMin", .specialize = index_of_extreme<Reduction::minimum>, .takes = numbers},
      {.name = "Hardmax", .specialize = hardmax},
      {.name = "CumSum",
       .unsupported_reason = scan_unsupported_reason,
       .specialize = cumulative<Reduction::sum>,
       .takes = numbers},
      {.name = "CumProd",
       .unsupported_reason = scan_unsupported_reason,
       .specialize = cumulative<Reduction::product>,
       .takes = numbers},
  };
}

}  // namespace

Operators reductions() { return kept<reductions_table>(); }

}  // namespace tenon::cpu
