// GEMM, and convolution as an implicit GEMM (no im2col): each row of the left matrix is a window of
// the input. The right matrix is packed into row-major panels of TILE_COLUMNS columns. Each group
// computes one tile of the result, and each work item keeps its part in registers.

#define ITEM_COLUMNS (ITEM_VECTORS * LANES)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define TILE_ROWS (GROUP_SIZE / ITEMS_ACROSS * ITEM_ROWS)
// Consecutive groups go down this many tiles before moving right, so their panel stays cached.
#define BAND 16

typedef struct {
  int image;
  int y;
  int x;
} Pixel;

static Pixel pixel_of_row(const Window* window, int row) {
  const int line = row / window->x.outputs;
  const Pixel pixel = {line / window->y.outputs, line % window->y.outputs, row % window->x.outputs};
  return pixel;
}

static Pixel next_pixel(const Window* window, Pixel pixel) {
  if (++pixel.x < window->x.outputs) return pixel;
  pixel.x = 0;
  if (++pixel.y < window->y.outputs) return pixel;
  pixel.y = 0;
  ++pixel.image;
  return pixel;
}

// The input pixel under the first tap. It may be in the padding.
static Pixel corner_of(const Window* window, Pixel output) {
  const Pixel corner = {output.image, window->y.origin + output.y * window->y.stride,
                        window->x.origin + output.x * window->x.stride};
  return corner;
}

// Returns -1 if the tap is in the padding.
static int tap_offset(const Window* window, Pixel corner, int tap_y, int tap_x) {
  const int y = corner.y + tap_y * window->y.dilation;
  const int x = corner.x + tap_x * window->x.dilation;
  if (!is_inside(y, window->y.inputs) || !is_inside(x, window->x.inputs)) return -1;
  return ((corner.image * window->y.inputs + y) * window->x.inputs + x) * window->channels;
}

static int output_offset(const Window* window, Pixel pixel) {
  return window->output_start + pixel.image * window->output_image_step +
         pixel.y * window->y.output_step + pixel.x * window->x.output_step;
}

// Adds the outer product of a column of the left matrix and a row of the right matrix to `sums`.
#define ACCUMULATE(left_of_r, right_of_v)                                            \
  floatv right[ITEM_VECTORS];                                                        \
  UNROLLED for (int v = 0; v < ITEM_VECTORS; ++v) right[v] = (right_of_v);           \
  UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) {                                     \
    const float factor = (left_of_r);                                                \
    UNROLLED for (int v = 0; v < ITEM_VECTORS; ++v) sums[r][v] += factor * right[v]; \
  }

KERNEL gemm(GemmParams params, TENSOR(const GemmOffsets, starts), TENSOR(const float, input),
            TENSOR(const float, zeros), TENSOR(const float, panels), TENSOR(const float, map),
            TENSOR(const float, residual), TENSOR(float, output)) {
  const Window* window = &params.window;
  const int rows = window->images * window->y.outputs * window->x.outputs;
  const int depth = window->y.taps * window->x.taps * params.channels;
  const int tiles_down = divide_up(rows, TILE_ROWS);
  const int tiles_across = divide_up(params.columns, TILE_COLUMNS);
  const int batch = group_index() / (tiles_down * tiles_across);
  if (batch >= params.count) return;  // The whole group returns, so no barrier can deadlock.

  const int tile = group_index() % (tiles_down * tiles_across);
  const int band = tile / (BAND * tiles_across) * BAND;
  const int band_height = min(BAND, tiles_down - band);
  const int tile_row = (band + (tile - band * tiles_across) % band_height) * TILE_ROWS;
  const int tile_column = (tile - band * tiles_across) / band_height * TILE_COLUMNS;
  const int item = get_local_id(0);
  const int item_row = item / ITEMS_ACROSS * ITEM_ROWS;
  const int item_column = item % ITEMS_ACROSS * ITEM_COLUMNS;

  const GemmOffsets start = AT(starts)[batch];
  global const float* input = AT(input) + start.input;
  global const float* panel = AT(panels) + start.panels + tile_column * depth;

  // Rows past the end repeat the last one, and are not written.
  Pixel pixels[ITEM_ROWS];
  pixels[0] = pixel_of_row(window, min(tile_row + item_row, rows - 1));
  UNROLLED for (int r = 1; r < ITEM_ROWS; ++r) {
    pixels[r] = pixels[r - 1];
    if (tile_row + item_row + r < rows) pixels[r] = next_pixel(window, pixels[r]);
  }

  floatv sums[ITEM_ROWS][ITEM_VECTORS];
  UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) {
    UNROLLED for (int v = 0; v < ITEM_VECTORS; ++v) sums[r][v] = 0.0f;
  }

