// SgdStep and AdamStep. Their inputs are the weights, the gradient, the gradient scale, the
// learning rate, Adam's step count, and then the state tensors. A scale of NaN skips the update.
#include <cmath>

#include "ops/training/common.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t sgd_state = 4;
constexpr size_t adam_state = 5;

constexpr size_t input_for(size_t output, size_t first_state) {
  return output == 0 ? 0 : first_state + output - 1;
}

template <size_t FirstState>
Value old_value(Node head, size_t output) {
  return head.input(input_for(output, FirstState));
}

// `params_for(args)` returns the hyperparameters to pass to `kernel` for one run.
template <class Kernel, class ParamsFor>
Executable optimizer_step(const Request& request, size_t first_state, Kernel kernel,
                          ParamsFor params_for) {
  constexpr size_t line = 16;  // Split the work at cache lines.
  const size_t size = request.head().output().type().count();
  return [=, machine = request.machine](const RunArgs& args) {
    const auto params = params_for(args);
    machine.for_ranges(divide_up(size, line), line, [&](size_t begin, size_t end) {
      const size_t start = begin * line;
      const auto updated = [&](size_t output) {
        const auto* in = args.input<float>(input_for(output, first_state));
        return in ? Updated{in + start, args.output<float>(output) + start} : Updated();
      };
      const OptimizerBlock block{updated(0),
                                 args.input<float>(1) + start,
                                 {updated(1), updated(2)},
                                 std::min(size, end * line) - start};
      if (!std::isnan(params.scale)) {
        kernel(block, params);
        return;
      }
      for (const Updated& kept : {block.weights, block.state[0], block.state[1]})
        if (kept.in != kept.out) std::copy_n(kept.in, block.size, kept.out);
    });
    return Status();
  };
}

Result<Executable> sgd_step(const Request& request) {
  const Node node = request.head();
  return optimizer_step(request, sgd_state, request.machine.simd->training->sgd,
                        [decay = node.real("weight_decay"), momentum = node.real("momentum"),
                         is_nesterov = node.integer("nesterov") != 0](const RunArgs& args) {
                          return SgdParams{*args.input<float>(2), decay, *args.input<float>(3),
                                           momentum, is_nesterov};
                        });
}

Result<Executable> adam_step(const Request& request) {
  const Node node = request.head();
  const float decay = node.real("weight_decay");
  const bool is_decoupled = node.integer("decoupled") != 0;
  return optimizer_step(
      request, adam_state, request.machine.simd->training->adam,
      [=, beta1 = node.real("beta1"), beta2 = node.real("beta2"),
       epsilon = node.real("epsilon")](const RunArgs& args) {
        const double rate = *args.input<float>(3);
        const double count = *args.input<float>(4);
        return AdamParams{
            .scale = *args.input<float>(2),
            .decay = is_decoupled ? 0 : decay,
            .shrink = is_decoupled ? static_cast<float>(1 - rate * decay) : 1,
            .rate = static_cast<float>(rate / (1 - std::pow(beta1, count))),
            .v_correction = static_cast<float>(1 / std::sqrt(1 - std::pow(beta2, count))),
            .beta1 = beta1,
            .beta2 = beta2,
            .epsilon = epsilon};
      });
}

constexpr Operators optimizers_table() {
  return {{.name = "SgdStep", .specialize = sgd_step, .inplace_input = old_value<sgd_state>},
          {.name = "AdamStep", .specialize = adam_step, .inplace_input = old_value<adam_state>}};
}

}  // namespace

Operators optimizers() { return kept<optimizers_table>(); }

}  // namespace tenon::cpu
