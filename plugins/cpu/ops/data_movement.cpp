// Operators that only copy elements. They support any element type of 8 bits or more.
#include <tenon/cpp/data_movement.hpp>

#include "base/box_copy.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t interleaved_bytes = 8 * size_t{1024};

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

// A small copy of contiguous rows, such as a streaming model makes of its state, needs no tiles.
std::optional<Executable> copy_at_once(const Request& request, const StridedView& from) {
  const Value output = request.head().output();
  auto loops = merge_axes<1>(from.dims, std::array{from.strides});
  const size_t size = element_size(output);
  size_t row_size = size;
  if (!loops.empty() && loops.back().strides[0] == 1) {
    row_size *= loops.back().extent;
    loops.pop_back();
  }
  const LoopAxis<1> rows = loops.empty() ? LoopAxis<1>() : loops.back();
  if (loops.size() > 1 || rows.strides[0] < 0 || output.type().byte_size() > interleaved_bytes ||
      (row_size == size && rows.extent > 64) ||
      !same_representation(request.head().input(0), output))
    return std::nullopt;
  return [=, start = from.start * size,
          copy = request.machine.simd->indexing->copy_slices](const RunArgs& args) {
    copy({args.input<std::byte>(0) + start, args.output<std::byte>(), row_size,
          static_cast<size_t>(rows.extent), rows.strides[0] * size, row_size});
    return Status();
  };
}

Result<Executable> copy_source_view(const Request& request) {
  const StridedView from = source_view(request.head());
  if (auto at_once = copy_at_once(request, from)) return *std::move(at_once);
  return run_moves(request, {Move(request.head(), 0, 0, from, dense_view(from.dims))});
}

// Where each row of the whole tensor is a row of every part, this goes through a few rows at a
// time, so that the whole tensor passes through the cache only once.
Executable interleave_rows(const Request& request, size_t rows, size_t row_size) {
  const Node node = request.head();
  const bool joins = node.is("Concat");
  std::vector<size_t> sizes;
  for (const Value part : joins ? node.inputs() : node.outputs())
    sizes.push_back(part.type().byte_size() / rows);
  if (joins && rows == 1) {
    return [sizes](const RunArgs& args) {
      auto* out = args.output<std::byte>();
      for (size_t i = 0; i < sizes.size(); ++i)
        out = std::copy_n(args.input<std::byte>(i), sizes[i], out);
      return Status();
    };
  }
  return [=, batch = divide_up(interleaved_bytes, row_size),
          machine = request.machine](const RunArgs& args) {
    const auto copy = machine.simd->indexing->copy_slices;
    machine.for_ranges(rows, sizes.size() + row_size / 16, [&](size_t begin, size_t end) {
      for (size_t row = begin; row < end; row += batch) {
        const size_t count = std::min(batch, end - row);
        for (size_t i = 0, at = row * row_size; i < sizes.size(); at += sizes[i++]) {
          const size_t size = sizes[i];
          copy(joins ? SliceCopy{args.input<std::byte>(i) + row * size,
                                 args.output<std::byte>() + at, size, count, size, row_size}
                     : SliceCopy{args.input<std::byte>(0) + at,
                                 args.output<std::byte>(i) + row * size, size, count, row_size,
                                 size});
        }
      }
    });
    return Status();
  };
}

Result<Executable> concat_or_split(const Request& request) {
  const Node node = request.head();
  const Value whole = node.is("Concat") ? node.output() : node.input(0);
  const size_t rows = element_count(whole.dims().first(node.integer("axis")));
  const size_t row_size = whole.type().byte_size() / rows;
  const auto is_alike = [whole](Value part) { return same_representation(part, whole); };
  if (row_size <= 4 * interleaved_bytes &&
      std::ranges::all_of(node.is("Concat") ? node.inputs() : node.outputs(), is_alike))
    return interleave_rows(request, rows, row_size);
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

AxisMap padded_axis_map(Node node, size_t axis) {
  const PaddedAxis padded(node, axis);
  AxisMap map{.first = static_cast<size_t>(padded.cropped),
              .kept = static_cast<size_t>(padded.kept)};
  const std::string_view mode = node.text("mode");
  if (mode == "constant") {
    map.before = padded.before;
    map.after = padded.after;
    return map;
  }
  for (int64_t i = 0; i < padded.before; ++i) map.head.push_back(*padded.source_of(i, mode));
  for (int64_t i = 0; i < padded.after; ++i)
    map.tail.push_back(*padded.source_of(padded.before + padded.kept + i, mode));
  return map;
}

Result<Executable> specialize_pad(const Request& request) {
  const Node node = request.head();
  std::vector<AxisMap> maps;
  for (const int64_t pad : node.integers("pads"))
    if (constexpr int64_t widest = 1 << 24; pad > widest && node.text("mode") != "constant")
      return unsupported("it repeats a border of over ", widest, " elements");
  for (size_t axis = 0; axis < node.output().rank(); ++axis)
    maps.push_back(padded_axis_map(node, axis));
  const Value given = node.input(2);
  const size_t size = element_size(node.output());
  const bool copies_fill = given && same_representation(given, node.output());
  uint64_t fixed_fill = 0;
  if (const auto encoding = integer_encoding_of(node.output()); encoding && !copies_fill)
    fixed_fill = quantize(given ? StoredNumbers(given).real(0) : 0, *encoding);
  return [=, padder = Padder(node.input(0).dims(), std::move(maps), size),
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
      {.name = "SpaceToDepth", .specialize = copy_source_view, .takes = first_input},
      {.name = "Tile", .specialize = copy_source_view, .takes = first_input},
      {.name = "Concat", .specialize = concat_or_split, .takes = {types::any, moves_all_inputs}},
      {.name = "Split",
       .unsupported_reason = split_unsupported_reason,
       .specialize = concat_or_split,
       .takes = first_input},
      {.name = "Pad", .specialize = specialize_pad, .takes = {types::any, pad_takes}},
  };
}

}  // namespace

Operators movements() { return kept<movements_table>(); }

}  // namespace tenon::cpu