#if STAGE_DEPTH > 0
  // The group copies a slice of each operand to local memory, which all its items then read.
  local Pixel corners[TILE_ROWS];
  local float left[STAGE_DEPTH][TILE_ROWS + 1];
  local floatv staged_panel[STAGE_DEPTH * TILE_COLUMNS / LANES];

  for (int r = item; r < TILE_ROWS; r += GROUP_SIZE)
    corners[r] = corner_of(window, pixel_of_row(window, min(tile_row + r, rows - 1)));

  for (int first = 0; first < depth; first += STAGE_DEPTH) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const int k = first + item % STAGE_DEPTH;
    const int tap = k / params.channels;
    const int tap_y = tap / window->x.taps;
    for (int r = item / STAGE_DEPTH; r < TILE_ROWS; r += GROUP_SIZE / STAGE_DEPTH) {
      const int at = k < depth ? tap_offset(window, corners[r], tap_y, tap % window->x.taps) : -1;
      left[item % STAGE_DEPTH][r] = at < 0 ? 0.0f : input[at + k % params.channels];
    }
    for (int i = item * LANES; i < STAGE_DEPTH * TILE_COLUMNS; i += GROUP_SIZE * LANES) {
      staged_panel[i / LANES] =
          first + i / TILE_COLUMNS < depth ? load_whole(panel + first * TILE_COLUMNS + i) : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < STAGE_DEPTH; ++i) {
      ACCUMULATE(left[i][item_row + r], staged_panel[(i * TILE_COLUMNS + item_column) / LANES + v])
    }
  }
#else
  // Without local memory, rely on the caches. Contiguous taps clear of the padding are merged.
  Pixel corners[ITEM_ROWS];
  bool joins_taps = params.channels == window->channels && window->x.dilation == 1;
  UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) {
    corners[r] = corner_of(window, pixels[r]);
    joins_taps &= corners[r].x >= 0 && corners[r].x + window->x.taps <= window->x.inputs;
  }
  const int run = joins_taps ? window->x.taps : 1;

  panel += item_column;
  for (int tap_y = 0; tap_y < window->y.taps; ++tap_y) {
    for (int tap_x = 0; tap_x < window->x.taps; tap_x += run) {
      global const float* left[ITEM_ROWS];
      UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) {
        const int at = tap_offset(window, corners[r], tap_y, tap_x);
        left[r] = at < 0 ? AT(zeros) : input + at;
      }
      for (int i = 0; i < run * params.channels; ++i, panel += TILE_COLUMNS) {
        ACCUMULATE(left[r][i], load_whole(panel + v * LANES))
      }
    }
  }
#endif

  global const float* residual = residual_block ? AT(residual) : 0;
  UNROLLED for (int v = 0; v < ITEM_VECTORS; ++v) {
    const int column = tile_column + item_column + v * LANES;
    if (column >= params.columns) break;
    const ChannelMap map = channel_map_at(AT(map), start.column + column, params.mapped_channels);
    UNROLLED for (int r = 0; r < ITEM_ROWS; ++r) {
      if (tile_row + item_row + r < rows)
        apply_epilogue(sums[r][v], map, params.activation, residual, AT(output),
                       start.output + output_offset(window, pixels[r]) + column,
                       params.columns - column);
    }
  }
}
