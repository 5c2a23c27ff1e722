#include "base/loop_nest.hpp"
#include "ops/training/common.hpp"

namespace tenon::cpu {
namespace {

Executable specialize_activation_gradient(const Request& request, ActivationGradient function,
                                          float alpha = 0, float beta = 0) {
  return [=, nest = LoopNest<1>::of(request.head()),
          kernel = request.machine.simd->training->activation_gradient.of(function),
          machine = request.machine](const RunArgs& args) {
    nest.run(machine, [&](const auto& at, size_t, size_t size) {
      kernel(args.input<float>(0) + at[0], args.input<float>(1) + at[0],
             args.output<float>() + at[0], size, alpha, beta);
    });
    return Status();
  };
}

template <ActivationGradient Function>
Result<Executable> activation_gradient_of(const Request& request) {
  return specialize_activation_gradient(request, Function, request.head().real("alpha"));
}

Result<Executable> clip_gradient(const Request& request) {
  return specialize_activation_gradient(request, ActivationGradient::clip,
                                        request.head().real("min"), request.head().real("max"));
}

Result<Executable> gelu_gradient(const Request& request) {
  return specialize_activation_gradient(request, request.head().text("approximate") == "tanh"
                                                     ? ActivationGradient::gelu_tanh
                                                     : ActivationGradient::gelu);
}

constexpr Operators activation_gradients_table() {
  return {
      {.name = "ClipGradient", .specialize = clip_gradient, .inplace_input = last_input},
      {.name = "SigmoidGradient",
       .specialize = activation_gradient_of<ActivationGradient::sigmoid>,
       .inplace_input = last_input},
      {.name = "TanhGradient",
       .specialize = activation_gradient_of<ActivationGradient::tanh>,
       .inplace_input = last_input},
      {.name = "GeluGradient", .specialize = gelu_gradient, .inplace_input = last_input},
      {.name = "HardSwishGradient",
       .specialize = activation_gradient_of<ActivationGradient::hard_swish>,
       .inplace_input = last_input},
      {.name = "SwishGradient",
       .specialize = activation_gradient_of<ActivationGradient::swish>,
       .inplace_input = last_input},
  };
}

}  // namespace

Operators activation_gradients() { return kept<activation_gradients_table>(); }

}  // namespace tenon::cpu
