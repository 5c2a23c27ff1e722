#include <tenon/cpp/data_movement.hpp>

#include <functional>

#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

// Computes slices [begin, end) of dX. Every task scans all the indices, so that duplicates are
// summed in index order regardless of the number of threads.
void scatter_add(const GatherShape& shape, const RunArgs& args, size_t begin, size_t end) {
  auto* dx = args.output<float>();
  const auto* indices = args.input<void>(0);
  std::fill(dx + begin * shape.inner, dx + end * shape.inner, 0.F);
  for (size_t box = begin / shape.length; box * shape.length < end; ++box) {
    const float* dy = args.input<float>(1) + box * shape.count * shape.inner;
    for (size_t i = 0; i < shape.count; ++i, dy += shape.inner) {
      const size_t slice = shape.picked(indices, box, i);
      if (slice < begin || slice >= end) continue;
      float* sum = dx + slice * shape.inner;
      std::transform(sum, sum + shape.inner, dy, sum, std::plus());
    }
  }
}

Result<Executable> specialize_gather_gradient(const Request& request) {
  const Node node = request.head();
  return [shape = GatherShape(node.output().dims(), node.integer("axis"), node.input(0)),
          machine = request.machine](const RunArgs& args) -> Status {
    TENON_TRY(shape.check(args.input<void>(0)));
    machine.for_ranges(shape.outer * shape.length,
                       divide_up(shape.inner * (1 + shape.count / shape.length), 4),
                       [&](size_t begin, size_t end) { scatter_add(shape, args, begin, end); });
    return {};
  };
}

bool gives_floats(Node node) {
  return is_plain_float(node.input(1)) && is_plain_float(node.output());
}

constexpr Operators gather_gradient_table() {
  return {{.name = "GatherGradient",
           .specialize = specialize_gather_gradient,
           .takes = {types::float32, gives_floats}}};
}

}  // namespace

Operators gather_gradient() { return kept<gather_gradient_table>(); }

}  // namespace tenon::cpu
