// Operators that only copy elements. They support any element type of 8 bits or more.
#include "base/box_copy.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

using Side = BoxCopy::Side;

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
  Move(Node node, size_t in, size_t out, DimsView dims, const Side& from, const Side& to)
      : input(in),
        output(out),
        copy(dims, from, to, element_size(node.input(in)),
             table_for(node.input(in), node.output(out))) {}

  static std::optional<ByteTable> table_for(Value from, Value to) {
    if (same_representation(from, to)) return std::nullopt;
    return ByteTable(from, to, std::identity());
  }

  size_t input;
  size_t output;
  BoxCopy copy;
};

Side dense_side(Value value) { return {0, dense_strides(value.dims())}; }

Executable run_moves(const Request& request, std::vector<Move> moves) {
  return [moves = std::move(moves), machine = request.machine](const RunArgs& args) {
    for (const Move& move : moves)
      move.copy.run(machine, args.input<void>(move.input), args.output<void>(move.output));
    return Status();
  };
}

Executable gather_output(const Request& request, const Side& from) {
  const Value output = request.head().output();
  return run_moves(request, {Move(request.head(), 0, 0, output.dims(), from, dense_side(output))});
}

Result<Executable> specialize_transpose(const Request& request) {
  const Node node = request.head();
  return gather_output(request,
                       {0, permuted(dense_side(node.input(0)).strides, node.integers("perm"))});
}

Result<Executable> specialize_slice(const Request& request) {
  const Node node = request.head();
  Side from = dense_side(node.input(0));
  for (size_t axis = 0; axis < from.strides.size(); ++axis) {
    from.start += node.integers("starts")[axis] * from.strides[axis];
    // Ignore the step on an axis with one output element: it may be large enough to overflow.
    if (node.output().dims()[axis] > 1) from.strides[axis] *= node.integers("steps")[axis];
  }
  return gather_output(request, from);
}

Result<Executable> specialize_expand(const Request& request) {
  return gather_output(request, {.strides = broadcast_strides(request.head().input(0).dims(),
                                                              request.head().output().rank())});
}

// DepthToSpace is a reshape to six axes followed by a transpose.
Result<Executable> depth_to_space(const Request& request) {
  const Node node = request.head();
  const DimsView in = node.input(0).dims();
  const int64_t block = node.integer("blocksize");
  const int64_t channels = node.output().dims()[1];
  const bool blocks_first = node.text("mode") == "DCR";
  const Dims split = blocks_first ? Dims{in[0], block, block, channels, in[2], in[3]}
                                  : Dims{in[0], channels, block, block, in[2], in[3]};
  const Dims perm = blocks_first ? Dims{0, 3, 4, 1, 5, 2} : Dims{0, 1, 4, 2, 5, 3};
  const Dims box = permuted(split, perm);
  return run_moves(request, {Move(node, 0, 0, box, {0, permuted(dense_strides(split), perm)},
                                  {0, dense_strides(box)})});
}

template <bool IsConcat>
Result<Executable> concat_or_split(const Request& request) {
  const Node node = request.head();
  const ValueList parts = IsConcat ? node.inputs() : node.outputs();
  const int64_t axis = node.integer("axis");
  Side joined = dense_side(IsConcat ? node.output() : node.input(0));
  std::vector<Move> moves;
  for (size_t i = 0; i < parts.size(); ++i) {
    const DimsView dims = parts[i].dims();
    moves.push_back(IsConcat ? Move(node, i, 0, dims, dense_side(parts[i]), joined)
                             : Move(node, 0, i, dims, joined, dense_side(parts[i])));
    joined.start += dims[axis] * joined.strides[axis];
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
  return {
      {.name = "Transpose",
       .specialize = specialize_transpose,
       .takes = {types::any, moves_first_input}},
      {.name = "Slice", .specialize = specialize_slice, .takes = {types::any, moves_first_input}},
      {.name = "Expand", .specialize = specialize_expand, .takes = {types::any, moves_first_input}},
      {.name = "DepthToSpace",
       .specialize = depth_to_space,
       .takes = {types::any, moves_first_input}},
      {.name = "Concat",
       .specialize = concat_or_split<true>,
       .takes = {types::any, moves_all_inputs}},
      {.name = "Split",
       .unsupported_reason = split_unsupported_reason,
       .specialize = concat_or_split<false>,
       .takes = {types::any, moves_first_input}},
      {.name = "Pad",
       .unsupported_reason = pad_unsupported_reason,
       .specialize = specialize_pad,
       .takes = {types::any, pad_takes}},
  };
}

}  // namespace

Operators movements() { return kept<movements_table>(); }

}  // namespace tenon::cpu
