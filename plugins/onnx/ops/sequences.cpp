// Resolves the sequence operators at import time. See import/operand.hpp.
#include <algorithm>
#include <map>

#include "import/axes.hpp"
#include "ops/lowering.hpp"

namespace tenon::onnx {
namespace {

// Bounds the import time: each sequence operator copies the list, whose length the file controls.
constexpr int64_t max_items = 4096;

Result<Operand> sequence_of(const LoweringContext& context) {
  if (!context.inputs.empty() && !std::holds_alternative<ValueId>(context.inputs[0]))
    return context.inputs[0];
  return unsupported("its input is not a sequence that is known when the model is loaded");
}

Result<Operand> readable_sequence_of(const LoweringContext& context) {
  TENON_TRY_ASSIGN(Operand sequence, sequence_of(context));
  if (const auto* items = std::get_if<TensorList>(&sequence); items && items->appends_to)
    return append_only_error();
  return sequence;
}

std::optional<int64_t> known_scalar(const Rewriter& rewriter, ValueId value) {
  const std::optional<Dims> items = rewriter.integers(value);
  if (!items || items->size() != 1) return std::nullopt;
  return items->front();
}

// Resolves a possibly negative position. `end_slack` is 1 if one past the last item is allowed.
Result<int64_t> resolve_position(const TensorList& items, std::optional<int64_t> position,
                                 int64_t end_slack = 0) {
  if (!position) return unsupported("its position is not known when the model is loaded");
  const int64_t count = std::ssize(items.values);
  if (*position < -count || *position >= count + end_slack)
    return invalid("position ", *position, " is outside a sequence of ", count);
  return *position < 0 ? *position + count : *position;
}

Result<Operands> empty(LoweringContext& /*context*/) { return Operands{TensorList()}; }

Result<Operands> construct(LoweringContext& context) {
  TENON_TRY_ASSIGN(Values values, as_tensors(context.inputs));
  return Operands{TensorList{std::move(values)}};
}

Result<Operands> insert(LoweringContext& context) {
  Rewriter& rewriter = context.rewriter;
  const ValueId item = rewriter.input(1);
  const ValueId position = rewriter.input(2);
  if (!item) return invalid("its input 'tensor' is missing");
  TENON_TRY_ASSIGN(Operand sequence,
                   position ? readable_sequence_of(context) : sequence_of(context));
  auto* items = std::get_if<TensorList>(&sequence);
  if (!items && !position) return Operands{extended(rewriter, sequence, stack(rewriter, {item}))};
  if (!items) return unsupported("the sequence's length is not known when the model is loaded");
  const int64_t count = std::ssize(items->values);
  if (count >= max_items) return unsupported("the sequence has over ", max_items, " items");
  TENON_TRY_ASSIGN(
      const int64_t index,
      resolve_position(*items, position ? known_scalar(rewriter, position) : count, 1));
  items->values.insert(items->values.begin() + index, item);
  return Operands{sequence};
}

Result<Operands> erase(LoweringContext& context) {
  TENON_TRY_ASSIGN(Operand sequence, readable_sequence_of(context));
  auto* items = std::get_if<TensorList>(&sequence);
  if (!items) return unsupported("the sequence's length is not known when the model is loaded");
  const ValueId position = context.rewriter.input(1);
  TENON_TRY_ASSIGN(
      const int64_t index,
      resolve_position(*items, position ? known_scalar(context.rewriter, position) : -1));
  items->values.erase(items->values.begin() + index);
  return Operands{sequence};
}

// Gather handles negative positions, and reports those that are out of range.
ValueId piece_at(Emitter& emitter, const SplitTensor& pieces, ValueId position) {
  const ValueId index = emitter.add({"Squeeze", {position}});
  if (!pieces.starts)
    return emitter.add({"Gather", {pieces.whole, index}, {{"axis", pieces.axis}}});
  const ValueId indices = stack(emitter, {index});
  const ValueId start = emitter.add({"Gather", {pieces.starts, indices}});
  const ValueId end = emitter.add({"Gather", {pieces.ends, indices}});
  return emitter.add({"Slice", {pieces.whole, start, end, emitter.list({pieces.axis})}});
}

Result<Operands> at(LoweringContext& context) {
  Rewriter& rewriter = context.rewriter;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(context));
  const ValueId position = rewriter.input(1);
  if (const auto* pieces = std::get_if<SplitTensor>(&sequence))
    return Operands{piece_at(rewriter, *pieces, position)};
  const std::optional<int64_t> known = known_scalar(rewriter, position);
  if (!known) return Operands{piece_at(rewriter, {stacked(rewriter, sequence)}, position)};
  const auto& items = std::get<TensorList>(sequence);
  TENON_TRY_ASSIGN(const int64_t index, resolve_position(items, known));
  return Operands{items.values[static_cast<size_t>(index)]};
}

Result<Operands> length(LoweringContext& context) {
  Rewriter& rewriter = context.rewriter;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(context));
  if (const auto* items = std::get_if<TensorList>(&sequence))
    return Operands{rewriter.index(std::ssize(items->values))};
  const auto& pieces = std::get<SplitTensor>(sequence);
  return Operands{pieces.starts ? length_of(rewriter, pieces.starts, 0)
                                : length_of(rewriter, pieces.whole, pieces.axis)};
}

