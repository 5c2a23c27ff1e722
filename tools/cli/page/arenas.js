// Draws each arena as offset against time.
const CHART = { height: 250, left: 66, right: 8, top: 20, bottom: 24 };

// The bytes that are live in each step.
function liveBytes(blocks, steps) {
  const changes = new Array(steps + 1).fill(0);
  for (const { first_step, last_step, size } of blocks) {
    changes[first_step] += size;
    changes[last_step + 1] -= size;
  }
  let live = 0;
  return changes.slice(0, steps).map((change) => (live += change));
}

// Axis ticks from 0 to `end`, using the first of `strides` that gives at most `count` intervals.
function ticks(end, count, strides) {
  const stride = strides.find((tried) => end / tried <= count) ?? end;
  return Array.from({ length: Math.floor(end / stride) + 1 }, (_, index) => index * stride);
}
const BYTE_STRIDES = Array.from({ length: 50 }, (_, power) => 2 ** power);
const STEP_STRIDES = [1, 10, 100, 1e3, 1e4].flatMap((unit) => [unit, 2 * unit, 5 * unit]);

function drawArena({ stage, blocks, arena_bytes, lower_bound_bytes }, width, graph) {
  const { steps } = report.plans[stage];
  const x = (step) => CHART.left + (step / steps) * (width - CHART.left - CHART.right);
  const floor = CHART.height - CHART.bottom;
  const y = (offset) => floor - (offset / arena_bytes) * (floor - CHART.top);
  const across = (offset) => `M${x(0)} ${y(offset)}H${x(steps)}`;
  const inStage = (item) => item.stage === stage;
  const paints = new Map([
    ...report.nodes.filter(inStage).map((node) => [node.step, paintOf(node.backend)]),
    ...report.transfers.filter(inStage).map((transfer) => [transfer.step, paint(PALE_INK)]),
  ]);

  function drawBlock({ name, is_scratch, offset, size, first_step, last_step }) {
    const box = { x: x(first_step), y: y(offset + size) };
    box.width = x(last_step + 1) - box.x;
    box.height = Math.max(y(offset) - box.y, 1);
    const style = paints.get(first_step) ?? paintOf("core");
    box["stroke-width"] = Math.min(box.width, box.height) < 4 ? 0 : 0.7;
    const title = `${name}: ${byteAmount(size)} at ${offset}, steps ${first_step} to ${last_step}`;
    const onclick = () => graph.reveal(graph.atStep(stage, first_step));
    const hasRoom = box.height >= 16 && box.width >= Math.min(8 * name.length + 8, 110);
    return [
      svg("rect", { ...box, class: is_scratch ? "block scratch" : "block", style, onclick },
        svg("title", {}, is_scratch && "scratch of ", title)),
      hasRoom && !is_scratch &&
        svg("text", { class: "block-name", style, x: box.x + 4, y: box.y + 12 },
          fitted(name, "11px", box.width - 8)[0]),
    ];
  }

  const live = liveBytes(blocks, steps).map((bytes, step) => `V${y(bytes)}H${x(step + 1)}`);
  return svg("svg", { viewBox: `0 0 ${width} ${CHART.height}`, role: "img" },
    ticks(arena_bytes, 4.9, BYTE_STRIDES).map((offset) => [
      svg("path", { class: "grid", d: across(offset) }),
      svg("text", { x: x(0) - 6, y: y(offset) + 4, "text-anchor": "end" }, byteAmount(offset)),
    ]),
    ticks(steps - 1, width / 80, STEP_STRIDES).map((step) =>
      svg("text", { x: x(step + 0.5), y: floor + 16, "text-anchor": "middle" }, step || "step 0")),
    svg("path", { class: "live", d: `M${x(0)} ${floor}${live.join("")}V${floor}` }),
    blocks.map(drawBlock),
    svg("path", { class: "bound", d: across(lower_bound_bytes) }),
    svg("text", { x: x(steps), y: y(lower_bound_bytes) - 5, "text-anchor": "end" }, "lower bound"));
}

function excessOf({ arena_bytes, lower_bound_bytes }) {
  if (arena_bytes <= lower_bound_bytes || lower_bound_bytes === 0) return "at its lower bound";
  const excess = 100 * (arena_bytes / lower_bound_bytes - 1);
  return `${excess < 0.1 ? "under 0.1" : excess.toFixed(1)}% over its lower bound`;
}

function showMemory(graph) {
  const { memory } = report;
  const arenas = memory.arenas.filter((arena) => arena.arena_bytes > 0);
  const figures = arenas.map((arena) => html("div", {}, html("p", {},
    html("b", {}, arena.space, report.stages > 1 && `, stage ${arena.stage}`),
    ` ${byteAmount(arena.arena_bytes)}, ${excessOf(arena)}`,
    ` of ${byteAmount(arena.lower_bound_bytes)}`,
    arena.allocations > 1 && quiet(` (${arena.allocations} allocations, drawn end to end)`))));
  fill(byId("arenas"), figures, arenas.length === 0 && "No tensor needs an arena.");
  const widths = figures.map((figure) => figure.clientWidth);
  arenas.forEach((arena, index) => fill(figures[index], drawArena(arena, widths[index], graph)));
  fill(byId("other-memory"), `Outside the arenas: ${byteAmount(memory.packed_bytes)} of packed`,
    ` weights, and ${byteAmount(memory.held_bytes)} held by kernels.`);
}
