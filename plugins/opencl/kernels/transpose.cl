// A strided copy whose input is contiguous along axis 1 and whose output is contiguous along axis
// 0. Each group transposes a tile in local memory, so that both reads and writes coalesce.
KERNEL transpose(LoopNest loops, TENSOR(const float, input), TENSOR(float, output)) {
  // The extra column avoids bank conflicts.
  local float tile[TRANSPOSE_TILE][TRANSPOSE_TILE + 1];

  const int across = divide_up(loops.extents[0], TRANSPOSE_TILE);
  const int down = divide_up(loops.extents[1], TRANSPOSE_TILE);
  const int column = group_index() % across * TRANSPOSE_TILE;
  const int row = group_index() / across % down * TRANSPOSE_TILE;
  const int plane = group_index() / across / down;
  const int planes = loops.units / loops.extents[1] / divide_up(loops.extents[0], LANES);
  const int columns = plane < planes ? loops.extents[0] - column : 0;
  const int rows = loops.extents[1] - row;
  const Offsets corner =
      plane_start(&loops, plane) + column * loops.steps[0] + row * loops.steps[1];

  for (int i = get_local_id(0); i < TRANSPOSE_TILE * TRANSPOSE_TILE; i += GROUP_SIZE) {
    const int x = i / TRANSPOSE_TILE;
    const int y = i % TRANSPOSE_TILE;
    if (x < columns && y < rows) tile[y][x] = AT(input)[corner.s0 + x * loops.steps[0].s0 + y];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < TRANSPOSE_TILE * TRANSPOSE_TILE; i += GROUP_SIZE) {
    const int x = i % TRANSPOSE_TILE;
    const int y = i / TRANSPOSE_TILE;
    if (x < columns && y < rows) AT(output)[corner.s3 + y * loops.steps[1].s3 + x] = tile[y][x];
  }
}
