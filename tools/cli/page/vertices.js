// Turns the report into sections of vertices. A vertex has `nodes`, a `transfer` or a `port`, and
// comes after its `sources`.
const LONGEST_LABEL = 27;

// Labels omit the layout suffix; the details panel shows the full operator name.
const labelOf = (nodes) => nodes.map((node) => node.op.replace(/ChannelsLast$/, "")).join(" + ");

function stageVertices(stage, nodes) {
  const plan = report.plans[stage];
  const vertices = new Set();
  const writers = new Map();
  const copies = new Map();
  const reads = [...nodes.flatMap((node) => node.inputs), ...plan.outputs];
  const readsOf = grouped(reads, (read) => read.value);

  function add(vertex, sources) {
    vertex.stage = stage;
    vertex.sources = distinct([...(vertex.sources ?? []), ...sources])
      .filter((source) => source && source !== vertex);
    vertices.delete(vertex);  // Re-add, so that a vertex comes after any new sources.
    vertices.add(vertex);
    return vertex;
  }

  function throughTransfers(writer, index) {
    if (index === null) return writer;
    if (!copies.has(index)) {
      const transfer = report.transfers[index];
      const source = throughTransfers(writer, transfer.after);
      copies.set(index, add({ transfer, writer }, [source]));
    }
    return copies.get(index);
  }

  // A value and its views share a transfer, which is drawn after the first of them that is read.
  function sourcesOf({ value, transfer }) {
    const writer = writers.get(value);
    const last = throughTransfers(writer, transfer);
    return last?.transfer && last.writer !== writer ? [last, writer] : [last];
  }

  // A node joins the box of an earlier one in its kernel if nothing else reads from that box.
  function mayJoin(vertex, node) {
    const last = vertex?.nodes?.at(-1);
    return last && last.group !== null && last.group === node.group &&
      labelOf([...vertex.nodes, node]).length <= LONGEST_LABEL &&
      last.outputs.every((value) =>
        (readsOf.get(value) ?? []).every((read) => node.inputs.includes(read)));
  }

  for (const value of plan.inputs)
    writers.set(value, add({ port: "Input", ...report.values[value] }, []));
  for (const node of nodes) {
    const sources = node.inputs.flatMap(sourcesOf);
    const vertex = add(sources.find((source) => mayJoin(source, node)) ?? { nodes: [] }, sources);
    vertex.nodes.push(node);
    for (const value of node.outputs) if (value !== null) writers.set(value, vertex);
  }
  for (const output of plan.outputs)
    add({ port: "Output", ...report.values[output.value], name: output.name }, sourcesOf(output));
  return [...vertices];
}

// One section for each stage, and one for each run of nodes that belong to no stage.
function makeSections() {
  const sections = [];
  const nodesOf = grouped(report.nodes, (node) => node.stage);
  let stages = 0;
  function addStagesBefore(end) {
    for (; stages < end; ++stages) {
      const remark = report.plans[stages].is_complete ? "" : ", not run";
      sections.push({
        title: `Stage ${stages}${remark}`,
        vertices: stageVertices(stages, nodesOf.get(stages) ?? []),
      });
    }
  }
  for (const node of report.nodes) {
    if (node.stage !== null) {
      addStagesBefore(node.stage + 1);
      continue;
    }
    const title = node.backend === "core" ? "Control flow" : "Placed when run";
    if (sections.at(-1)?.title !== title) sections.push({ title, isList: true, vertices: [] });
    sections.at(-1).vertices.push({ nodes: [node], sources: [] });
  }
  addStagesBefore(report.plans.length);
  if (sections.length === 1) sections[0].title = null;
  return sections;
}
