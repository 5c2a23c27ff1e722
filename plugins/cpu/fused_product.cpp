#include "fused_product.hpp"

namespace tenon::cpu {

FusedProduct::FusedProduct(const Request& request, Gemm gemm)
    : machine_(request.machine),
      gemm_(std::move(gemm)),
      residual_(request.index_of(request.pattern.residual)) {}

Result<FusedProduct> FusedProduct::create(const Request& request, RowLayout layout, size_t columns,
                                          size_t out_stride, std::vector<ProductOffsets> products) {
  const Pattern& pattern = request.pattern;
  const Value product = pattern.head.output();
  const bool broadcasts =
      pattern.residual && !std::ranges::equal(pattern.residual.dims(), product.dims());
  FusedProduct fused(
      request, Gemm(request.machine, std::move(layout), columns, out_stride, std::move(products),
                    broadcasts ? Activation() : pattern.activation));
  if (broadcasts) {
    fused.separate_add_.emplace(Binary::add, product.dims(), pattern.residual.dims(),
                                request.args.group().outputs()[0].dims(), pattern.activation);
    TENON_TRY_ASSIGN(fused.scratch_, request.args.add_scratch(product.type().byte_size()));
  }
  return fused;
}

void FusedProduct::run(const RunArgs& args, const float* a, const float* panels) const {
  const auto* residual = args.input<float>(residual_);
  if (separate_add_) {
    gemm_.run(a, panels, nullptr, args.scratch<float>(scratch_));
    separate_add_->run(machine_, args.scratch<float>(scratch_), residual, args.output<float>());
  } else {
    gemm_.run(a, panels, residual, args.output<float>());
  }
}

}  // namespace tenon::cpu
