#include "driver/tuning.hpp"

#include <utility>

namespace tenon::opencl {
namespace {

// A group of 64 is one AMD wavefront or two NVIDIA warps, and also fits mobile GPUs.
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
// Enough for the GEMM kernel, which uses the most local memory.
constexpr cl_ulong local_bytes_for_gpus = 8192;

// On a CPU, a group's items run serially and barriers are expensive, so each group is one large
// item. Twelve accumulators leave four AVX2 registers for operands. Any device can run this.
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
