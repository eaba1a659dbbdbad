// The data, and small helpers. Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const sources = new Map(data.sources.map(([file, text]) => [file, text.replace(/^\uFEFF/, "").split(/\r\n?|\n/)]));

// Indexed as in the profile; the order is the one in which data flows.
const PIPES = ["scalar", "vector", "mac", "mte1", "mte2", "mte3", "fixpipe"];
const PIPE_ORDER = [4, 3, 2, 6, 1, 5, 0];

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const greatest = (items, key) => items.reduce((a, b) => (key(b) > key(a) ? b : a));
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const microseconds = (us) => `${us.toFixed(us >= 1000 ? 0 : us >= 1 ? 2 : 3)} µs`;
const pipeColour = (pipe) => `var(--${PIPES[pipe]})`;
const unitName = (unit) => (unit === "both" ? "AI" : unit);
const coreName = (core) => `${unitName(core.unit)} core ${core.index}`;
const busiestPipe = (busy) => greatest(PIPE_ORDER, (pipe) => busy[pipe]);
const placeOf = ({ file, line }) => (file ? `${file.split("/").pop()}:${line}` : "unknown line");

// [unit, cores] for each unit that ran.
function sidesOf(profile) {
  const units = [...new Set(profile.cores.map((core) => core.unit))];
  return units.map((unit) => [unit, profile.cores.filter((core) => core.unit === unit)]);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(id, ...children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

// Parts are [share, colour].
const bar = (parts) =>
  html("div", { class: "bar" }, parts.map(([share, colour]) => html("i", { style: `width:${100 * share}%;background:${colour}` })));

// Without text, hides it.
function tooltip(event, text) {
  const box = byId("tooltip");
  box.hidden = !text;
  if (!text) return;
  box.textContent = text;
  box.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - box.offsetWidth - 20))}px`;
  box.style.top = `${Math.min(event.clientY + 16, innerHeight - box.offsetHeight - 4)}px`;
}
