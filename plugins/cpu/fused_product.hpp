#pragma once

#include "binary_pass.hpp"
#include "gemm.hpp"
#include "operators.hpp"

namespace tenon::cpu {

/// The matrix product of a pattern's head, with the pattern's residual and activation.
class FusedProduct {
 public:
  /// The arguments are Gemm's.
  static Result<FusedProduct> create(const Request& request, RowLayout layout, size_t columns,
                                     size_t out_stride, std::vector<ProductOffsets> products);

  void run(const RunArgs& args, const float* a, const float* panels) const;

 private:
  FusedProduct(const Request& request, Gemm gemm);

  Machine machine_;
  Gemm gemm_;
  size_t residual_;
  /// Open dimensions can hide that the residual's Add broadcasts. The product then goes to scratch,
  /// and this adds the two.
  std::optional<BinaryPass> separate_add_;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
