#include "import/axes.hpp"
#include "ops/loop.hpp"
#include "ops/lowering.hpp"

namespace tenon::onnx {
namespace {

// An attribute with an item for each scan input or output. If omitted, all are zero.
struct ScanAttribute {
  int64_t operator[](size_t index) const { return items.empty() ? 0 : items[index]; }
  Status check(size_t count) const {
    if (items.empty() || items.size() == count) return {};
    return invalid("'", name, "' has ", items.size(), " items, but needs ", count);
  }

  const char* name = "";
  Dims items{};
};

ScanAttribute take_list(Rewriter& rewriter, const char* name) {
  return {name, rewriter.take<Dims>(name).value_or(Dims())};
}

struct Scan {
  Values states{};
  Values scanned{};
  ScanAttribute input_axes{};
  ScanAttribute input_directions{};
  ScanAttribute output_axes{};
  ScanAttribute output_directions{};
};

// Uses the longest scan input, so that a shorter one causes an out-of-range error.
ValueId trip_count(Emitter& emitter, const Scan& scan) {
  Values lengths;
  for (size_t i = 0; i < scan.scanned.size(); ++i)
    lengths.push_back(length_of(emitter, scan.scanned[i], scan.input_axes[i]));
  return lengths.size() == 1 ? lengths[0] : emitter.add({"Max", lengths});
}

ValueId current_element(LoopBuilder& loop, ValueId outer, int64_t axis = 0,
                        bool is_reverse = false) {
  ValueId index = loop.iteration;
  if (is_reverse) index = loop.inner.add({"Sub", {loop.inner.index(-1), index}});
  return loop.inner.add({"Gather", {loop.capture(outer), index}, {{"axis", axis}}});
}

ValueId reversed(Emitter& emitter, ValueId value) {
  const ValueId back = emitter.list({-1});
  return emitter.add({"Slice", {value, back, emitter.list({-to_end}), emitter.list({0}), back}});
}

Result<Values> add_scan(const LoweringContext& context, Scope& scope, Typing typing,
                        const Scan& scan) {
  TENON_TRY(scan.input_axes.check(scan.scanned.size()));
  TENON_TRY(scan.input_directions.check(scan.scanned.size()));
  TENON_TRY_ASSIGN(LoopBuilder loop,
                   LoopBuilder::open(scope, typing, context.rewriter.name(), scan.states));
  Values inputs = loop.carried;
  for (size_t i = 0; i < scan.scanned.size(); ++i)
    inputs.push_back(
        current_element(loop, scan.scanned[i], scan.input_axes[i], scan.input_directions[i] != 0));
  TENON_TRY(loop.inner.status());
  TENON_TRY_ASSIGN(const Operands given, context.translate("body", loop.body, as_operands(inputs)));
  TENON_TRY_ASSIGN(Values results, as_tensors(given));
  if (results.size() < scan.states.size())
    return invalid("its body has ", results.size(), " outputs, but needs ", scan.states.size());
  results.insert(results.begin(), loop.condition);

  Emitter outer(scope.builder(), context.rewriter.name());
  TENON_TRY_ASSIGN(Values outputs, loop.close(outer, trip_count(outer, scan), {}, results));
  const size_t collected = outputs.size() - scan.states.size();
  TENON_TRY(scan.output_axes.check(collected));
  TENON_TRY(scan.output_directions.check(collected));
  for (size_t i = 0; i < collected; ++i) {
    ValueId& output = outputs[scan.states.size() + i];
    if (scan.output_directions[i] != 0) output = reversed(outer, output);
    output = move_first_axis(outer, output, scan.output_axes[i]);
  }
  TENON_TRY(outer.status());
  return outputs;
}

// Opset 8 has a batch axis, with a sequence length for each entry, so add a Loop over the batch.
Result<Values> add_scan_8(LoweringContext& context, Typing typing, Scan scan, ValueId lengths) {
  TENON_TRY_ASSIGN(LoopBuilder batch,
                   LoopBuilder::open(*context.scope, typing, context.rewriter.name(), {}));
  const ValueId batch_size = trip_count(context.rewriter, scan);
  for (Values* operands : {&scan.states, &scan.scanned})
    for (ValueId& operand : *operands) operand = current_element(batch, operand);
  Emitter& inner = batch.inner;
  const ValueId zero = inner.list({0});
  const ValueId longest = inner.shape(scan.scanned[0], 0, 1);
  if (lengths) {
    const ValueId end = inner.add({"Unsqueeze", {current_element(batch, lengths), zero}});
    for (ValueId& operand : scan.scanned) operand = inner.add({"Slice", {operand, zero, end}});
  }
  TENON_TRY(inner.status());
  TENON_TRY_ASSIGN(Values results, add_scan(context, batch.body, typing, scan));
  for (size_t i = scan.states.size(); lengths && i < results.size(); ++i) {
    const ValueId missing = inner.add({"Sub", {longest, inner.shape(results[i], 0, 1)}});
    results[i] = inner.add({"Pad", {results[i], inner.join({zero, missing}), {}, zero}});
  }
  results.insert(results.begin(), batch.condition);
  return batch.close(context.rewriter, batch_size, {}, results);
}

}  // namespace

Result<Operands> lower_scan(LoweringContext& context, Typing typing) {
  Rewriter& rewriter = context.rewriter;
  const bool is_batched = rewriter.opset() < 9;
  const size_t first = is_batched && !context.inputs.empty() ? 1 : 0;
  TENON_TRY_ASSIGN(const Values inputs,
                   as_tensors(Span<const Operand>(context.inputs).subspan(first)));
  const int64_t count = rewriter.take_integer("num_scan_inputs", 0);
  if (count < 1 || count > std::ssize(inputs))
    return invalid("it cannot scan ", count, " of its ", inputs.size(), " inputs");

  const Scan scan{
      .states = Values(inputs.begin(), inputs.end() - count),
      .scanned = Values(inputs.end() - count, inputs.end()),
      .input_axes = is_batched ? ScanAttribute() : take_list(rewriter, "scan_input_axes"),
      .input_directions = take_list(rewriter, is_batched ? "directions" : "scan_input_directions"),
      .output_axes = take_list(rewriter, "scan_output_axes"),
      .output_directions = take_list(rewriter, "scan_output_directions")};
  TENON_TRY_ASSIGN(const Values outputs, is_batched
                                             ? add_scan_8(context, typing, scan, rewriter.input(0))
                                             : add_scan(context, *context.scope, typing, scan));
  return as_operands(outputs);
}

}  // namespace tenon::onnx
