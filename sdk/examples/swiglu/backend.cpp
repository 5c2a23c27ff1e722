#include <cmath>
#include <tenon/cpp/backend.hpp>

namespace {

using namespace tenon;

// Shape inference. The kernel checks nothing, so reject bad inputs here. Shapes may be dynamic.
Result<std::vector<TensorType>> halve_last_axis(Node node) {
  if (node.inputs().size() != 1 || !node.input(0) || !node.output() || node.outputs().size() != 1)
    return invalid("it takes one input, and gives one output");
  TensorType type = copy_of(node.input(0).type());
  if (type.element != TENON_FLOAT32 || type.dims.empty())
    return invalid("it takes float32 with at least one axis");
  if (int64_t& last = type.dims.back(); last != TENON_OPEN_DIM) {
    if (last % 2 != 0) return invalid("its last axis has the odd extent ", last);
    last /= 2;
  }
  return std::vector{type};
}

struct Generator : KernelGenerator {
  static std::vector<Operator> operators() {
    return {{"com.example", "SwiGLU", 1, halve_last_axis}};
  }

  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes())
      if (node.is("com.example", "SwiGLU", 1)) offer.claim({node});
    return {};
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    return [](const KernelArgs& shaped) -> Result<Executable> {
      const TypeView result = shaped.node().output().type();
      return [count = result.count(), width = result.dims().back()](const RunArgs& run) {
        for (int64_t i = 0; i < count; ++i) {
          const float* gate = run.input<float>(0) + i + i / width * width;
          run.output<float>()[i] = *gate / (1 + std::exp(-*gate)) * gate[width];
        }
        return Status();
      };
    };
  }
};

}  // namespace

TENON_EXPORT_BACKEND(tenon::SimpleBackend<Generator>)
