// Operators that only copy elements. They support any element type of 8 bits or more.
#include <tenon/cpp/data_movement.hpp>

#include "base/box_copy.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

// Between two different 8-bit quantised types, the copy requantises through a lookup table.
bool can_move(Value from, Value to) {
  return same_representation(from, to) || (ByteTable::takes(from) && ByteTable::takes(to));
}

bool moves_first_input(Node node) {
  return std::ranges::all_of(node.outputs(),
                             [&](Value to) { return !to || can_move(node.input(0), to); });
}

bool moves_all_inputs(Node node) {
  return std::ranges::all_of(node.inputs(),
                             [&](Value from) { return can_move(from, node.output()); });
}

// A strided copy from one of a node's inputs to one of its outputs.
struct Move {
  Move(Node node, size_t in, size_t out, const StridedView& from, const StridedView& to)
      : input(in),
        output(out),
        copy(from, to, element_size(node.input(in)), table_for(node.input(in), node.output(out))) {}

  static std::optional<ByteTable> table_for(Value from, Value to) {
    if (same_representation(from, to)) return std::nullopt;
    return ByteTable(from, to, std::identity());
  }

  size_t input;
  size_t output;
  BoxCopy copy;
};

Executable run_moves(const Request& request, std::vector<Move> moves) {
  return [moves = std::move(moves), machine = request.machine](const RunArgs& args) {
    for (const Move& move : moves)
      move.copy.run(machine, args.input<void>(move.input), args.output<void>(move.output));
    return Status();
  };
}

Result<Executable> copy_source_view(const Request& request) {
  const StridedView from = source_view(request.head());
  return run_moves(request, {Move(request.head(), 0, 0, from, dense_view(from.dims))});
}

Result<Executable> concat_or_split(const Request& request) {
  const Node node = request.head();
  std::vector<Move> moves;
  for (const StridedView& part : part_views(node)) {
    const StridedView alone = dense_view(part.dims);
    moves.push_back(node.is("Concat") ? Move(node, moves.size(), 0, alone, part)
                                      : Move(node, 0, moves.size(), part, alone));
  }
  return run_moves(request, std::move(moves));
}

const char* split_unsupported_reason(Node node) {
  return std::ranges::count(node.outputs(), Value()) > 0
             ? "its kernel does not support omitted outputs"
             : nullptr;
}

// The padding value must have the output's type, or be a constant that can be quantised to it.
bool pad_takes(Node node) {
  const Value output = node.output();
  const Value fill = node.input(2);
  if (!same_representation(node.input(0), output)) return false;
  if (fill && same_representation(fill, output)) return true;
  if (!output.type().quantization()) return !fill;
  return integer_encoding_of(output) && (!fill || (fill.is_constant() && is_real(fill)));
}

const char* pad_unsupported_reason(Node node) {
  const DimsView pads = node.integers("pads");
  if (node.text("mode") != "constant") return "its kernel supports only mode 'constant'";
  return pads.empty() || std::ranges::min(pads) < 0
             ? "its kernel needs constant pads that are not negative"
             : nullptr;
}

Result<Executable> specialize_pad(const Request& request) {
  const Node node = request.head();
  const Value given = node.input(2);
  const size_t size = element_size(node.output());
  const bool copies_fill = given && same_representation(given, node.output());
  uint64_t fixed_fill = 0;
  if (const auto encoding = integer_encoding_of(node.output()); encoding && !copies_fill)
    fixed_fill = quantize(given ? StoredNumbers(given).real(0) : 0, *encoding);
  return [=, padder = Padder(node.input(0).dims(), node.integers("pads"), size),
          machine = request.machine](const RunArgs& args) {
    uint64_t fill = fixed_fill;
    if (copies_fill) std::memcpy(&fill, args.input<void>(2), size);
    padder.run(machine, args.input<std::byte>(0), fill, args.output<std::byte>());
    return Status();
  };
}

constexpr Operators movements_table() {
  const TypeConstraint first_input{types::any, moves_first_input};
  return {
      {.name = "Transpose", .specialize = copy_source_view, .takes = first_input},
      {.name = "Slice", .specialize = copy_source_view, .takes = first_input},
      {.name = "Expand", .specialize = copy_source_view, .takes = first_input},
      {.name = "DepthToSpace", .specialize = copy_source_view, .takes = first_input},
      {.name = "Concat", .specialize = concat_or_split, .takes = {types::any, moves_all_inputs}},
      {.name = "Split",
       .unsupported_reason = split_unsupported_reason,
       .specialize = concat_or_split,
       .takes = first_input},
      {.name = "Pad",
       .unsupported_reason = pad_unsupported_reason,
       .specialize = specialize_pad,
       .takes = {types::any, pad_takes}},
  };
}

}  // namespace

Operators movements() { return kept<movements_table>(); }

}  // namespace tenon::cpu
