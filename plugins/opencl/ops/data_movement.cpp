#include <tenon/cpp/data_movement.hpp>

#include "ops/boxes.hpp"
#include "ops/operators.hpp"

namespace tenon::opencl {
namespace {

// Copies a view of the first input to a dense tensor.
Status extract(const Request& request, const StridedView& view, const TensorRef& to) {
  return copy(request.launches, view.dims, {request.input(0), view.strides, view.start},
              dense(to, view.dims));
}

Status copy_source_view(const Request& request) {
  return extract(request, source_view(request.head()), request.output());
}

Status concatenate(const Request& request) {
  size_t input = 0;
  for (const StridedView& part : part_views(request.head()))
    TENON_TRY(copy(request.launches, part.dims, dense(request.input(input++), part.dims),
                   {request.output(), part.strides, part.start}));
  return {};
}

Status split(const Request& request) {
  size_t index = 0;
  for (const StridedView& part : part_views(request.head()))
    if (const Value output = request.head().output(index++))
      TENON_TRY(extract(request, part, request.launches.output(output)));
  return {};
}

}  // namespace

Operators data_movement() {
  return {{"Transpose", copy_source_view},
          {"DepthToSpace", copy_source_view},
          {"SpaceToDepth", copy_source_view},
          {"Slice", copy_source_view},
          {"Expand", copy_source_view},
          {"Tile", copy_source_view},
          {"Split", split},
          {.name = "Concat",
           .specialize = concatenate,
           .use = all_on_device,
           .takes_empty_inputs = true}};
}

}  // namespace tenon::opencl
