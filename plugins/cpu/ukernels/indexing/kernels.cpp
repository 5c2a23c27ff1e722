// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/indexing/kernels.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>

#include "ukernels/kept.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/indexing/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/indexing/filters-inl.hpp"
#include "ukernels/indexing/ranking-inl.hpp"
#include "ukernels/indexing/slices-inl.hpp"

template <class Kernel>
consteval Kernel* for_boxes(Kernel* kernel) {
  return kept_for(kernel, {"NonMaxSuppression", "SoftNonMaxSuppression", "DetectionPostProcess"});
}
template <class Kernel>
consteval Kernel* for_ranking(Kernel* kernel) {
  return is_kept("TopK") ? kernel : for_boxes(kernel);
}

}  // namespace

extern const IndexingKernels indexing_kernels;
constinit const IndexingKernels indexing_kernels{
    .lanes = lanes,
    .copy_slices = copy_slices,
    .resolve = kept_for(resolve, {"Gather", "GatherElements", "ScatterElements"}),
    .filter_slices = kept_for(filter_slices, {"Resize", "RoiAlign"}),
    .filter_elements = kept_for(filter_elements, {"Resize", "RoiAlign", "GridSample"}),
    .find_grid_taps = kept_for(find_grid_taps, {"GridSample"}),
    .sort_keys = for_ranking(sort_keys),
    .group_maxima = kept_for(group_maxima, {"TopK"}),
    .collect = for_ranking(collect),
    .sort_best = for_ranking(sort_best),
    .row_maxima = kept_for(row_maxima, {"DetectionPostProcess"}),
    .suppresses = for_boxes(suppresses),
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
