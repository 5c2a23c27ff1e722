// Operators that select by a condition: NonZero, Compress and Trilu.
#include <cstring>

#include "base/filler.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

// Finds the elements of a tensor that are not zero.
class NonZeroFinder {
 public:
  NonZeroFinder(const Machine& machine, Value tensor, size_t count)
      : machine_(machine),
        count_(count),
        element_size_(element_size(tensor)),
        parts_(std::min(machine.task_count(count), most_parts)) {
    constexpr tenon_element reals[] = {TENON_FLOAT16, TENON_BFLOAT16, TENON_FLOAT32, TENON_FLOAT64};
    if (std::ranges::count(reals, tensor.element()) > 0) mask_ >>= 65 - 8 * element_size_;
  }

  /// Calls `allocate(total)`, which returns a Result<int64_t*>, and writes the offsets there.
  template <class Allocate>
  Status find(const void* tensor, const Allocate& allocate) const {
    std::array<size_t, most_parts + 1> starts{};
    machine_.for_tasks(parts_, [&](size_t part, size_t /*worker*/) {
      with_word_of(element_size_, [&]<class T>(T /*word*/) {
        const WorkRange share(count_, parts_, part);
        const auto* items = static_cast<const T*>(tensor);
        const auto is_set = [mask = static_cast<T>(mask_)](T item) { return (item & mask) != 0; };
        starts[part + 1] = std::count_if(items + share.begin, items + share.end, is_set);
      });
    });
    for (size_t part = 0; part < parts_; ++part) starts[part + 1] += starts[part];
    TENON_TRY_ASSIGN(int64_t* const offsets, allocate(starts[parts_]));
    if (!offsets) return {};
    machine_.for_tasks(parts_, [&](size_t part, size_t /*worker*/) {
      with_word_of(element_size_, [&]<class T>(T /*word*/) {
        list(static_cast<const T*>(tensor), WorkRange(count_, parts_, part), offsets + starts[part],
             offsets + starts[part + 1]);
      });
    });
    return {};
  }

 private:
  static constexpr size_t most_parts = 32;

  // Writes every offset, and advances only past those that count, so that nothing branches.
  template <class T>
  void list(const T* items, WorkRange share, int64_t* next, const int64_t* end) const {
    const auto mask = static_cast<T>(mask_);
    for (size_t i = share.begin; i < share.end && next != end; ++i) {
      *next = static_cast<int64_t>(i);
      next += (items[i] & mask) != 0 ? 1 : 0;
    }
  }

  Machine machine_;
  size_t count_;
  size_t element_size_;
  size_t parts_;
  uint64_t mask_ = UINT64_MAX;  ///< Leaves out the sign of a float, since -0 is zero.
};

bool has_plain_bytes(Node node) {
  return !node.input(0).type().quantization() && element_size(node.input(0)) > 0;
}

// The first row holds the offsets until the other axes have been divided out of it.
void split_coordinates(const Dims& dims, size_t found, int64_t* rows, size_t count) {
  for (size_t axis = dims.size(); axis-- > 1;) {
    const int64_t extent = dims[axis];
    const double inverse = 1 / static_cast<double>(extent);
    for (size_t i = 0; i < count; ++i) {
      // This is exact below 2^50, and several times faster than an integer division.
      const auto outer = static_cast<int64_t>((static_cast<double>(rows[i]) + 0.5) * inverse);
      rows[axis * found + i] = rows[i] - outer * extent;
      rows[i] = outer;
    }
  }
}

Result<Executable> find_non_zero(const Request& request) {
  const Value input = request.head().input(0);
  return
      [finder = NonZeroFinder(request.machine, input, input.type().count()),
       dims = input.dims().to_vector(), machine = request.machine](const RunArgs& args) -> Status {
        size_t found = 0;
        TENON_TRY(finder.find(args.input<void>(0), [&](size_t total) -> Result<int64_t*> {
          found = total;
          TENON_TRY_ASSIGN(
              int64_t* const rows,
              args.size_output<int64_t>(0, {std::ssize(dims), static_cast<int64_t>(total)}));
          return dims.empty() ? nullptr : rows;
        }));
        if (dims.size() > 1)
          machine.for_ranges(found, 2 * dims.size(), [&](size_t begin, size_t end) {
            split_coordinates(dims, found, args.output<int64_t>() + begin, end - begin);
          });
        return Status();
      };
}

