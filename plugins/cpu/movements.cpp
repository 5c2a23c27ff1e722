// Operators that only move elements.
#include "loop_nest.hpp"
#include "operators.hpp"
#include "padder.hpp"

namespace tenon::cpu {
namespace {

// Where one side of a copy finds its elements.
struct Side {
  size_t operand = 0;
  int64_t start = 0;
  Dims strides;
};

// Copies a box of elements from an input to an output.
class BoxCopy {
 public:
  BoxCopy(DimsView dims, Side from, Side to)
      : nest_(dims, {from.strides, to.strides}), from_(std::move(from)), to_(std::move(to)) {}

  void run(const Machine& machine, const RunArgs& args) const {
    nest_.run(machine, [&](const auto& at, size_t rows, size_t columns) {
      copy_tile(args.input<float>(from_.operand) + from_.start + at[0],
                args.output<float>(to_.operand) + to_.start + at[1], static_cast<int64_t>(rows),
                static_cast<int64_t>(columns));
    });
  }

 private:
  void copy_tile(const float* from, float* to, int64_t rows, int64_t columns) const {
    const auto [from_row, to_row] = nest_.rows().strides;
    const auto [from_column, to_column] = nest_.columns().strides;
    if (from_column == 1 && to_column == 1 && columns >= 8) {
      for (int64_t r = 0; r < rows; ++r) std::copy_n(from + r * from_row, columns, to + r * to_row);
    } else if (columns < 8) {
      for (int64_t c = 0; c < columns; ++c)
        for (int64_t r = 0; r < rows; ++r)
          to[r * to_row + c * to_column] = from[r * from_row + c * from_column];
    } else {
      for (int64_t r = 0; r < rows; ++r)
        for (int64_t c = 0; c < columns; ++c)
          to[r * to_row + c * to_column] = from[r * from_row + c * from_column];
    }
  }

  LoopNest<2> nest_;
  Side from_;
  Side to_;
};

Side whole(Value value, size_t operand = 0) { return {operand, 0, dense_strides(value.dims())}; }

Executable run_all(const Request& request, std::vector<BoxCopy> copies) {
  return [copies = std::move(copies), machine = request.machine](const RunArgs& args) {
    for (const BoxCopy& copy : copies) copy.run(machine, args);
    return Status();
  };
}

Executable gather_output(const Request& request, Side from) {
  const Value output = request.head().output();
  return run_all(request, {BoxCopy(output.dims(), std::move(from), whole(output))});
}

Result<Executable> transpose(const Request& request) {
  const Dims strides = dense_strides(request.head().input(0).dims());
  Side from;
  for (const int64_t axis : request.head().integers("perm")) from.strides.push_back(strides[axis]);
  return gather_output(request, std::move(from));
}

Result<Executable> slice(const Request& request) {
  const Node node = request.head();
  Side from = whole(node.input(0));
  for (size_t axis = 0; axis < from.strides.size(); ++axis) {
    from.start += node.integers("starts")[axis] * from.strides[axis];
    // A step that is never taken may be large enough to overflow.
    if (node.output().dims()[axis] > 1) from.strides[axis] *= node.integers("steps")[axis];
  }
  return gather_output(request, std::move(from));
}

Result<Executable> expand(const Request& request) {
  return gather_output(request, {.strides = broadcast_strides(request.head().input(0).dims(),
                                                              request.head().output().rank())});
}

template <bool IsConcat>
Result<Executable> join_or_split(const Request& request) {
  const Node node = request.head();
  const ValueList parts = IsConcat ? node.inputs() : node.outputs();
  const int64_t axis = node.integer("axis");
  Side joined = whole(IsConcat ? node.output() : node.input(0));
  std::vector<BoxCopy> copies;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Side part = whole(parts[i], i);
    copies.emplace_back(parts[i].dims(), IsConcat ? part : joined, IsConcat ? joined : part);
    joined.start += parts[i].dims()[axis] * joined.strides[axis];
  }
  return run_all(request, std::move(copies));
}

const char* split_objection(Node node) {
  return std::ranges::count(node.outputs(), Value()) > 0 ? "its kernel needs every output"
                                                         : nullptr;
}

const char* pad_objection(Node node) {
  const DimsView pads = node.integers("pads");
  if (node.text("mode") != "constant") return "its kernel pads with a constant only";
  return pads.empty() || std::ranges::min(pads) < 0
             ? "its kernel needs constant pads that are not negative"
             : nullptr;
}

Result<Executable> pad(const Request& request) {
  const Node node = request.head();
  return [padder = Padder(node.input(0).dims(), node.integers("pads")),
          machine = request.machine](const RunArgs& args) {
    const auto* fill = args.input<float>(2);
    padder.run(machine, args.input<float>(0), fill ? *fill : 0, args.output<float>());
    return Status();
  };
}

}  // namespace

Operators movements() {
  return {
      {.name = "Transpose", .specialize = transpose},
      {.name = "Slice", .specialize = slice},
      {.name = "Expand", .specialize = expand},
      {.name = "Concat", .specialize = join_or_split<true>},
      {.name = "Split", .objection = split_objection, .specialize = join_or_split<false>},
      {.name = "Pad", .objection = pad_objection, .specialize = pad},
  };
}

}  // namespace tenon::cpu
