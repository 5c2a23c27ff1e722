// Draws the graph, and handles panning, zooming, selection and search.
const LEAST_TEXT_WIDTH = 100, MOST_TEXT_WIDTH = 220, READABLE_SCALE = 0.7;

function looksOf({ nodes, transfer, name, type }) {
  if (transfer) {
    const label = transfer.bytes > 0 ? `copy ${byteAmount(transfer.bytes)}` : "copy";
    return { kind: "transfer", style: TRANSFER_PAINT, label, caption: routeOf(transfer) };
  }
  if (!nodes) return { kind: "port", style: paint("white"), label: name, caption: type };
  const { backend, type: result } = nodes.at(-1);
  const shape = /\[(.+?)\]/.exec(result)?.[1].replaceAll(", ", "×");
  return {
    kind: backend === "undecided" ? "waiting" : "node",
    style: paintOf(backend),
    label: labelOf(nodes),
    caption: shape ? `${backend} · ${shape}` : backend,
  };
}

// Sets the vertex's `width` and its `element`, which is centred on the origin.
function drawVertex(vertex) {
  const { kind, style, ...texts } = looksOf(vertex);
  const [label, labelWidth] = fitted(texts.label, "600 12px", MOST_TEXT_WIDTH);
  const [caption, captionWidth] = fitted(texts.caption, "11px", MOST_TEXT_WIDTH);
  const width = (vertex.width = Math.ceil(most([LEAST_TEXT_WIDTH, labelWidth, captionWidth])) + 24);
  const x = -width / 2, y = -BOX_HEIGHT / 2;
  const box = { x, y, width, height: BOX_HEIGHT, rx: vertex.nodes ? 6 : BOX_HEIGHT / 2 };
  vertex.element = svg("g", { class: `vertex ${kind}`, style },
    vertex.nodes?.length > 1 && svg("rect", { ...box, class: "behind", x: x + 4, y: y + 4 }),
    svg("rect", { ...box, class: "box" }),
    svg("text", { class: "label", y: -3 }, label),
    svg("text", { y: 12 }, caption),
    Boolean(vertex.nodes?.some((node) => node.fell_back)) && [
      svg("circle", { cx: -x - 2, cy: y + 2, r: 7.5 }),
      svg("text", { class: "badge", x: -x - 2, y: y + 6 }, "!"),
    ]);
}

const kernelOf = (vertex) => vertex.nodes?.[0].group ?? null;

function drawEdge(source, reader, margin) {
  const isInner = kernelOf(source) !== null && kernelOf(source) === kernelOf(reader);
  const element = svg("path", {
    class: isInner ? "edge inner" : "edge",
    style: isInner ? paintOf(source.nodes[0].backend) : "",
    d: edgePath(source, reader, margin),
  });
  for (const end of [source, reader]) end.edges.push(element);
  return element;
}

const drawFrames = ({ parts, left, width }) =>
  parts.filter((part) => part.section.title).map(({ section, rows, top, height }) => [
    svg("rect", { class: "frame", x: left, y: top + 4, width, height: height - 8, rx: 8 }),
    svg("text", { class: "frame-title", x: left + 10, y: top + 23 },
      !rows[0].isFirst && "… ", section.title),
  ]);

class GraphView {
  viewport = byId("viewport");
  drawing = byId("drawing");
  pinned = null;
  matches = [];

  constructor() {
    const sections = makeSections();
    this.vertices = sections.flatMap((section) => section.vertices);
    this.vertices.forEach(drawVertex);
    this.layout = layOut(sections, this.viewport.clientWidth, this.viewport.clientHeight);
    const { columns, margin, width, height } = this.layout;
    for (const vertex of this.vertices) {
      vertex.edges = [];
      vertex.words = wordsOf(vertex).map((word) => visible(word).toLowerCase());
      vertex.element.setAttribute("transform", `translate(${vertex.x} ${vertex.y})`);
      vertex.element.onpointerenter = () => this.show(vertex);
      vertex.element.onpointerleave = () => this.show(this.pinned);
    }
    this.drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const edgesInto = (reader) => reader.sources.map((source) => drawEdge(source, reader, margin));
    fill(this.drawing, columns.map(drawFrames), this.vertices.map(edgesInto),
      this.vertices.map((vertex) => vertex.element));
    const spare = this.viewport.clientHeight - height * Math.min(this.wholeScale(), LARGEST_FIT);
    byId("graph").style.maxHeight = `${byId("graph").offsetHeight - spare + 2}px`;
    this.fit();
    this.listen();
  }

