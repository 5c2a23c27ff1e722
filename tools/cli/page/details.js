// What the side panel says about a vertex.
const fact = (title, ...lines) =>
  lines.flat().length > 0 && [html("dt", {}, title), lines.flat().map((line) => html("dd", {}, line))];
const line = (...parts) => html("span", {}, parts);
const routeOf = (transfer) => `${transfer.from} → ${transfer.to}`;

function operand(index, transfer = null) {
  const { name, type, is_constant } = report.values[index];
  return line(named(name), quiet(type, is_constant && ", constant",
    transfer !== null && `, copied to ${report.transfers[transfer].to}`));
}

function choiceOf(node) {
  if (node.backend === "undecided") return "nothing yet: it is placed once a run has shown its inputs";
  if (node.backend === "core") return "the core, since it needs no kernel";
  const chooser = node.chosen_by || "the backend order";
  return node.fell_back ? `falling back from ${node.fell_back_from}, which ${chooser} put first` : chooser;
}

function nodeDetails(node) {
  const inputs = node.inputs.filter((input) => input.value !== null);
  const fused = report.nodes.filter((other) => other.group === node.group).length;
  return html("article", {}, html("h3", {}, node.op), html("p", {}, named(node.name)), html("dl", {},
    fact("Runs on", line(swatch(node.backend), node.backend, node.group !== null &&
      quiet(` kernel ${node.group}, step ${node.step}`, fused > 1 && `, ${fused} nodes`))),
    fact("Chosen by", choiceOf(node)),
    fact("Declined by", node.declined.map(({ backend, reason }) =>
      line(swatch(backend), `${backend}: ${reason}`))),
    fact("Inputs", inputs.map((input) => operand(input.value, input.transfer))),
    fact("Outputs", node.outputs.filter((value) => value !== null).map((value) => operand(value)))));
}

function detailsOf(vertex) {
  if (vertex.nodes) return vertex.nodes.map(nodeDetails);
  const { transfer } = vertex;
  const { type, bytes } = transfer ?? vertex;
  return html("article", {},
    html("h3", {}, transfer ? "Transfer" : vertex.port === "input" ? "Input" : "Output"),
    html("p", {}, named(transfer?.value ?? vertex.name)),
    html("dl", {},
      transfer ? [fact("Route", routeOf(transfer)), fact("Step", transfer.step)] : null,
      fact("Type", type),
      bytes > 0 && fact("Size", byteAmount(bytes))));
}

// All that a search can find it by.
function wordsOf(vertex) {
  if (vertex.port) return [vertex.port, vertex.name];
  if (vertex.transfer) return ["transfer", vertex.transfer.value, routeOf(vertex.transfer)];
  return vertex.nodes.flatMap((node) => [
    node.name, node.op, `on ${node.backend}`, node.chosen_by, node.fell_back ? "fell back" : "",
    ...node.declined.map(({ reason }) => reason),
    ...node.outputs.map((value) => report.values[value]?.name ?? ""),
  ]);
}
