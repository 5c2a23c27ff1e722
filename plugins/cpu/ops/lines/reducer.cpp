#include "ops/lines/reducer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tenon::cpu {
namespace {

// Makes the mean of equal numbers exactly that number. A normalisation that is spelt out would
// scale the rounding error of their sum up to 1.
void keep_constant_means(const float* in, LineShape shape, float* means) {
  const auto [outer, depth, inner] = shape;
  for (size_t block = 0; block < outer; ++block, in += depth * inner, means += inner) {
    for (size_t i = 0; i < inner; ++i) {
      // Ordinary data fails this test, so the branch is predictable.
      if (!(std::abs(means[i] - in[i]) < 0x1p-12F * std::abs(in[i]))) continue;
      size_t equal = 1;
      while (equal < depth && in[equal * inner + i] == in[i]) ++equal;
      if (equal == depth) means[i] = in[i];
    }
  }
}

TileProgram division_by(const Machine& machine, size_t divisor) {
  TileBuilder builder(*machine.simd);
  const Slot mean = builder.apply(Function::divide,
                                  {builder.input(TENON_FLOAT32),
                                   builder.constant(TENON_FLOAT32, static_cast<double>(divisor))});
  return std::move(builder).finish(mean);
}

// The shape that each group of adjacent axes is reduced in, outermost first.
std::vector<LineShape> reduced_groups(DimsView dims, DimsView axes) {
  std::vector<LineShape> groups;
  size_t outer = 1;
  size_t depth = 1;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (std::ranges::count(axes, static_cast<int64_t>(axis)) > 0) {
      depth *= dims[axis];
    } else if (dims[axis] != 1) {
      if (depth != 1)
        groups.push_back({outer, std::exchange(depth, 1),
                          static_cast<size_t>(element_count(dims.subspan(axis)))});
      outer *= dims[axis];
    }
  }
  if (depth != 1) groups.push_back({outer, depth, 1});
  if (groups.empty()) groups.push_back({1, 1, outer});
  return groups;
}

// A kernel that takes the input as it is stored, in place of `method.load`. May be null.
LineKernel widening_kernel(const Request& request, const Reducer::Method& method) {
  return method.function == Reduction::sum && method.element == TENON_INT32
             ? request.machine.simd->lines->widening_sums[request.head().input(0).element()]
             : nullptr;
}

}  // namespace

Result<Reducer> Reducer::create(const Request& request, const Method& method) {
  Reducer reducer;
  const std::vector<LineShape> groups =
      reduced_groups(request.head().input(0).dims(), request.head().integers("axes"));
  for (const LineShape& group : groups)
    TENON_TRY(reducer.add_passes(request, method, group, &group == &groups.back()));
  return reducer;
}

// A long axis is split into parts that stay in the cache while their strips of columns are read.
// This also gives the threads enough tasks when there are few outputs, as for a bias gradient.
Status Reducer::add_passes(const Request& request, const Method& method, LineShape shape,
                           bool is_last) {
  const LineShape whole = shape;
  const LineKernel kernel = request.machine.simd->lines->reduce.of(method.function)[method.element];
  const LineKernel widening = widening_kernel(request, method);
  const size_t size = tenon_element_bits(method.element) / 8;
  for (size_t parts = 0; parts != 1; shape.depth = parts) {
    const bool widens = passes_.empty() && widening;
    const bool loads = passes_.empty() && method.load && !widens;
    const size_t rows = std::max<size_t>(loads ? 24 : 128, 2048 / std::max<size_t>(shape.inner, 1));
    parts = std::max<size_t>(shape.depth / rows, 1);
    const bool averages = parts == 1 && method.is_mean;
    const bool ends = parts == 1 && is_last;
    LineTiles::Options options{
        .kernel = [chosen = widens ? widening : kernel](const LineBlock& block,
                                                        void* /*spare*/) { chosen(block); },
        .element_size = widens ? 1 : size,
        .result_size = size,
        .parts = parts,
        .shortest_row = std::min<size_t>(128 / size, 64)};
    if (loads) options.load = method.load;
    if (ends) options.store = method.store;
    if (averages) options.store = division_by(request.machine, whole.depth);
    TENON_TRY_ASSIGN(LineTiles tiles, LineTiles::create(request, shape, std::move(options)));
    passes_.push_back(
        {std::move(tiles), averages && whole.depth > 1 ? std::optional(whole) : std::nullopt});
    if (ends) break;
    TENON_TRY_ASSIGN(passes_.back().scratch,
                     request.args.add_scratch(shape.outer * parts * shape.inner * size));
  }
  return {};
}

void Reducer::run(const RunArgs& args) const {
  const auto* in = args.input<void>(0);
  const void* terms = in;
  for (const Pass& pass : passes_) {
    void* results =
        &pass == &passes_.back() ? args.output<void>() : args.scratch<void>(pass.scratch);
    pass.tiles.run(args, in, results);
    if (pass.averaged)
      keep_constant_means(static_cast<const float*>(std::exchange(terms, results)), *pass.averaged,
                          static_cast<float*>(results));
    in = results;
  }
}

}  // namespace tenon::cpu
