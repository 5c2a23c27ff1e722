// Resize without antialiasing: nearest for any element type, and linear for float32.
#include "ops/resize_steps.hpp"

namespace tenon::cpu {
namespace {

bool resize_takes(Node node) {
  return is_linear(node) ? is_float32(node) : same_representation(node.input(0), node.output());
}

template <class T>
void write_slice(const T* in, size_t inner, ResizeStep::Sample sample, T* out) {
  in += sample.index * inner;
  if constexpr (std::is_same_v<T, float>) {
    if (sample.weight != 0) {
      for (size_t i = 0; i < inner; ++i)
        out[i] = in[i] * (1 - sample.weight) + in[inner + i] * sample.weight;
      return;
    }
  }
  if (inner == 1) {
    *out = *in;
  } else {
    std::copy_n(in, inner, out);
  }
}

template <class T>
void run_resize_step(const ResizeStep& step, const Machine& machine, const void* from, void* to) {
  const size_t count = step.samples.size();
  const size_t inner = step.inner;
  machine.for_ranges(step.outer * count, 4 + inner / 2, [&](size_t begin, size_t end) {
    for (size_t line = begin / count; line * count < end; ++line) {
      const T* in = static_cast<const T*>(from) + line * step.length * inner;
      const size_t last = std::min(end, (line + 1) * count);
      for (size_t slice = std::max(begin, line * count); slice < last; ++slice)
        write_slice(in, inner, step.samples[slice - line * count],
                    static_cast<T*>(to) + slice * inner);
    }
  });
}

Result<Executable> resize(const Request& request) {
  const Node node = request.head();
  TENON_TRY_ASSIGN(auto steps, resize_steps(request, node.input(0).dims(), node.output().dims(),
                                            TENON_LIFETIME_FORWARD));
  return [steps = std::move(steps), size = element_size(node.output()), mixes = is_linear(node),
          machine = request.machine](const RunArgs& args) {
    const void* from = args.input<void>(0);
    for (const ResizeStep& step : steps) {
      void* to = step.scratch ? args.scratch<void>(*step.scratch) : args.output<void>();
      if (mixes) {
        run_resize_step<float>(step, machine, from, to);
      } else {
        with_word_of(size,
                     [&]<class T>(T /*word*/) { run_resize_step<T>(step, machine, from, to); });
      }
      from = to;
    }
    return Status();
  };
}

constexpr Operators resizes_table() {
  return {{.name = "Resize",
           .unsupported_reason = resize_unsupported_reason,
           .specialize = resize,
           .takes = {types::resized, resize_takes}}};
}

}  // namespace

Operators resizes() { return kept<resizes_table>(); }

}  // namespace tenon::cpu
