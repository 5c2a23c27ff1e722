#include <limits>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// Fills a tensor of `shape` with `filler`, and scatters `updates` into it with `reduction`.
NewNode scatter(OpContext& op, ValueId shape, ValueId filler, ValueId indices, ValueId updates,
                const char* reduction) {
  return {"ScatterND",
          {op.add({"Expand", {filler, shape}}), indices, updates},
          {{"reduction", reduction}}};
}

Translation scatter_nd(OpContext& op) {
  const tenon_element element = op.element(op.input(1));
  const tenon_element summed = element == TENON_BOOL ? tenon_element{TENON_INT32} : element;
  NewNode sums = scatter(op, op.index_list(2), op.scalar(0, summed), op.indices(0),
                         op.converted(op.input(1), summed), "add");
  return summed == element ? sums : cast(op.add(sums), element);
}

// The inputs are the indices, the shape, the values (or one scalar), and the default value.
Translation sparse_to_dense(OpContext& op) {
  const ValueId shape = op.index_list(1);
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const ValueId indices = rank == 2 ? op.indices(0) : op.add(op.unsqueeze(op.index_list(0), {1}));
  const ValueId values = op.add({"Expand", {op.input(2), op.subshape(indices, 0, 1)}});
  return scatter(op, shape, op.as_scalar(op.input(3)), indices, values, "none");
}

struct Segments {
  ValueId ids, count;  // int64: an id for each row, and the segment count with shape [1].
};

// Reduces `rows` by segment. Its first `id_rank` axes match the shape of the ids.
NewNode by_segment(OpContext& op, Segments segments, ValueId rows, int64_t id_rank, ValueId start,
                   const char* reduction) {
  const ValueId shape = op.add(join({segments.count, op.subshape(rows, id_rank)}));
  return scatter(op, shape, start, op.add(op.unsqueeze(segments.ids, {-1})), rows, reduction);
}

Translation segment_sum(OpContext& op) {
  const ValueId ids = op.index_list(1);
  const ValueId last = op.add({"ReduceMax", {op.add(join({ids, op.list({-1})}))}});
  return by_segment(op, {ids, op.add({"Add", {last, op.number(1)}})}, op.input(0), 1, op.scalar(0),
                    "add");
}

// `start` is the value of an empty segment. Casts saturate, so it also works for integer types.
struct SegmentReducer {
  const char* reduction;
  float start;
};
constexpr float largest = std::numeric_limits<float>::max();

// Rows with a negative id go to an extra first segment, which is then sliced off.
Translation unsorted_segments(OpContext& op, SegmentReducer reducer) {
  TENON_TRY_ASSIGN(const int64_t id_rank, op.rank(op.input(1)));
  const ValueId one = op.number(1);
  const Segments segments{op.add({"Add", {op.add({"Max", {op.indices(1), op.number(-1)}}), one}}),
                          op.add({"Add", {op.index_list(2), one}})};
  const ValueId all = op.add(
      by_segment(op, segments, op.input(0), id_rank, op.scalar(reducer.start), reducer.reduction));
  return op.slice(all, 0, 1, INT64_MAX);
}

// The inputs are ids, their indices in a sparse tensor, its dense shape, their weights, and the
// embedding table. The table's rows are combined along the sparse tensor's last axis.
Translation sparse_lookup(OpContext& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(4)));
  const ValueId outer = op.add(op.slice(op.index_list(2), 0, 0, -1));
  const ValueId indices = op.add(op.slice(op.indices(1), 1, 0, -1));
  const auto summed = [&](ValueId rows) {
    const ValueId shape = op.add(join({outer, op.subshape(rows, 1)}));
    return scatter(op, shape, op.scalar(0, TENON_FLOAT32), indices, rows, "add");
  };
  const ValueId weights = op.add(op.unsqueeze(op.input(3), axes_from(1, rank)));
  NewNode sums = summed(op.add({"Mul", {op.add(gather(op.input(4), op.input(0))), weights}}));
  const format::Combiner combiner = op.options<format::SparseLookup>().combiner();
  if (combiner == format::Combiner::SUM) return sums;
  const ValueId total =
      op.add(combiner == format::Combiner::MEAN
                 ? summed(weights)
                 : NewNode{"Sqrt", {op.add(summed(op.add({"Mul", {weights, weights}})))}});
  const ValueId is_empty = op.add({"Equal", {total, op.scalar(0, TENON_FLOAT32)}});
  return NewNode{"Div",
                 {op.add(sums), op.add({"Where", {is_empty, op.scalar(1, TENON_FLOAT32), total}})}};
}

