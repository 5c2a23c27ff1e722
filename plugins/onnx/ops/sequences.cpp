// The sequence operators, worked out while importing. See operand.hpp.
#include <algorithm>
#include <map>

#include "import/axes.hpp"
#include "ops/lowering.hpp"

namespace tenon::onnx {
namespace {

// Every operator copies a list of items, and a few bytes of a file can ask for any number.
constexpr int64_t max_items = 4096;

Result<Operand> sequence_of(const Compound& node) {
  if (!node.inputs.empty() && !std::holds_alternative<ValueId>(node.inputs[0]))
    return node.inputs[0];
  return unsupported("its input is no sequence that tenon can hold");
}

Result<Operand> readable_sequence_of(const Compound& node) {
  TENON_TRY_ASSIGN(Operand sequence, sequence_of(node));
  if (const auto* items = std::get_if<Items>(&sequence); items && items->continued)
    return hidden_items();
  return sequence;
}

std::optional<int64_t> known_scalar(const Draft& draft, ValueId value) {
  const std::optional<Dims> items = draft.integers(value);
  if (!items || items->size() != 1) return std::nullopt;
  return items->front();
}

// The place that a known position names. `spare` is 1 if it may name the end.
Result<int64_t> place_in(const Items& items, std::optional<int64_t> position, int64_t spare = 0) {
  if (!position) return unsupported("its position is not known when the model is loaded");
  const int64_t count = std::ssize(items.values);
  if (*position < -count || *position >= count + spare)
    return invalid("position ", *position, " is outside a sequence of ", count);
  return *position < 0 ? *position + count : *position;
}

Result<Operands> empty(Compound& /*node*/) { return Operands{Items()}; }

Result<Operands> construct(Compound& node) {
  TENON_TRY_ASSIGN(Values values, as_tensors(node.inputs));
  return Operands{Items{std::move(values)}};
}

Result<Operands> insert(Compound& node) {
  Draft& draft = node.draft;
  const ValueId item = draft.input(1);
  const ValueId position = draft.input(2);
  if (!item) return invalid("its input 'tensor' is missing");
  TENON_TRY_ASSIGN(Operand sequence, position ? readable_sequence_of(node) : sequence_of(node));
  auto* items = std::get_if<Items>(&sequence);
  if (!items && !position) return Operands{extended(draft, sequence, stack(draft, {item}))};
  if (!items) return unsupported("the sequence's length is not known when the model is loaded");
  const int64_t count = std::ssize(items->values);
  if (count >= max_items) return unsupported("the sequence has over ", max_items, " items");
  TENON_TRY_ASSIGN(const int64_t place,
                   place_in(*items, position ? known_scalar(draft, position) : count, 1));
  items->values.insert(items->values.begin() + place, item);
  return Operands{sequence};
}

Result<Operands> erase(Compound& node) {
  TENON_TRY_ASSIGN(Operand sequence, readable_sequence_of(node));
  auto* items = std::get_if<Items>(&sequence);
  if (!items) return unsupported("the sequence's length is not known when the model is loaded");
  const ValueId position = node.draft.input(1);
  TENON_TRY_ASSIGN(const int64_t place,
                   place_in(*items, position ? known_scalar(node.draft, position) : -1));
  items->values.erase(items->values.begin() + place);
  return Operands{sequence};
}

// Gather counts negative positions from the end, and refuses those that are out of range.
ValueId piece_at(Formula& formula, const Pieces& pieces, ValueId position) {
  const ValueId index = formula.add({"Squeeze", {position}});
  if (!pieces.starts)
    return formula.add({"Gather", {pieces.whole, index}, {{"axis", pieces.axis}}});
  const ValueId indices = stack(formula, {index});
  const ValueId start = formula.add({"Gather", {pieces.starts, indices}});
  const ValueId end = formula.add({"Gather", {pieces.ends, indices}});
  return formula.add({"Slice", {pieces.whole, start, end, formula.list({pieces.axis})}});
}

Result<Operands> at(Compound& node) {
  Draft& draft = node.draft;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(node));
  const ValueId position = draft.input(1);
  if (const auto* pieces = std::get_if<Pieces>(&sequence))
    return Operands{piece_at(draft, *pieces, position)};
  const std::optional<int64_t> known = known_scalar(draft, position);
  if (!known) return Operands{piece_at(draft, {stacked(draft, sequence)}, position)};
  const auto& items = std::get<Items>(sequence);
  TENON_TRY_ASSIGN(const int64_t place, place_in(items, known));
  return Operands{items.values[static_cast<size_t>(place)]};
}

Result<Operands> length(Compound& node) {
  Draft& draft = node.draft;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(node));
  if (const auto* items = std::get_if<Items>(&sequence))
    return Operands{draft.index(std::ssize(items->values))};
  const auto& pieces = std::get<Pieces>(sequence);
  return Operands{pieces.starts ? length_of(draft, pieces.starts, 0)
                                : length_of(draft, pieces.whole, pieces.axis)};
}

