// Copies a box whose input is contiguous along the second axis, and its output along the first.
// A group turns a square over in local memory, so that it both reads and writes whole rows.
KERNEL transpose(Walk walk, TENSOR(const float, input), TENSOR(float, output)) {
  // The spare column spreads a column of the square over all banks.
  local float square[SQUARE][SQUARE + 1];

  const int across = divide_up(walk.extents[0], SQUARE);
  const int down = divide_up(walk.extents[1], SQUARE);
  const int column = group_index() % across * SQUARE;
  const int row = group_index() / across % down * SQUARE;
  const int plane = group_index() / across / down;
  const int planes = walk.units / walk.extents[1] / divide_up(walk.extents[0], LANES);
  const int columns = plane < planes ? walk.extents[0] - column : 0;
  const int rows = walk.extents[1] - row;
  const Offsets corner = plane_start(&walk, plane) + column * walk.steps[0] + row * walk.steps[1];

  for (int i = get_local_id(0); i < SQUARE * SQUARE; i += GROUP_SIZE) {
    const int x = i / SQUARE;
    const int y = i % SQUARE;
    if (x < columns && y < rows) square[y][x] = AT(input)[corner.s0 + x * walk.steps[0].s0 + y];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < SQUARE * SQUARE; i += GROUP_SIZE) {
    const int x = i % SQUARE;
    const int y = i / SQUARE;
    if (x < columns && y < rows) AT(output)[corner.s3 + y * walk.steps[1].s3 + x] = square[y][x];
  }
}
