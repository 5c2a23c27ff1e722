#pragma once

#include "base/activation.hpp"
#include "base/loop_nest.hpp"

namespace tenon::cpu {

/// out = activation(function(a, b)) on dense tensors, with broadcasting.
class BinaryPass {
 public:
  BinaryPass(Binary function, DimsView a, DimsView b, DimsView out, Activation activation);

  /// `out` may alias an operand that has the output's shape.
  void run(const Machine& machine, const float* a, const float* b, float* out) const;

 private:
  Binary function_;
  LoopNest<3> nest_;
  Activation activation_;
};

}  // namespace tenon::cpu
