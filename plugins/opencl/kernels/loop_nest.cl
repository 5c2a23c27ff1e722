// Iterates over the units (vectors) of a LoopNest. Each work item takes COARSENING of them: many on
// a CPU, to amortise the index divisions, and one on a GPU, so that memory accesses coalesce.

typedef struct {
  Offsets at;
  Offsets plane;
  int unit;
  int end;
  int row;
  int column;
} Cursor;

// The offsets of a plane, which is one index of all but the two innermost axes.
static Offsets plane_start(const LoopNest* loops, int plane) {
  Offsets start = loops->start;
  UNROLLED for (int axis = 2; axis < max_loops; ++axis) {
    if (plane == 0) break;
    start += plane % loops->extents[axis] * loops->steps[axis];
    plane /= loops->extents[axis];
  }
  return start;
}

static Cursor first_unit(const LoopNest* loops) {
  Cursor cursor;
  cursor.unit = item_index() * COARSENING;
  cursor.end = min(cursor.unit + COARSENING, loops->units);
  const int vectors = divide_up(loops->extents[0], LANES);
  const int row = cursor.unit / vectors;
  cursor.column = cursor.unit % vectors * LANES;
  cursor.row = row % loops->extents[1];
  cursor.plane = plane_start(loops, row / loops->extents[1]);
  cursor.at = cursor.plane + cursor.row * loops->steps[1] + cursor.column * loops->steps[0];
  return cursor;
}

static void advance(Cursor* cursor, const LoopNest* loops) {
  ++cursor->unit;
  cursor->column += LANES;
  if (cursor->column < loops->extents[0]) {
    cursor->at += LANES * loops->steps[0];
    return;
  }
  cursor->column = 0;
  if (++cursor->row == loops->extents[1]) {
    cursor->row = 0;
    const int units_of_plane = divide_up(loops->extents[0], LANES) * loops->extents[1];
    cursor->plane = plane_start(loops, cursor->unit / units_of_plane);
  }
  cursor->at = cursor->plane + cursor->row * loops->steps[1];
}

static int lanes_at(Cursor cursor, const LoopNest* loops) {
  return min(LANES, loops->extents[0] - cursor.column);
}

#define FOR_EACH_UNIT(cursor, loops) \
  for (Cursor cursor = first_unit(loops); cursor.unit < cursor.end; advance(&cursor, loops))
