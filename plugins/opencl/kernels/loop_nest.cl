// Visiting the units of a Walk. Each work item takes RUN of them, so that on a CPU few need a
// division to be found, while on a GPU neighbouring items touch neighbouring memory.

typedef struct {
  Offsets at;
  Offsets plane;
  int unit;
  int end;
  int row;
  int column;
} Cursor;

// Where the plane of the two innermost axes with this number starts.
static Offsets plane_start(const Walk* walk, int plane) {
  Offsets start = walk->start;
  UNROLLED for (int axis = 2; axis < walk_axes; ++axis) {
    if (plane == 0) break;
    start += plane % walk->extents[axis] * walk->steps[axis];
    plane /= walk->extents[axis];
  }
  return start;
}

static Cursor first_unit(const Walk* walk) {
  Cursor cursor;
  cursor.unit = item_index() * RUN;
  cursor.end = min(cursor.unit + RUN, walk->units);
  const int vectors = divide_up(walk->extents[0], LANES);
  const int row = cursor.unit / vectors;
  cursor.column = cursor.unit % vectors * LANES;
  cursor.row = row % walk->extents[1];
  cursor.plane = plane_start(walk, row / walk->extents[1]);
  cursor.at = cursor.plane + cursor.row * walk->steps[1] + cursor.column * walk->steps[0];
  return cursor;
}

static void advance(Cursor* cursor, const Walk* walk) {
  ++cursor->unit;
  cursor->column += LANES;
  if (cursor->column < walk->extents[0]) {
    cursor->at += LANES * walk->steps[0];
    return;
  }
  cursor->column = 0;
  if (++cursor->row == walk->extents[1]) {
    cursor->row = 0;
    const int units_of_plane = divide_up(walk->extents[0], LANES) * walk->extents[1];
    cursor->plane = plane_start(walk, cursor->unit / units_of_plane);
  }
  cursor->at = cursor->plane + cursor->row * walk->steps[1];
}

static int lanes_at(Cursor cursor, const Walk* walk) {
  return min(LANES, walk->extents[0] - cursor.column);
}

#define FOR_EACH_UNIT(cursor, walk) \
  for (Cursor cursor = first_unit(walk); cursor.unit < cursor.end; advance(&cursor, walk))
