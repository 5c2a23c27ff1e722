#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// A total order in which NaN is greater than every number.
constexpr auto precedes = []<class T>(T a, T b) { return a < b || (is_nan(b) && !is_nan(a)); };

// Ties keep their input order.
Result<Executable> top_k(const KernelArgs& args) {
  const Node node = args.node();
  const Value data = node.input(0);
  const Lines from(data.dims(), node.integer("axis"));
  const Lines to(node.output().dims(), node.integer("axis"));
  const bool takes_largest = node.integer("largest") != 0;
  TENON_TRY_ASSIGN(const auto order_memory, Scratch<int64_t>::add(args, from.length));
  return with_wide_type(data.element(), [&]<class Wide>(Wide) -> Result<Executable> {
    TENON_TRY_ASSIGN(const auto memory, Scratch<Wide>::add(args, from.length));
    return [=, read = reader_of<Wide>(data), write = writer_of<Wide>(data)](const RunArgs& run) {
      Wide* items = memory.in(run);
      int64_t* order = order_memory.in(run);
      for (int64_t line = 0; line < from.count(); ++line) {
        read(run.input<void>(0), from[line], items);
        std::iota(order, order + from.length, 0);
        std::partial_sort(order, order + to.length, order + from.length, [=](int64_t a, int64_t b) {
          if (precedes(items[a], items[b])) return !takes_largest;
          return precedes(items[b], items[a]) ? takes_largest : a < b;
        });
        const Range target = to[line];
        for (int64_t i = 0; i < to.length; ++i) {
          write(run.output<void>(), {target.at(i)}, &items[order[i]]);
          if (run.outputs()[1]) run.output<int64_t>(1)[target.at(i)] = order[i];
        }
      }
      return Status();
    };
  });
}

Result<Executable> non_zero(const KernelArgs& args) {
  const Dims dims = args.node().input(0).dims().to_vector();
  TENON_TRY_ASSIGN(const auto data, WholeInput<double>::add(args, 0));
  return [=](const RunArgs& run) -> Status {
    const double* items = data.in(run);
    const int64_t found = data.count() - std::count(items, items + data.count(), 0.0);
    TENON_TRY_ASSIGN(int64_t* column, run.size_output<int64_t>(0, {std::ssize(dims), found}));
    for (int64_t i = 0; !dims.empty() && i < data.count(); ++i) {
      if (items[i] == 0) continue;
      int64_t rest = i;
      for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
        column[axis * found] = rest % dims[axis];
      ++column;
    }
    return {};
  };
}

// Copies selected slices along `axis` from the first input to the first output. Without an `axis`
// attribute, the input is flattened.
class SlicePicker {
 public:
  static Result<SlicePicker> add(const KernelArgs& args) {
    TENON_TRY_ASSIGN(const auto shape,
                     Scratch<int64_t>::add(args, std::ssize(args.node().output().dims())));
    return SlicePicker(args.node(), shape);
  }

  const Lines& lines() const { return lines_; }

  Status pick(const RunArgs& run, const int64_t* slices, int64_t count) const {
    const Span shape(shape_.in(run), dims_.size());
    std::ranges::copy(dims_, shape.begin());
    shape[axis_] = count;
    TENON_TRY_ASSIGN(std::byte * to, run.size_output<std::byte>(0, DimsView(shape)));
    if (element_count(shape) == 0) return {};
    const auto* from = run.input<std::byte>(0);
    for (int64_t outer = 0; outer < lines_.outer; ++outer)
      for (int64_t i = 0; i < count; ++i, to += slice_size_)
        std::memcpy(to, from + (outer * lines_.length + slices[i]) * slice_size_, slice_size_);
    return {};
  }

 private:
  SlicePicker(Node node, Scratch<int64_t> shape)
      : dims_(node.attribute("axis") ? node.input(0).dims().to_vector()
                                     : Dims{node.input(0).type().count()}),
        axis_(node.integer("axis")),
        lines_(dims_, axis_),
        slice_size_(lines_.inner * element_size(node.input(0))),
        shape_(shape) {}

  Dims dims_;
  size_t axis_;
  Lines lines_;
  int64_t slice_size_;  // In bytes.
  Scratch<int64_t> shape_;
};

Result<Executable> compress(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const auto picker, SlicePicker::add(args));
  TENON_TRY_ASSIGN(const auto condition, WholeInput<int64_t>::add(args, 1));
  return [=](const RunArgs& run) -> Status {
    int64_t* flags = condition.in(run);
    int64_t* kept = flags;  // In place: writes never overtake the reads.
    int64_t count = 0;
    for (int64_t i = 0; i < std::min(condition.count(), picker.lines().length); ++i)
      if (flags[i] != 0) kept[count++] = i;
    return picker.pick(run, kept, count);
  };
}

