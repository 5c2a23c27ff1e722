#include "base/loop_nest.hpp"
#include "ops/training/common.hpp"

namespace tenon::cpu {
namespace {

Executable along_slope(const Request& request, Slope slope, float alpha = 0, float beta = 0) {
  return [=, nest = LoopNest<1>(Dims{request.head().output().type().count()}, {Dims{1}}),
          kernel = request.machine.simd->steps->slope.of(slope),
          machine = request.machine](const RunArgs& args) {
    nest.run(machine, [&](const auto& at, size_t, size_t size) {
      kernel(args.input<float>(0) + at[0], args.input<float>(1) + at[0],
             args.output<float>() + at[0], size, alpha, beta);
    });
    return Status();
  };
}

template <Slope Function>
Result<Executable> plain(const Request& request) {
  return along_slope(request, Function, request.head().real("alpha"));
}

Result<Executable> clip(const Request& request) {
  return along_slope(request, Slope::clip, request.head().real("min"), request.head().real("max"));
}

Result<Executable> gelu(const Request& request) {
  return along_slope(request,
                     request.head().text("approximate") == "tanh" ? Slope::gelu_tanh : Slope::gelu);
}

constexpr Operators table() {
  return {
      {.name = "ClipGradient", .specialize = clip, .donor = last_input},
      {.name = "SigmoidGradient", .specialize = plain<Slope::sigmoid>, .donor = last_input},
      {.name = "TanhGradient", .specialize = plain<Slope::tanh>, .donor = last_input},
      {.name = "GeluGradient", .specialize = gelu, .donor = last_input},
      {.name = "HardSwishGradient", .specialize = plain<Slope::hard_swish>, .donor = last_input},
      {.name = "SwishGradient", .specialize = plain<Slope::swish>, .donor = last_input},
  };
}

}  // namespace

Operators activation_gradients() { return kept<table>(); }

}  // namespace tenon::cpu