// The inputs are the data, the update and its start, which is clamped so that the update fits.
// ScatterND keeps all shapes independent of the start, and copies fully covered last axes whole.
Translation update_slice(OpContext& op) {
  const ValueId update = op.input(1);
  TENON_TRY_ASSIGN(int64_t depth, op.rank(op.input(0)));
  const auto is_filled = [&](int64_t axis) {
    return op.dim(update, axis) != TENON_OPEN_DIM &&
           op.dim(update, axis) == op.dim(op.input(0), axis);
  };
  while (depth > 0 && is_filled(depth - 1)) --depth;
  if (depth == 0) return identity(update);
  const ValueId box = op.subshape(update, 0, depth);
  const ValueId room = op.add({"Sub", {op.subshape(op.input(0), 0, depth), box}});
  const ValueId wanted = op.add(op.slice(op.index_list(2), 0, 0, depth));
  const ValueId start = op.add({"Max", {op.add({"Min", {wanted, room}}), op.number(0)}});
  ValueId offsets = op.list({0});
  for (int64_t axis = 0; axis < depth; ++axis) {
    Dims direction(static_cast<size_t>(depth), 0);
    direction[axis] = 1;
    const ValueId column = op.add(op.unsqueeze(op.range_to(op.item(box, axis)), {1}));
    offsets = op.add(
        {"Add",
         {op.add(op.unsqueeze(offsets, {-2})), op.add({"Mul", {column, op.list(direction)}})}});
  }
  return NewNode{"ScatterND", {op.input(0), op.add({"Add", {offsets, start}}), update}};
}

ValueId is_diagonal(OpContext& op, ValueId rows, ValueId columns) {
  return op.add({"Equal", {op.add(op.unsqueeze(op.range_to(rows), {1})), op.range_to(columns)}});
}

Translation diagonal_matrix(OpContext& op) {
  const ValueId size = op.item(op.shape(op.input(0)), -1);
  const ValueId column = op.add_like_input(op.unsqueeze(op.input(0), {-1}));
  return NewNode{"Where", {is_diagonal(op, size, size), column, op.scalar(0)}};
}

Translation set_diagonal(OpContext& op) {
  const ValueId shape = op.shape(op.input(0));
  const ValueId columns = op.item(shape, -1);
  const ValueId shortfall = op.add({"Sub", {columns, op.subshape(op.input(1), -1)}});
  const ValueId row = op.add_like_input(
      {"Pad", {op.input(1), op.add(join({op.list({0}), shortfall})), {}, op.list({-1})}});
  return NewNode{"Where",
                 {is_diagonal(op, op.item(shape, -2), columns),
                  op.add_like_input(op.unsqueeze(row, {-2})), op.input(0)}};
}

}  // namespace

Translators scatter_translators() {
  return {
      {Builtin::DYNAMIC_UPDATE_SLICE, update_slice},
      {Builtin::EMBEDDING_LOOKUP_SPARSE, sparse_lookup},
      {Builtin::MATRIX_DIAG, diagonal_matrix},
      {Builtin::MATRIX_SET_DIAG, set_diagonal},
      {Builtin::SCATTER_ND, scatter_nd},
      {Builtin::SEGMENT_SUM, segment_sum},
      {Builtin::SPARSE_TO_DENSE, sparse_to_dense},
      {Builtin::UNSORTED_SEGMENT_MAX, with(unsorted_segments, SegmentReducer{"max", -largest})},
      {Builtin::UNSORTED_SEGMENT_MIN, with(unsorted_segments, SegmentReducer{"min", largest})},
      {Builtin::UNSORTED_SEGMENT_PROD, with(unsorted_segments, SegmentReducer{"mul", 1})},
      {Builtin::UNSORTED_SEGMENT_SUM, with(unsorted_segments, SegmentReducer{"add", 0})},
  };
}

}  // namespace tenon::tflite
