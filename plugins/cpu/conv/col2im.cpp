#include "conv/col2im.hpp"

#include "conv/filter.hpp"
#include "conv/window.hpp"

namespace tenon::cpu {

const char* Spreading::objection(Node node) {
  if (node.output().rank() > 4 || node.integer("group") != 1)
    return "its kernel takes one group, in one or two dimensions";
  return Filter::objection(node);
}

Result<Spreading> Spreading::create(const Request& request) {
  const std::vector<WindowAxis> axes = window_axes(request.pattern);
  const DimsView in = request.head().input(0).dims();
  Spreading spreading{axes.size() == 2 ? axes[0] : WindowAxis(), axes.back(), in[0], in.back(),
                      request.head().output().dims().back()};
  const int64_t pixels = spreading.y.input * spreading.x.input;
  if (pixels == 0 || pixels > (int64_t{1} << 40U) / spreading.contribution_step())
    return unsupported("its input is empty or too large");
  TENON_TRY_ASSIGN(spreading.scratch, request.args.add_scratch(
                                          pixels * spreading.contribution_step() * sizeof(float)));
  return spreading;
}

Products Spreading::products() const {
  Products all{RowLayout::dense(y.input * x.input, inputs), static_cast<size_t>(channels),
               static_cast<size_t>(contribution_step())};
  for (size_t tap = 0; std::cmp_less(tap, y.kernel * x.kernel); ++tap)
    all.offsets.push_back({0, tap, tap * channels});
  return all;
}

}  // namespace tenon::cpu