// The indices of slices that are equal to each other, in ascending order.
struct EquivalenceClass {
  const int64_t* members;
  int64_t size;
};

struct Unique {
  Status operator()(const RunArgs& run) const {
    const Span<EquivalenceClass> classes =
        classify(run, order_memory.in(run), class_memory.in(run));
    if (!is_sorted)
      std::ranges::sort(classes, {}, [](const EquivalenceClass& each) { return each.members[0]; });
    const int64_t count = std::ssize(classes);
    int64_t* firsts = first_memory.in(run);
    int64_t* sizes = nullptr;
    if (wants_firsts) {
      TENON_TRY_ASSIGN(firsts, run.size_output<int64_t>(1, {count}));
    }
    if (wants_sizes) {
      TENON_TRY_ASSIGN(sizes, run.size_output<int64_t>(3, {count}));
    }
    auto* inverse = run.output<int64_t>(2);
    for (int64_t i = 0; i < count; ++i) {
      const auto [members, size] = classes[i];
      firsts[i] = members[0];
      if (sizes) sizes[i] = size;
      for (int64_t m = 0; inverse && m < size; ++m) inverse[members[m]] = i;
    }
    return picker.pick(run, firsts, count);
  }

  /// Returns the classes in ascending order of value. Their `members` point into `order`.
  std::function<Span<EquivalenceClass>(const RunArgs& run, int64_t* order,
                                       EquivalenceClass* classes)>
      classify;
  SlicePicker picker;
  bool is_sorted;
  bool wants_firsts;
  bool wants_sizes;
  Scratch<int64_t> order_memory;
  Scratch<int64_t> first_memory;
  Scratch<EquivalenceClass> class_memory;
};

// Compares two slices lexicographically, and returns -1, 0 or 1.
template <class Wide>
int compare_slices(const Wide* items, const Lines& lines, int64_t a, int64_t b) {
  for (int64_t line = 0; line < lines.count(); ++line) {
    const Range along = lines[line];
    if (precedes(items[along.at(a)], items[along.at(b)])) return -1;
    if (precedes(items[along.at(b)], items[along.at(a)])) return 1;
  }
  return 0;
}

Span<EquivalenceClass> find_classes(int64_t length,
                                    const std::function<int(int64_t, int64_t)>& compare,
                                    int64_t* order, EquivalenceClass* classes) {
  std::iota(order, order + length, 0);
  std::sort(order, order + length, [&](int64_t a, int64_t b) {
    const int comparison = compare(a, b);
    return comparison != 0 ? comparison < 0 : a < b;
  });
  size_t count = 0;
  for (int64_t i = 0; i < length; ++i) {
    if (i == 0 || compare(order[i - 1], order[i]) != 0) classes[count++] = {order + i, 0};
    ++classes[count - 1].size;
  }
  return {classes, count};
}

Result<Executable> unique(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const auto picker, SlicePicker::add(args));
  const Lines lines = picker.lines();
  TENON_TRY_ASSIGN(const auto order_memory, Scratch<int64_t>::add(args, lines.length));
  TENON_TRY_ASSIGN(const auto first_memory, Scratch<int64_t>::add(args, lines.length));
  TENON_TRY_ASSIGN(const auto class_memory, Scratch<EquivalenceClass>::add(args, lines.length));
  return with_wide_type(node.input(0).element(), [&]<class Wide>(Wide) -> Result<Executable> {
    TENON_TRY_ASSIGN(const auto data, WholeInput<Wide>::add(args, 0));
    const auto classify = [=](const RunArgs& run, int64_t* order, EquivalenceClass* classes) {
      const auto compare = [&lines, items = data.in(run)](int64_t a, int64_t b) {
        return compare_slices(items, lines, a, b);
      };
      return find_classes(lines.length, std::cref(compare), order, classes);
    };
    return Unique{.classify = classify,
                  .picker = picker,
                  .is_sorted = node.integer("sorted") != 0,
                  .wants_firsts = static_cast<bool>(node.output(1)),
                  .wants_sizes = static_cast<bool>(node.output(3)),
                  .order_memory = order_memory,
                  .first_memory = first_memory,
                  .class_memory = class_memory};
  });
}

}  // namespace

KernelTable selection_kernels() {
  return {{"Compress", compress}, {"NonZero", non_zero}, {"TopK", top_k}, {"Unique", unique}};
}

}  // namespace tenon::reference
