// The report of `tenon explain --json`, and shared drawing helpers. The report's strings come from
// the model and are untrusted, so they enter the page only as text nodes, through `fill`.
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);

// Escapes control characters, which would be invisible or would reorder the text around them.
const visible = (text) =>
  String(text).replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (control) => `\\u{${control.charCodeAt(0).toString(16)}}`);

// Children are elements, text, or lists of either. Those that are null or false are left out.
function fill(parent, ...children) {
  for (const child of children.flat(Infinity))
    if (child !== null && child !== false)
      parent.append(child instanceof Node ? child : visible(child));
  return parent;
}

const maker = (namespace) => (tag, attributes = {}, ...children) => {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
};
const html = maker(document.body.namespaceURI);
const svg = maker(byId("drawing").namespaceURI);

const ruler = document.createElement("canvas").getContext("2d");

// Cuts text to fit `room`, in the middle since names differ at the ends. Returns [text, width].
function fitted(text, font, room) {
  ruler.font = `${font} system-ui, sans-serif`;
  const letters = [...visible(text)];
  for (let count = Math.min(letters.length, 60); ; --count) {
    const head = Math.floor(count / 3), gap = count < letters.length ? "…" : "";
    const tail = letters.slice(letters.length - count + head);
    const shown = [...letters.slice(0, head), gap, ...tail].join("");
    const { width } = ruler.measureText(shown);
    if (width <= room || count === 0) return [shown, width];
  }
}

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
const INK = "#1c2330", PALE_INK = "#5b6576";
const PALETTE = ["#0072b2", "#e69f00", "#2bb38c", "#cc79a7", "#56b4e9", "#f0e442", "#d55e00"];
const paint = (colour) =>
  `--fill:${colour};--text:${[INK, PALE_INK, PALETTE[0]].includes(colour) ? "white" : INK}`;
const TRANSFER_PAINT = paint(INK);

function paintOf(backend) {
  const index = report.backends.indexOf(backend);
  if (index >= 0) return paint(PALETTE[index % PALETTE.length]);
  return paint(backend === "core" ? "#d3d8e0" : "white");
}

const swatch = (backend) => html("i", { class: "swatch", style: paintOf(backend) });
const quiet = (...text) => html("span", { class: "quiet" }, text);
const named = (name) => html("span", { class: "name" }, name);

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const distinct = (items) => [...new Set(items)];

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const TENTHS = new Intl.NumberFormat("en", { maximumFractionDigits: 1, roundingMode: "halfEven" });

function byteAmount(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.length; ++unit) bytes /= 1024;
  return `${TENTHS.format(bytes)} ${units[unit]}`;
}
