#include "base/loop_nest.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

bool where_takes(Node node) {
  return same_representation(node.input(1), node.output()) &&
         same_representation(node.input(2), node.output());
}

template <class T>
void select_elements(const Machine& machine, const LoopNest<4>& nest, const RunArgs& args) {
  nest.run(machine, [&](auto at, int64_t rows, int64_t columns) {
    const auto steps = nest.columns().strides;
    for (int64_t row = 0; row < rows; ++row) {
      const uint8_t* condition = args.input<uint8_t>(0) + at[0];
      const T* a = args.input<T>(1) + at[1];
      const T* b = args.input<T>(2) + at[2];
      T* out = args.output<T>() + at[3];
      for (int64_t c = 0; c < columns; ++c) {
        const T if_true = a[c * steps[1]];
        const T if_false = b[c * steps[2]];
        out[c] = condition[c * steps[0]] != 0 ? if_true : if_false;
      }
      for (size_t i = 0; i < at.size(); ++i) at[i] += nest.rows().strides[i];
    }
  });
}

Result<Executable> where(const Request& request) {
  const Node node = request.head();
  return [nest = LoopNest<4>::of(node), size = element_size(node.output()),
          machine = request.machine](const RunArgs& args) {
    with_word_of(size, [&]<class T>(T /*word*/) { select_elements<T>(machine, nest, args); });
    return Status();
  };
}

constexpr Operators selections_table() {
  return {{.name = "Where", .specialize = where, .takes = {types::any, where_takes}}};
}

}  // namespace

Operators selections() { return kept<selections_table>(); }

}  // namespace tenon::cpu
