// Operators that make a tensor from a few numbers: ConstantOfShape, Range and OneHot.
#include <cmath>
#include <cstring>

#include "base/filler.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

bool generates_plain_bytes(Node node) {
  return !node.output().type().quantization() && element_size(node.output()) > 0;
}

Result<Executable> fill_shape(const Request& request) {
  const Node node = request.head();
  return
      [filler = Filler(request.machine, node.attribute("value")->data, element_size(node.output())),
       size = node.output().type().byte_size(), machine = request.machine](const RunArgs& args) {
        filler.fill(machine, args.output<std::byte>(), size);
        return Status();
      };
}

bool is_common_number(Value value) {
  return !value.type().quantization() &&
         (value.element() == TENON_FLOAT32 || value.element() == TENON_INT32 ||
          value.element() == TENON_INT64);
}

// Calls `body` with a value of the type of a tensor for which is_common_number holds.
template <class Body>
Executable for_common_number(Value value, const Body& body) {
  if (value.element() == TENON_FLOAT32) return body(float{});
  return value.element() == TENON_INT32 ? body(int32_t{}) : body(int64_t{});
}

bool range_takes(Node node) {
  return is_common_number(node.output()) && std::ranges::all_of(node.inputs(), is_common_number);
}

Result<Executable> count_range(const Request& request) {
  const int64_t count = request.head().output().type().count();
  return for_common_number(request.head().output(), [count]<class T>(T /*number*/) -> Executable {
    return [count](const RunArgs& args) {
      using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
      const auto start = static_cast<Wide>(*args.input<T>(0));
      const auto delta = static_cast<Wide>(*args.input<T>(2));
      T* out = args.output<T>();
      for (int64_t i = 0, end = count; i < end; ++i)
        out[i] = static_cast<T>(start + static_cast<Wide>(i) * delta);
      return Status();
    };
  });
}

bool one_hot_takes(Node node) {
  return is_common_number(node.input(0)) && same_representation(node.input(2), node.output());
}

// The output is [outer, depth, inner]. An index that is out of range leaves only the off value.
struct OneHotShape {
  template <class T>
  void mark(const T* indices, const std::byte* on, std::byte* out) const {
    const auto limit = static_cast<double>(depth);
    for (size_t box = 0; box < outer; ++box) {
      for (size_t i = 0; i < inner; ++i) {
        const auto given = static_cast<double>(*indices++);
        if (std::isnan(given) || given <= -limit - 1 || given >= limit) continue;
        const auto index = static_cast<int64_t>(given);
        const size_t hot = index < 0 ? index + depth : index;
        std::memcpy(out + ((box * depth + hot) * inner + i) * size, on, size);
      }
    }
  }

  size_t outer, depth, inner, size;
};

Result<Executable> mark_one_hot(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.output().dims();
  const size_t axis = node.integer("axis");
  const OneHotShape shape{
      static_cast<size_t>(element_count(dims.first(axis))), static_cast<size_t>(dims[axis]),
      static_cast<size_t>(element_count(dims.subspan(axis + 1))), element_size(node.output())};
  return for_common_number(node.input(0), [&]<class T>(T /*number*/) -> Executable {
    return [shape, total = node.output().type().byte_size(),
            machine = request.machine](const RunArgs& args) {
      const auto* off = args.input<std::byte>(2);
      Filler(machine, off, shape.size).fill(machine, args.output<std::byte>(), total);
      shape.mark(args.input<T>(0), off + shape.size, args.output<std::byte>());
      return Status();
    };
  });
}

constexpr Operators generators_table() {
  constexpr const char* numbers = "float32, int32, int64";
  return {{.name = "ConstantOfShape",
           .specialize = fill_shape,
           .takes = {types::plain, generates_plain_bytes}},
          {.name = "Range", .specialize = count_range, .takes = {numbers, range_takes}},
          {.name = "OneHot", .specialize = mark_one_hot, .takes = {numbers, one_hot_takes}}};
}

}  // namespace

Operators generators() { return kept<generators_table>(); }

}  // namespace tenon::cpu
