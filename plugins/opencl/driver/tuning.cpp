#include "driver/tuning.hpp"

#include <utility>

namespace tenon::opencl {
namespace {

// Groups of 64 fill a wavefront or two warps, and fit the GPUs of phones too.
constexpr Tuning for_gpus{.name = "gpu",
                          .group_size = 64,
                          .lanes = 4,
                          .coarsening = 1,
                          .item_rows = 8,
                          .item_vectors = 1,
                          .tile_columns = 32,
                          .stage_depth = 16,
                          .strip = 4,
                          .transpose_tile = 32};
// The product kernel needs the most.
constexpr cl_ulong local_bytes_for_gpus = 8192;

// A CPU runs a group's items in turn and pays dearly for a barrier, so a group is one item with
// much to do. Twelve sums leave four of AVX2's registers for the operands. Any device can run this.
constexpr Tuning for_cpus{.name = "cpu",
                          .group_size = 1,
                          .lanes = 8,
                          .coarsening = 128,
                          .item_rows = 6,
                          .item_vectors = 2,
                          .tile_columns = 16,
                          .strip = 4};

}  // namespace

Result<Tuning> Tuning::choose(std::string_view wanted, const DeviceInfo& device) {
  const bool fits = std::cmp_greater_equal(device.max_group_size, for_gpus.group_size) &&
                    device.local_bytes >= local_bytes_for_gpus;
  if (wanted == "auto")
    return fits && (device.type & CL_DEVICE_TYPE_CPU) == 0 ? for_gpus : for_cpus;
  if (wanted == for_cpus.name) return for_cpus;
  if (wanted != for_gpus.name)
    return invalid("option 'tuning' is '", wanted, "', but must be auto, gpu or cpu");
  if (fits) return for_gpus;
  return unsupported("the tuning 'gpu' needs groups of ", for_gpus.group_size, " work items and ",
                     local_bytes_for_gpus, " bytes of local memory, but ", device.name, " has ",
                     device.max_group_size, " and ", device.local_bytes);
}

std::string Tuning::build_options() const {
  return concat("-cl-std=CL1.2 -w -DGROUP_SIZE=", group_size, " -DLANES=", lanes,
                " -DCOARSENING=", coarsening, " -DITEM_ROWS=", item_rows,
                " -DITEM_VECTORS=", item_vectors, " -DTILE_COLUMNS=", tile_columns,
                " -DSTAGE_DEPTH=", stage_depth, " -DSTRIP=", strip,
                " -DTRANSPOSE_TILE=", transpose_tile);
}

}  // namespace tenon::opencl