bool selects_unchanged(Node node) { return same_representation(node.input(0), node.output()); }

// Without an `axis`, the input is flattened.
Result<Executable> compress_slices(const Request& request) {
  const Node node = request.head();
  const Value data = node.input(0);
  Dims dims = node.attribute("axis") ? data.dims().to_vector() : Dims{data.type().count()};
  const size_t axis = node.integer("axis");
  const size_t outer = element_count(DimsView(dims).first(axis));
  const size_t size = element_count(DimsView(dims).subspan(axis + 1)) * element_size(data);
  const size_t in_stride = dims[axis] * size;
  const size_t flags = std::min(node.input(1).type().count(), dims[axis]);
  TENON_TRY_ASSIGN(const size_t scratch, request.args.add_scratch((flags + 1) * sizeof(int64_t)));
  return [=, finder = NonZeroFinder(request.machine, node.input(1), flags),
          machine = request.machine](const RunArgs& args) mutable -> Status {
    auto* slices = args.scratch<int64_t>(scratch);
    TENON_TRY(finder.find(args.input<void>(1), [&](size_t total) -> Result<int64_t*> {
      dims[axis] = static_cast<int64_t>(total);
      return slices;
    }));
    TENON_TRY_ASSIGN(std::byte* const out, args.size_output<std::byte>(0, DimsView(dims)));
    const size_t count = dims[axis];
    const auto copy = machine.simd->indexing->copy_slices;
    const auto* in = args.input<std::byte>(0);
    if (outer == 1) {
      machine.for_ranges(count, 1 + size / 16, [&](size_t begin, size_t end) {
        copy({in, out + begin * size, size, 1, 0, 0, slices + begin, end - begin});
      });
    } else {
      machine.for_ranges(outer, count * (1 + size / 16), [&](size_t begin, size_t end) {
        copy({in + begin * in_stride, out + begin * count * size, size, end - begin, in_stride,
              count * size, slices, count});
      });
    }
    return {};
  };
}

bool keeps_plain_bytes(Node node) { return has_plain_bytes(node) && selects_unchanged(node); }

Result<Executable> keep_triangle(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.output().dims();
  const int64_t columns = dims.back();
  const int64_t rows = dims[dims.size() - 2];
  const size_t size = element_size(node.output());
  return [=, all_rows = element_count(dims) / columns, is_upper = node.integer("upper") != 0,
          has_wide_k = node.input(1) && node.input(1).element() == TENON_INT64,
          machine = request.machine](const RunArgs& args) {
    int64_t k = 0;
    if (args.inputs()[1]) k = has_wide_k ? *args.input<int64_t>(1) : *args.input<int32_t>(1);
    const int64_t shift = std::clamp(k, -rows, columns) + (is_upper ? 0 : 1);
    const size_t row_size = columns * size;
    machine.for_ranges(all_rows, 16 + row_size / 16, [&](size_t begin, size_t end) {
      std::memset(args.output<std::byte>() + begin * row_size, 0, (end - begin) * row_size);
      for (size_t i = begin, row = begin % rows; i < end; ++i, row = (row + 1) % rows) {
        const size_t edge =
            std::clamp<int64_t>(static_cast<int64_t>(row) + shift, 0, columns) * size;
        const size_t first = i * row_size + (is_upper ? edge : 0);
        std::memcpy(args.output<std::byte>() + first, args.input<std::byte>(0) + first,
                    is_upper ? row_size - edge : edge);
      }
    });
    return Status();
  };
}

constexpr Operators masks_table() {
  return {
      {.name = "NonZero", .specialize = find_non_zero, .takes = {types::plain, has_plain_bytes}},
      {.name = "Compress", .specialize = compress_slices, .takes = {types::any, selects_unchanged}},
      {.name = "Trilu", .specialize = keep_triangle, .takes = {types::plain, keeps_plain_bytes}}};
}

}  // namespace

Operators masks() { return kept<masks_table>(); }

}  // namespace tenon::cpu