Result<Operands> concatenate(LoweringContext& context) {
  Rewriter& rewriter = context.rewriter;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(context));
  const std::optional<int64_t> axis = rewriter.take<int64_t>("axis");
  if (!axis) return invalid("its attribute 'axis' is missing");
  const bool is_new = rewriter.take_integer("new_axis", 0) != 0;
  if (const auto* items = std::get_if<TensorList>(&sequence); items && !items->values.empty())
    return Operands{is_new ? stack(rewriter, items->values, *axis)
                           : rewriter.join(items->values, *axis)};
  const auto* pieces = std::get_if<SplitTensor>(&sequence);
  if (pieces && pieces->axis == *axis && is_new == !pieces->starts) return Operands{pieces->whole};

  // Concatenating along an axis equals stacking just before it, and then merging the two axes.
  const int64_t index = is_new || *axis >= 0 ? *axis : std::max(*axis, -to_end) - 1;
  const ValueId layers = move_first_axis(rewriter, stacked(rewriter, sequence), index);
  return Operands{is_new ? layers : merge_axes(rewriter, layers, index)};
}

// The size of each piece, if all are constant and there are at most `max_items`.
std::optional<Dims> known_sizes(const Rewriter& rewriter, int64_t axis, ValueId split) {
  std::optional<Dims> given = rewriter.integers(split);
  if (!given || given->empty() || std::ssize(*given) > max_items) return std::nullopt;
  if (rewriter.rank(split) != 0) return given;
  const int64_t size = given->front();
  const int64_t total = rewriter.dim(rewriter.input(0), axis).value_or(0);
  if (total == 0 || total / size > max_items) return std::nullopt;
  Dims lengths(static_cast<size_t>(total / size), size);
  if (total % size != 0) lengths.push_back(total % size);
  return lengths;
}

Result<SplitTensor> split_at_run_time(Rewriter& rewriter, int64_t axis, ValueId split) {
  const ValueId whole = rewriter.input(0);
  const ValueId sizes = rewriter.cast(split, TENON_INT64);
  const std::optional<int64_t> rank = rewriter.rank(split);
  if (!rank) return unsupported("the rank of 'split' is not known when the model is loaded");
  if (*rank == 0) {
    const ValueId starts =
        rewriter.add({"Range", {rewriter.index(0), length_of(rewriter, whole, axis), sizes}});
    return SplitTensor{whole, axis, starts, rewriter.add({"Add", {starts, sizes}})};
  }
  const ValueId ends = rewriter.add({"CumSum", {sizes, rewriter.index(0)}});
  // This one-piece Split only checks, at run time, that the sizes add up to the dimension.
  const ValueId checked =
      rewriter.add({"Split", {whole, rewriter.add({"ReduceSum", {sizes}})}, {{"axis", axis}}});
  return SplitTensor{checked, axis, rewriter.add({"Sub", {ends, sizes}}), ends};
}

Result<Operands> split_to_sequence(LoweringContext& context) {
  Rewriter& rewriter = context.rewriter;
  const ValueId whole = rewriter.input(0);
  if (!whole) return invalid("its input 'input' is missing");
  const int64_t axis = rewriter.take_integer("axis", 0);
  const bool drops_axis = rewriter.take_integer("keepdims", 1) == 0 && !rewriter.input(1);
  const ValueId split = rewriter.input(1) ? rewriter.input(1) : rewriter.index(1);
  if (const auto size = known_scalar(rewriter, split);
      size && *size < 1 && rewriter.rank(split) == 0)
    return invalid("it cannot cut pieces of size ", *size);

  const std::optional<Dims> lengths = known_sizes(rewriter, axis, split);
  if (!lengths && drops_axis) return Operands{SplitTensor{whole, axis}};
  if (!lengths) {
    TENON_TRY_ASSIGN(const SplitTensor pieces, split_at_run_time(rewriter, axis, split));
    return Operands{pieces};
  }
  Values items =
      rewriter.add({"Split", {whole, rewriter.list(*lengths)}, {{"axis", axis}}}, lengths->size());
  if (drops_axis)
    for (ValueId& item : items) item = rewriter.add({"Squeeze", {item, rewriter.list({axis})}});
  return Operands{TensorList{items}};
}

}  // namespace

Lowering find_sequence_lowering(Name op) {
  static const std::map<Name, Lowering> lowerings{{"ConcatFromSequence", concatenate},
                                                  {"SequenceAt", at},
                                                  {"SequenceConstruct", construct},
                                                  {"SequenceEmpty", empty},
                                                  {"SequenceErase", erase},
                                                  {"SequenceInsert", insert},
                                                  {"SequenceLength", length},
                                                  {"SplitToSequence", split_to_sequence}};
  const auto found = lowerings.find(op);
  return found == lowerings.end() ? nullptr : found->second;
}

}  // namespace tenon::onnx
