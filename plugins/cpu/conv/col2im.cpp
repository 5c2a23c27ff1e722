#include "conv/col2im.hpp"

#include "conv/filter.hpp"
#include "conv/window.hpp"

namespace tenon::cpu {

const char* Col2Im::unsupported_reason(Node node) {
  if (node.output().rank() > 4 || node.integer("group") != 1)
    return "its kernel needs group = 1 and one or two spatial axes";
  return Filter::unsupported_reason(node);
}

Result<Col2Im> Col2Im::create(const Request& request) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  const DimsView in = request.head().input(0).dims();
  Col2Im col2im{axes.size() == 2 ? axes[0] : WindowAxis(), axes.back(), in[0], in.back(),
                request.head().output().dims().back()};
  const int64_t pixels = col2im.y.input * col2im.x.input;
  if (pixels == 0 || pixels > (int64_t{1} << 40U) / col2im.contribution_step())
    return unsupported("its input, of shape ", in, ", is empty or too large for col2im");
  TENON_TRY_ASSIGN(col2im.scratch,
                   request.args.add_scratch(pixels * col2im.contribution_step() * sizeof(float)));
  return col2im;
}

GemmBatch Col2Im::gemm_batch() const {
  GemmBatch all{RowLayout::dense(y.input * x.input, inputs), static_cast<size_t>(channels),
                static_cast<size_t>(contribution_step())};
  for (size_t tap = 0; std::cmp_less(tap, y.kernel * x.kernel); ++tap)
    all.offsets.push_back({0, tap, tap * channels});
  return all;
}

}  // namespace tenon::cpu
