// The heading, the legend and the tables. The page's entry point, showPage, is at the end.
const kernelCount = (nodes) =>
  distinct(nodes.map((node) => node.group).filter((group) => group !== null)).length;

function showHeading() {
  const { nodes, transfers, memory } = report;
  const name = report.model.split("/").at(-1);
  document.title = `${visible(name)} · tenon explain`;
  fill(byId("title"), name);
  fill(byId("settings"), `scheduler ${report.scheduler} · executor ${report.executor}`,
    ` · planner ${memory.planner}`, report.stages > 1 && ` · ${report.stages} stages`);
  const copied = byteAmount(sum(transfers.map((transfer) => transfer.bytes)));
  const figures = [
    [nodes.length, `in ${counted(kernelCount(nodes), "kernel")}`, "node"],
    [nodes.filter((node) => node.fell_back).length, "from their first backend", "fall-back"],
    [transfers.length, `${copied} in all`, "transfer"],
  ].map(([count, remark, noun]) => [counted(count, noun), remark]);
  if (report.training)
    figures.push([counted(report.trained_count, "number"), "trained"]);
  figures.push([`${byteAmount(memory.arena_bytes)} arena`, excessOf(memory)]);
  fill(byId("figures"), figures.map(([figure, remark]) =>
    html("div", {}, html("dd", {}, figure), html("dt", {}, remark))));
}

function showPlacement(find) {
  const nodesOn = grouped(report.nodes, (node) => node.backend);
  for (const backend of distinct([...report.backends, ...nodesOn.keys()])) {
    const count = nodesOn.get(backend)?.length ?? 0;
    const device = report.devices[backend] ?? "";
    if (count > 0)
      fill(byId("shares"), html("div", { style: `${paintOf(backend)};flex:${count}` }));
    fill(byId("legend"), html("li", { onclick: () => find(`on ${backend}`), title: device },
      swatch(backend), html("b", {}, backend), ` ${counted(count, "node")}`,
      device && quiet(` · ${device}`)));
  }
  const remarks = report.scheduling.split("\n").filter(Boolean);
  if (report.training) remarks.push(report.training.batching);
  if (!report.is_complete) remarks.push("Some stages have not run, so their sizes are missing.");
  fill(byId("remarks"), remarks.map((remark) => html("p", {}, remark)));
}

// Each row is [click handler, ...cells].
function showTable(id, headings, rows) {
  byId(id).hidden = rows.length === 0;
  fill(byId(id), html("div", { class: "scroller" }, html("table", {},
    html("thead", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading)))),
    html("tbody", {}, rows.map(([onclick, ...cells]) =>
      html("tr", { onclick }, cells.map((cell) => html("td", {}, cell))))))));
}

function showDeclines(find) {
  const declines = report.nodes.flatMap((node) => node.declined.map((why) => ({ ...why, node })));
  const alike = grouped(declines, ({ backend, reason, node }) =>
    JSON.stringify([backend, reason, node.op, node.backend]));
  showTable("declines", ["Backend", "Operator", "Reason", "Runs on", "Nodes"],
    [...alike.values()].sort((a, b) => b.length - a.length).map((same) => {
      const [{ backend, reason, node }] = same;
      return [() => find(reason), [swatch(backend), backend], node.op, reason,
        [swatch(node.backend), node.backend], same.length];
    }));
}

function showTransfers(graph) {
  showTable("transfers", ["Value", "Type", "From", "To", "Size"],
    report.transfers.map(({ value, type, from, to, bytes, stage, step }) =>
      [() => graph.reveal(graph.atStep(stage, step)),
        named(value), type, from, to, byteAmount(bytes)]));
}

function showTraining(find) {
  const { kinds = [], parameter_bytes, optimizer_bytes, accumulator_bytes } = report.memory;
  const lasting = [
    ["sums of gradients", accumulator_bytes],
    ["parameters (outside the arena)", parameter_bytes],
    ["optimiser state (outside the arena)", optimizer_bytes],
  ].filter(([, bytes]) => bytes > 0).map(([name, bytes]) => ({ name, bytes, bytes_at_peak: bytes }));
  showTable("kinds", ["Kind", "At the peak", "In all"], [...kinds, ...lasting].map((kind) =>
    [() => {}, kind.name, byteAmount(kind.bytes_at_peak), byteAmount(kind.bytes)]));
  showTable("parameters", ["Name", "Type"], (report.parameters ?? []).map(({ name, type }) =>
    [() => find(name), named(name), type]));
}

function showPage() {
  function find(text) {
    graph.search(visible(text));
    byId("graph").scrollIntoView({ block: "nearest" });
  }
  showHeading();
  showPlacement(find);
  const graph = new GraphView();
  showMemory(graph);
  showTraining(find);
  showDeclines(find);
  showTransfers(graph);
  // An address such as plan.html#find=Conv opens at the first match.
  graph.search(new URLSearchParams(location.hash.slice(1)).get("find") ?? "");
  graph.stepThroughMatches(1);
}

showPage();
