// What the side panel says about a vertex.
function fact(title, ...lines) {
  const entries = lines.flat().map((entry) => html("dd", {}, entry));
  return entries.length > 0 && [html("dt", {}, title), entries];
}

const article = (heading, name, ...facts) =>
  html("article", {}, html("h3", {}, heading), html("p", {}, named(name)), html("dl", {}, facts));
const line = (...parts) => html("span", {}, parts);
const routeOf = (transfer) => `${transfer.from} → ${transfer.to}`;

function operand(index, transfer = null) {
  const { name, type, is_constant } = report.values[index];
  return line(named(name), quiet(type, is_constant && ", constant",
    transfer !== null && `, copied to ${report.transfers[transfer].to}`));
}

function choiceOf(node) {
  if (node.backend === "undecided") return "nothing yet: it is placed when it is first run";
  if (node.backend === "core") return "the core, since it needs no kernel";
  const chooser = node.chosen_by || "the backend order";
  if (!node.fell_back) return chooser;
  return `falling back from ${node.fell_back_from}, which ${chooser} put first`;
}

function nodeDetails(node) {
  const inputs = node.inputs.filter((input) => input.value !== null);
  const outputs = node.outputs.filter((value) => value !== null);
  const fused = report.nodes.filter((other) => other.group === node.group).length;
  return article(node.op, node.name,
    fact("Runs on", line(swatch(node.backend), node.backend, node.group !== null &&
      quiet(` kernel ${node.group}, step ${node.step}`, fused > 1 && `, ${fused} nodes`))),
    fact("Chosen by", choiceOf(node)),
    fact("Declined by", node.declined.map(({ backend, reason }) =>
      line(swatch(backend), `${backend}: ${reason}`))),
    fact("Inputs", inputs.map((input) => operand(input.value, input.transfer))),
    fact("Outputs", outputs.map((value) => operand(value))));
}

function detailsOf(vertex) {
  if (vertex.nodes) return vertex.nodes.map(nodeDetails);
  const { transfer } = vertex;
  const { type, bytes } = transfer ?? vertex;
  const size = [fact("Type", type), bytes > 0 && fact("Size", byteAmount(bytes))];
  if (!transfer) return article(vertex.port, vertex.name, size);
  return article("Transfer", transfer.value,
    fact("Route", routeOf(transfer)), fact("Step", transfer.step), size);
}

// The strings that a search matches against.
function wordsOf(vertex) {
  if (vertex.port) return [vertex.port, vertex.name];
  if (vertex.transfer) return ["transfer", vertex.transfer.value, routeOf(vertex.transfer)];
  return vertex.nodes.flatMap((node) => [
    node.name, node.op, `on ${node.backend}`, node.chosen_by, node.fell_back ? "fell back" : "",
    ...node.declined.map(({ reason }) => reason),
    ...node.outputs.map((value) => report.values[value]?.name ?? ""),
  ]);
}