  listen() {
    const { viewport } = this;
    let dragged = 0;
    viewport.onpointerdown = () => (dragged = 0);
    viewport.onpointermove = ({ buttons, movementX, movementY, pointerType }) => {
      if (buttons !== 1 || pointerType !== "mouse") return;
      dragged += Math.hypot(movementX, movementY);
      viewport.scrollBy(-movementX, -movementY);
    };
    viewport.onclick = ({ target }) => {
      if (dragged > 4) return;
      const vertex = this.vertices.find(({ element }) => element.contains(target));
      if (vertex && this.scale < READABLE_SCALE) this.reveal(vertex);
      else this.show((this.pinned = vertex));
    };
    viewport.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(this.scale * Math.exp(-event.deltaY / 400), event);
    }, { passive: false });
    byId("zoom-in").onclick = () => this.zoom(this.scale * 1.5);
    byId("zoom-out").onclick = () => this.zoom(this.scale / 1.5);
    byId("zoom-fit").onclick = () => this.fit();
    byId("search").oninput = ({ target }) => this.search(target.value);
    byId("search").onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.stepThroughMatches(shiftKey ? -1 : 1);
    };
  }

  wholeScale() {
    const { offsetWidth, offsetHeight } = this.viewport;
    return Math.min((offsetWidth - 2) / this.layout.width, (offsetHeight - 2) / this.layout.height);
  }

  fit() {
    this.zoom(Math.min(this.wholeScale(), LARGEST_FIT));
  }

  // Zooms around the pointer, or around the centre of the view if there is none.
  zoom(scale, pointer) {
    const view = this.viewport.getBoundingClientRect();
    const before = this.drawing.getBoundingClientRect();
    const x = pointer?.clientX ?? view.x + view.width / 2;
    const y = pointer?.clientY ?? view.y + view.height / 2;
    this.scale = Math.min(Math.max(scale, Math.min(this.wholeScale(), 0.5)), 3);
    this.drawing.setAttribute("width", this.layout.width * this.scale);
    this.drawing.setAttribute("height", this.layout.height * this.scale);
    const after = this.drawing.getBoundingClientRect();
    this.viewport.scrollBy(after.x - x + ((x - before.x) * after.width) / before.width,
      after.y - y + ((y - before.y) * after.height) / before.height);
  }

  // Highlights a vertex, its edges and the nodes fused with it, and shows its details.
  show(vertex) {
    for (const element of this.drawing.querySelectorAll(".lit")) element.classList.remove("lit");
    byId("details").replaceChildren();
    if (!vertex) return;
    const kernel = this.vertices.filter((other) =>
      other === vertex || (kernelOf(other) !== null && kernelOf(other) === kernelOf(vertex)));
    for (const element of [...vertex.edges, ...kernel.map((member) => member.element)])
      element.classList.add("lit");
    fill(byId("details"), detailsOf(vertex));
  }

  reveal(vertex) {
    if (!vertex) return;
    this.show((this.pinned = vertex));
    if (this.scale < READABLE_SCALE) this.zoom(1);
    const { viewport, scale } = this;
    viewport.scrollTo(vertex.x * scale - viewport.clientWidth / 2,
      vertex.y * scale - viewport.clientHeight / 2);
    byId("graph").scrollIntoView({ block: "nearest" });
  }

  atStep(stage, step) {
    return this.vertices.find((vertex) =>
      vertex.stage === stage && (vertex.transfer ?? vertex.nodes?.[0])?.step === step);
  }

  search(text) {
    const wanted = text.trim().toLowerCase();
    byId("search").value = text;
    const isMatch = ({ words }) => wanted !== "" && words.some((word) => word.includes(wanted));
    this.matches = this.vertices.filter(isMatch);
    for (const vertex of this.vertices) vertex.element.classList.toggle("match", isMatch(vertex));
    this.drawing.classList.toggle("searching", wanted !== "");
    byId("found").textContent = wanted && `${this.matches.length} found`;
  }

  stepThroughMatches(direction) {
    const { matches } = this;
    if (matches.length === 0) return;
    const last = matches.indexOf(this.pinned);
    const next = last < 0 ? 0 : (last + direction + matches.length) % matches.length;
    byId("found").textContent = `${next + 1} of ${matches.length}`;
    this.reveal(matches[next]);
  }
}
