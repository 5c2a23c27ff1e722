// Operators that give their input's bytes another shape.
#include "ops/families.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_identity(Inference& node) { return TensorTypes{node.input(0)}; }

}  // namespace

OpSchemas views() {
  return {
      {.op = Operator::onnx("Identity"),
       .inputs = {{"input"}},
       .infer = infer_identity,
       .kind = OpKind::view},
  };
}

}  // namespace tenon::core::ops
