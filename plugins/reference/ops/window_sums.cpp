#include <cmath>

#include "base/arithmetic.hpp"
#include "base/elements.hpp"
#include "base/window.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Each output element is `finish` of the sum of `term(run, plane, source, tap)` over its window.
// A plane is one channel of one image.
template <class Wide, class Term, class Finish>
Executable sum_windows(Node node, const Images& source, Window::Direction direction, Term term,
                       Finish finish) {
  const Images output(node, node.output());
  return [=, window = Window(node, source, output, direction),
          write = writer_of<Wide>(node.output())](const RunArgs& run) {
    for (int64_t plane = 0; plane < output.count * output.channels; ++plane) {
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        Wide sum = 0;
        window.for_each_tap(
            pixel, [&](int64_t from, int64_t tap) { sum = add(sum, term(run, plane, from, tap)); });
        sum = finish(sum);
        write(run.output<void>(), {plane * output.pixels + pixel}, &sum);
      }
    }
    return Status();
  };
}

Result<Executable> lp_pool(const KernelArgs& args) {
  const Node node = args.node();
  const Images input(node, node.input(0));
  const auto p = static_cast<double>(node.integer("p"));
  const auto power = [p, pixels = input.pixels, read = reader_of<double>(node.input(0))](
                         const RunArgs& run, int64_t plane, int64_t pixel, int64_t /*tap*/) {
    double x = 0;
    read(run.input<void>(0), {plane * pixels + pixel}, &x);
    return std::pow(std::abs(x), p);
  };
  return sum_windows<double>(node, input, Window::Direction::forward, power,
                             [p](double sum) { return std::pow(sum, 1 / p); });
}

// Col2Im sums its blocks into the image in the same pattern as a transposed convolution.
Result<Executable> col2im(const KernelArgs& args) {
  const Node node = args.node();
  Images blocks(node, node.input(0));
  blocks.space = node.integers("block_counts").to_vector();
  const int64_t taps = element_count(node.integers("kernel_shape"));
  return with_wide_type(node.output().element(), [&]<class Wide>(Wide) {
    const auto entry = [taps, count = blocks.pixels, read = reader_of<Wide>(node.input(0))](
                           const RunArgs& run, int64_t plane, int64_t block, int64_t tap) {
      Wide x = 0;
      read(run.input<void>(0), {(plane * taps + tap) * count + block}, &x);
      return x;
    };
    return sum_windows<Wide>(node, blocks, Window::Direction::transposed, entry, std::identity());
  });
}

}  // namespace

KernelTable window_sum_kernels() { return {{"Col2Im", col2im}, {"LpPool", lp_pool}}; }

}  // namespace tenon::reference
