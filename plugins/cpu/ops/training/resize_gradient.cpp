#include "ops/training/resize_steps.hpp"

namespace tenon::cpu {
namespace {

// The gradient of one ResizeStep: each input slice sums the gradients of the outputs that read it.
class ResizeGradientStep {
 public:
  explicit ResizeGradientStep(ResizeStep step) : step_(std::move(step)), shares_(step_.length) {
    for (size_t i = 0; i < step_.samples.size(); ++i) {
      const auto [index, weight] = step_.samples[i];
      shares_[index].emplace_back(i, 1 - weight);
      if (weight != 0) shares_[index + 1].emplace_back(i, weight);
    }
  }

  const std::optional<size_t>& scratch() const { return step_.scratch; }

  void run(const Machine& machine, const float* dy, float* dx) const {
    const size_t inner = step_.inner;
    const size_t count = step_.samples.size();
    const size_t cycles = (4 + inner / 2) * (1 + count / step_.length);
    machine.for_ranges(step_.outer * step_.length, cycles, [&](size_t begin, size_t end) {
      std::fill(dx + begin * inner, dx + end * inner, 0.F);
      for (size_t slice = begin; slice < end; ++slice) {
        float* sums = dx + slice * inner;
        for (const auto& [sample, weight] : shares_[slice % step_.length]) {
          const float* terms = dy + (slice / step_.length * count + sample) * inner;
          for (size_t i = 0; i < inner; ++i) sums[i] += weight * terms[i];
        }
      }
    });
  }

 private:
  ResizeStep step_;
  std::vector<std::vector<std::pair<size_t, float>>> shares_;
};

Result<Executable> specialize_resize_gradient(const Request& request) {
  const Node node = request.head();
  TENON_TRY_ASSIGN(const auto steps, resize_steps(request, node.output().dims(),
                                                  node.input(0).dims(), TENON_LIFETIME_BACKWARD));
  return [backward_steps = std::vector<ResizeGradientStep>(steps.begin(), steps.end()),
          machine = request.machine](const RunArgs& args) {
    const auto* dy = args.input<float>(0);
    for (size_t i = backward_steps.size(); i-- > 0;) {
      float* dx =
          i > 0 ? args.scratch<float>(*backward_steps[i - 1].scratch()) : args.output<float>();
      backward_steps[i].run(machine, dy, dx);
      dy = dx;
    }
    return Status();
  };
}

constexpr Operators resize_gradient_table() {
  return {{.name = "ResizeGradient",
           .unsupported_reason = resize_unsupported_reason,
           .specialize = specialize_resize_gradient}};
}

}  // namespace

Operators resize_gradient() { return kept<resize_gradient_table>(); }

}  // namespace tenon::cpu