Result<Operands> concatenate(Compound& node) {
  Draft& draft = node.draft;
  TENON_TRY_ASSIGN(const Operand sequence, readable_sequence_of(node));
  const std::optional<int64_t> axis = draft.take<int64_t>("axis");
  if (!axis) return invalid("its attribute 'axis' is missing");
  const bool is_new = draft.take_integer("new_axis", 0) != 0;
  if (const auto* items = std::get_if<Items>(&sequence); items && !items->values.empty())
    return Operands{is_new ? stack(draft, items->values, *axis) : draft.join(items->values, *axis)};
  const auto* pieces = std::get_if<Pieces>(&sequence);
  if (pieces && pieces->axis == *axis && is_new == !pieces->starts) return Operands{pieces->whole};

  // Joining along an axis is stacking just before it, and merging the two.
  const int64_t place = is_new || *axis >= 0 ? *axis : std::max(*axis, -to_end) - 1;
  const ValueId layers = move_first_axis(draft, stacked(draft, sequence), place);
  return Operands{is_new ? layers : merge_axes(draft, layers, place)};
}

// The extent of each piece, if all are known and there are not too many.
std::optional<Dims> known_extents(const Draft& draft, int64_t axis, ValueId split) {
  std::optional<Dims> given = draft.integers(split);
  if (!given || given->empty() || std::ssize(*given) > max_items) return std::nullopt;
  if (draft.rank(split) != 0) return given;
  const int64_t size = given->front();
  const int64_t total = draft.extent(draft.input(0), axis).value_or(0);
  if (total == 0 || total / size > max_items) return std::nullopt;
  Dims extents(static_cast<size_t>(total / size), size);
  if (total % size != 0) extents.push_back(total % size);
  return extents;
}

Result<Pieces> cut_later(Draft& draft, int64_t axis, ValueId split) {
  const ValueId whole = draft.input(0);
  const ValueId sizes = draft.cast(split, TENON_INT64);
  const std::optional<int64_t> rank = draft.rank(split);
  if (!rank) return unsupported("the rank of 'split' is not known when the model is loaded");
  if (*rank == 0) {
    const ValueId starts =
        draft.add({"Range", {draft.index(0), length_of(draft, whole, axis), sizes}});
    return Pieces{whole, axis, starts, draft.add({"Add", {starts, sizes}})};
  }
  const ValueId ends = draft.add({"CumSum", {sizes, draft.index(0)}});
  // A Split into one piece refuses sizes that do not add up to the axis.
  const ValueId checked =
      draft.add({"Split", {whole, draft.add({"ReduceSum", {sizes}})}, {{"axis", axis}}});
  return Pieces{checked, axis, draft.add({"Sub", {ends, sizes}}), ends};
}

Result<Operands> split_to_sequence(Compound& node) {
  Draft& draft = node.draft;
  const ValueId whole = draft.input(0);
  if (!whole) return invalid("its input 'input' is missing");
  const int64_t axis = draft.take_integer("axis", 0);
  const bool drops_axis = draft.take_integer("keepdims", 1) == 0 && !draft.input(1);
  const ValueId split = draft.input(1) ? draft.input(1) : draft.index(1);
  if (const auto size = known_scalar(draft, split); size && *size < 1 && draft.rank(split) == 0)
    return invalid("it cannot cut pieces of size ", *size);

  const std::optional<Dims> extents = known_extents(draft, axis, split);
  if (!extents && drops_axis) return Operands{Pieces{whole, axis}};
  if (!extents) {
    TENON_TRY_ASSIGN(const Pieces pieces, cut_later(draft, axis, split));
    return Operands{pieces};
  }
  Values items =
      draft.add({"Split", {whole, draft.list(*extents)}, {{"axis", axis}}}, extents->size());
  if (drops_axis)
    for (ValueId& item : items) item = draft.add({"Squeeze", {item, draft.list({axis})}});
  return Operands{Items{items}};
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
