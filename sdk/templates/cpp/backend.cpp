// Exceptions may be thrown anywhere in this file: the wrapper turns them into errors.
#include <tenon/cpp/backend.hpp>

#include <algorithm>

namespace {

using namespace tenon;

// Computes one element. A unary operator gets its input as both `a` and `b`.
using Function = float (*)(float a, float b);

Function function_of(Node node) {
  if (node.is("Add")) return [](float a, float b) { return a + b; };
  if (node.is("Neg")) return [](float a, float /*b*/) { return -a; };
  if (node.is("Relu")) return [](float a, float /*b*/) { return a < 0 ? 0 : a; };
  return nullptr;
}

// Why the backend declines the node, or null if it supports it. `tenon explain` shows this.
const char* unsupported_reason(Node node) {
  if (!function_of(node)) return "no kernel for this operator";
  for (const Value input : node.inputs()) {
    if (input.element() != TENON_FLOAT32 || node.output().element() != TENON_FLOAT32)
      return "it takes float32 only";
    if (!std::equal(input.dims().begin(), input.dims().end(), node.output().dims().begin(),
                    node.output().dims().end()))
      return "it does not broadcast";
  }
  return nullptr;
}

class Generator : public KernelGenerator {
 public:
  // With TENON_SHAPES_FIXED, nodes with dynamic shapes are not offered.
  Traits traits() const override { return {TENON_SHAPES_FIXED}; }

  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes()) {
      if (const char* reason = unsupported_reason(node)) {
        offer.decline(node, reason);
      } else {
        offer.claim({node});
      }
    }
    return {};
  }

  // Called once for each claim: pack weights here.
  Result<Kernel> create_kernel(const KernelArgs& args) override {
    // The outer lambda is called once for each set of shapes, and the inner one in every run.
    return [function = function_of(args.node())](const KernelArgs& shaped) -> Result<Executable> {
      return [function, count = shaped.node().output().type().count()](const RunArgs& run) {
        const auto* a = run.input<float>(0);
        std::transform(a, a + count, run.input<float>(run.inputs().size() - 1), run.output<float>(),
                       function);
        return Status();
      };
    };
  }
};

}  // namespace

TENON_EXPORT_BACKEND(tenon::SimpleBackend<Generator>)
