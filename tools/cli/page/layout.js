// Layered (Sugiyama) graph layout from top to bottom. A tall graph wraps into several columns.
const BOX_HEIGHT = 38, ROW_HEIGHT = 62, SPACING = 14, GUTTER = 24, LANE = 6, TITLE_HEIGHT = 34;
const LARGEST_FIT = 1.1, MOST_DRIFT = 120;

const mean = (items, key, otherwise) =>
  items.length ? sum(items.map((item) => item[key])) / items.length : otherwise;

function assignDepths(vertices) {
  for (const vertex of vertices) {
    vertex.readers = [];
    vertex.depth = most([-1, ...vertex.sources.map((source) => source.depth)]) + 1;
    for (const source of vertex.sources) source.readers.push(vertex);
  }
  // Move each side branch down to just above its first consumer.
  for (const vertex of [...vertices].reverse())
    if (vertex.sources.length <= 1 && vertex.readers.length > 0)
      vertex.depth = least(vertex.readers.map((reader) => reader.depth)) - 1;
}

// Gives each vertex a `trail`: the vertex, then a dummy cell in each row that its edges cross.
function makeRows(vertices) {
  const rows = Array.from({ length: most([-1, ...vertices.map((v) => v.depth)]) + 1 }, () => []);
  function add(cell, depth, above) {
    rows[depth].push(Object.assign(cell, { above, below: [], row: rows[depth] }));
    for (const upper of above) upper.below.push(cell);
    return cell;
  }
  function trailTo(source, depth) {
    const { trail } = source;
    while (source.depth + trail.length <= depth)
      trail.push(add({ width: 0 }, source.depth + trail.length, [trail.at(-1)]));
    return trail[depth - source.depth];
  }
  for (const vertex of vertices) {
    const above = vertex.sources.map((source) => trailTo(source, vertex.depth - 1));
    vertex.trail = [add(vertex, vertex.depth, above)];
  }
  return rows;
}

// Visits the rows downwards and upwards in turn, passing the side that was visited last.
function sweep(rows, times, visit) {
  for (let turn = 0; turn < times; ++turn)
    for (const row of turn % 2 ? [...rows].reverse() : rows)
      visit(row, turn % 2 ? "below" : "above");
}

function reduceCrossings(row, side) {
  row.forEach((cell, index) => (cell.rank = mean(cell[side], "rank", cell.rank ?? index)));
  row.sort((a, b) => a.rank - b.rank).forEach((cell, index) => (cell.rank = index));
}

// Moves each cell towards its neighbours, keeping the order. Cells that collide move together.
function align(row, side) {
  const clusters = [];
  let packed = 0;
  for (const cell of row) {
    const offset = packed + cell.width / 2;
    packed += cell.width + SPACING;
    let cluster = { cells: [[cell, offset]], shift: mean(cell[side], "x", cell.x ?? 0) - offset };
    while (clusters.length && clusters.at(-1).shift > cluster.shift) {
      const left = clusters.pop();
      const share = cluster.cells.length / (left.cells.length + cluster.cells.length);
      left.shift += (cluster.shift - left.shift) * share;
      for (const member of cluster.cells) left.cells.push(member);
      cluster = left;
    }
    clusters.push(cluster);
  }
  for (const { cells, shift } of clusters)
    for (const [cell, offset] of cells) cell.x = offset + shift;
  // Recentre the row, or a repeated asymmetric block would drift further and further to one side.
  const middle = (row[0].x + row.at(-1).x) / 2, slack = row.length > 1 ? MOST_DRIFT : 0;
  const excess = middle - Math.min(Math.max(middle, -slack), slack);
  for (const cell of row) cell.x -= excess;
}

function sectionRows(section) {
  if (section.isList) section.vertices.forEach((vertex, index) => (vertex.depth = index));
  else assignDepths(section.vertices);
  const rows = makeRows(section.vertices);
  sweep(rows, 5, reduceCrossings);
  sweep(rows, 7, align);
  for (const row of rows) {
    row.section = section;
    row.isFirst = row === rows[0];
    row.left = row[0].x - row[0].width / 2;
    row.right = row.at(-1).x + row.at(-1).width / 2;
    row.leaving = row.filter((cell) => cell.below.length > 0);
  }
  return rows;
}

// A column holds at most `length` rows, and ends where few edges leave it.
function fold(rows, length) {
  const columns = [];
  let left = GUTTER;
  for (let start = 0, end; start < rows.length; start = end) {
    end = Math.min(start + length, rows.length);
    if (end < rows.length)
      for (let cut = end - 1; cut > start + length * 0.8; --cut)
        if (rows[cut - 1].leaving.length < rows[end - 1].leaving.length) end = cut;
    const bySection = grouped(rows.slice(start, end), (row) => row.section);
    const parts = [...bySection].map(([section, own]) => ({
      section,
      rows: own,
      from: least(own.map((row) => row.left)),
      to: most(own.map((row) => row.right)),
      height: own.length * ROW_HEIGHT + (section.title ? TITLE_HEIGHT : 0),
    }));
    const width = most(parts.map((part) => part.to - part.from)) + 2 * SPACING;
    const lanes = rows[end - 1].leaving.length;
    columns.push({ parts, left, width, lanes, height: sum(parts.map((part) => part.height)) });
    left += width + GUTTER + lanes * LANE;
  }
  const margin = GUTTER + most([0, ...columns.map((column) => column.lanes)]) * LANE;
  const height = most([0, ...columns.map((column) => column.height)]) + 2 * margin;
  return { columns, margin, width: left, height };
}

// Sets each vertex's centre, `x` and `y`, choosing the column length that best fits the view.
function layOut(sections, viewWidth, viewHeight) {
  const rows = sections.flatMap(sectionRows);
  const scale = ({ width, height }) =>
    Math.min(viewWidth / width, viewHeight / height, LARGEST_FIT);
  let best = fold(rows, rows.length);
  for (let length = rows.length - 1; length >= 4; length = Math.floor(length * 0.95)) {
    const tried = fold(rows, length);
    if (scale(tried) > scale(best) * 1.03) best = tried;
  }
  for (const column of best.columns) {
    let top = best.margin;
    for (const part of column.parts) {
      part.top = top;
      top += part.height;
      part.rows.forEach((row, index) => {
        row.column = column;
        for (const cell of row) {
          cell.x += column.left + (column.width - part.from - part.to) / 2;
          cell.y = top - (part.rows.length - index - 0.5) * ROW_HEIGHT;
        }
      });
    }
  }
  return best;
}

// From the bottom of one cell to the top of the next, through the gutter if that starts a column.
function linkPath(from, to, margin) {
  const top = to.y - BOX_HEIGHT / 2, bottom = from.y + BOX_HEIGHT / 2;
  const { column, leaving } = from.row;
  if (column === to.row.column) {
    const middle = (top + bottom) / 2;
    return `C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${top}`;
  }
  const lane = (leaving.length - leaving.indexOf(from)) * LANE;
  const gutter = column.left + column.width + GUTTER / 2 + lane - LANE / 2;
  const under = margin + column.height + lane, over = margin - (leaving.length + 1) * LANE + lane;
  return `V${under}H${gutter}V${over}H${to.x}V${top}`;
}

function edgePath(source, reader, margin) {
  const cells = [...source.trail.slice(0, reader.depth - source.depth), reader];
  const links = cells.slice(1).map((cell, index) => linkPath(cells[index], cell, margin) +
    (cell === reader ? "" : `v${BOX_HEIGHT}`));
  return `M${source.x} ${source.y + BOX_HEIGHT / 2}${links.join("")}`;
}
