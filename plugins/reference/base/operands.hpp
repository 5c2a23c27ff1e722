// Run-time access to scalar inputs, whole inputs and bounds-checked indices.
#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

/// An optional scalar input.
template <class Wide>
class ScalarInput {
 public:
  ScalarInput(Node node, size_t index, Wide fallback = 0)
      : read_(reader_of<Wide>(node.input(index))), index_(index), fallback_(fallback) {}

  Wide in(const RunArgs& run) const {
    Wide number = fallback_;
    if (read_) read_(run.input<void>(index_), {}, &number);
    return number;
  }

 private:
  Reader<Wide> read_;
  size_t index_;
  Wide fallback_;
};

/// An input that is converted to `Wide` in scratch memory. `in` returns null if it is omitted.
template <class Wide>
class WholeInput {
 public:
  static Result<WholeInput> add(const KernelArgs& args, size_t index) {
    const Value given = args.node().input(index);
    const int64_t count = given ? given.type().count() : 0;
    TENON_TRY_ASSIGN(const auto memory, Scratch<Wide>::add(args, count));
    return WholeInput(reader_of<Wide>(given), index, count, memory);
  }

  int64_t count() const { return count_; }
  Wide* in(const RunArgs& run) const {
    if (!read_) return nullptr;
    read_(run.input<void>(index_), {0, count_}, memory_.in(run));
    return memory_.in(run);
  }

 private:
  WholeInput(Reader<Wide> read, size_t index, int64_t count, Scratch<Wide> memory)
      : read_(read), index_(index), count_(count), memory_(memory) {}

  Reader<Wide> read_;
  size_t index_;
  int64_t count_;
  Scratch<Wide> memory_;
};

/// A node's second input as indices. `resolve` checks their bounds and wraps negative ones.
struct Indices {
  /// Index i refers to an axis of size `extents[i % extents.size()]`.
  static Result<Indices> add(const KernelArgs& args, DimsView extents);

  int64_t count() const { return given.count(); }
  Result<const int64_t*> resolve(const RunArgs& run) const;

  WholeInput<int64_t> given;
  Dims extents;
};

/// The indices of GatherElements and ScatterElements. Each selects one element of the data.
struct ElementIndices {
  static Result<ElementIndices> add(const KernelArgs& args);

  /// Calls `visit(offset in the indices, offset in the data)`.
  template <class Visit>
  Status for_each(const RunArgs& run, const Visit& visit) const {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    loops.for_each_index(
        [&](const LoopNest::Offsets& at) { visit(at[0], at[1] + picks[at[0]] * axis_stride); });
    return {};
  }

  Indices indices;
  LoopNest loops;
  int64_t axis_stride;
};

/// The indices of GatherND and ScatterND. Each tuple selects one slice of the data.
struct SliceIndices {
  static Result<SliceIndices> add(const KernelArgs& args);

  /// Calls `visit(tuple index, slice index)`.
  template <class Visit>
  Status for_each(const RunArgs& run, const Visit& visit) const {
    TENON_TRY_ASSIGN(const int64_t* next, indices.resolve(run));
    if (slice_size == 0) return {};
    for (int64_t tuple = 0; tuple < tuples; ++tuple) {
      int64_t slice = tuple / tuples_per_batch;
      for (const int64_t extent : indices.extents) slice = slice * extent + *next++;
      visit(tuple, slice);
    }
    return {};
  }

  Indices indices;
  int64_t tuples;
  int64_t tuples_per_batch;
  int64_t slice_size;  ///< In elements.
};

}  // namespace tenon::reference
