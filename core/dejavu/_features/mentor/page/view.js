// Draws the graph. History text reaches the page only through `textContent`.

const POLL_MS = 2000, FLASH_MS = 1600, CAPTION_MS = 2000, REFIT_MS = 2500, FLASH_ZOOM = 1.35;
const SIZES = { Learner: 32, Concept: 22, Session: 18, Mistake: 18 };
const LABEL_CHARS = 26, LETTER_WIDTH = 10, CROWDED_EDGES = 40, MARGIN = 125;
const UNLISTED_FIELDS = ["id", "label", "key", "signature"];
const byId = id => document.getElementById(id);
const view = byId("view"), camera = byId("camera");
let nodes = new Map(), edges = [], kept = null, newestLink = null, eye = { x: 0, y: 0, zoom: 1 }, isSteered = false;

function add(parent, tag, text = "", className = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  element.textContent = text;
  element.setAttribute("class", className);
  return parent.appendChild(element);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

function show(graph) {
  const before = nodes, isFirst = newestLink === null;
  nodes = new Map(graph.nodes.map(fields => {
    const { x, y } = before.get(fields.id) ?? {};
    const label = shortLabel(fields.label) + (fields.kind === "Skill" ? ` ${fields.mastery_weight.toFixed(2)}` : "");
    const width = 40 + LETTER_WIDTH * label.length;
    return [fields.id, { fields, label, width, x, y, size: SIZES[fields.kind] ?? 15 + 30 * fields.mastery_weight }];
  }));
  edges = graph.edges.map(edge => ({ ...edge, from: nodes.get(edge.source), to: nodes.get(edge.target) }));
  layOut([...nodes.values()], edges);
  for (const id of ["nodes", "edges", "lines"]) byId(id).replaceChildren();
  edges.forEach(drawEdge);
  nodes.forEach(drawNode);
  place();
  point(nodes.get(kept));
  view.classList.toggle("crowded", edges.length > CROWDED_EDGES);
  for (const line of graph.lines) add(byId("lines"), "p", line);
  const part = nodes.size < graph.total.nodes ? `; ${nodes.size} nodes are drawn` : "";
  byId("counts").textContent = `${graph.total.nodes} nodes, ${graph.total.edges} edges${part}`;

  const fresh = isFirst ? [] : edges.filter(edge => edge.serial > newestLink);
  newestLink = graph.newest_link;
  if (fresh.length) flash(fresh);
  else if (!isSteered) fit(!isFirst);
}

function drawEdge(edge) {
  edge.element = add(byId("edges"), "g", "", `edge ${edge.kind}`);
  add(edge.element, "line");
  add(edge.element, "text", edge.kind);
}

function drawNode(node) {
  const { fields, label } = node;
  const state = fields.resolved ? "resolved" : fields.status ?? "";
  node.element = add(byId("nodes"), "g", "", `node ${fields.kind} ${state}`);
  set(node.element, { tabindex: 0, "data-id": fields.id });
  set(add(node.element, "circle"), { r: node.size });
  set(add(node.element, "text", label), { y: node.size + 18 });
  node.element.onpointerenter = node.element.onfocus = () => point(node);
  node.element.onpointerleave = node.element.onblur = () => point(nodes.get(kept));
}

// An error's file and line would fill the label.
function shortLabel(label) {
  const letters = [...label.replace(/^\S+[:(]\d+\S* (?=\S)/, "")];
  return letters.slice(0, LABEL_CHARS).join("") + (letters.length > LABEL_CHARS ? "…" : "");
}

function place() {
  for (const node of nodes.values()) set(node.element, { transform: `translate(${node.x} ${node.y})` });
  for (const { from, to, element } of edges) {
    const x = to.x - from.x, y = to.y - from.y, reach = 1 - (to.size + 3) / (Math.hypot(x, y) || 1);
    set(element.firstChild, { x1: from.x, y1: from.y, x2: from.x + x * reach, y2: from.y + y * reach });
    set(element.lastChild, { x: from.x + x / 2, y: from.y + y / 2 });
  }
}

function point(node) {
  const near = new Set(edges.filter(edge => edge.from === node || edge.to === node).flatMap(it => [it, it.from, it.to]));
  for (const it of [...edges, ...nodes.values()]) it.element.classList.toggle("near", near.has(it) || it === node);
  view.classList.toggle("pointing", Boolean(node));
  byId("fields").replaceChildren();
  for (const [name, value] of Object.entries(node?.fields ?? {})) {
    const text = Array.isArray(value) ? value.join("\n") : String(value ?? "");
    if (!text || UNLISTED_FIELDS.includes(name)) continue;
    add(byId("fields"), "dt", name.replaceAll("_", " "));
    add(byId("fields"), "dd", text);
  }
}

function look(at, glides = false) {
  eye = at;
  camera.classList.toggle("gliding", glides);
  const left = view.clientWidth / 2 - eye.x * eye.zoom, top = view.clientHeight / 2 - eye.y * eye.zoom;
  camera.style.transform = `translate(${left}px, ${top}px) scale(${eye.zoom})`;
}

function fit(glides) {
  isSteered = false;
  if (!nodes.size) return;
  const [xs, ys] = ["x", "y"].map(axis => [...nodes.values()].map(node => node[axis]).sort((a, b) => a - b));
  const width = xs.at(-1) - xs[0] + 2 * MARGIN, height = ys.at(-1) - ys[0] + MARGIN;
  const zoom = Math.min(1.15, view.clientWidth / width, view.clientHeight / height);
  look({ x: (xs[0] + xs.at(-1)) / 2, y: (ys[0] + ys.at(-1)) / 2, zoom }, glides);
}

function flash(links) {
  const { from, to } = links.reduce((a, b) => (a.serial > b.serial ? a : b));
  for (const link of links) link.element.classList.add("new");
  byId("caption").textContent = `New family link: ${from.fields.concept} ↔ ${to.fields.concept} (${from.fields.failure_class})`;
  look({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, zoom: FLASH_ZOOM }, true);
  setTimeout(() => links.forEach(link => link.element.classList.remove("new")), FLASH_MS);
  setTimeout(() => byId("caption").replaceChildren(), CAPTION_MS);
  setTimeout(() => fit(true), REFIT_MS);
}

view.onpointerdown = down => {
  kept = down.target.closest(".node")?.dataset.id ?? null;
  const node = nodes.get(kept);
  point(node);
  view.onpointermove = move => {
    if (!move.buttons) return void (view.onpointermove = null);
    const x = move.movementX / eye.zoom, y = move.movementY / eye.zoom;
    isSteered = true;
    if (!node) return look({ ...eye, x: eye.x - x, y: eye.y - y });
    node.x += x;
    node.y += y;
    place();
  };
};
view.onwheel = wheel => {
  wheel.preventDefault();
  isSteered = true;
  look({ ...eye, zoom: Math.min(4, Math.max(0.02, eye.zoom * Math.exp(-wheel.deltaY / 600))) });
};
view.ondblclick = () => fit(true);
window.onresize = () => (isSteered ? look(eye) : fit(false));

async function follow(shown) {
  try {
    const text = await (await fetch("/api/graph")).text(), graph = JSON.parse(text);
    if (graph.error) throw new Error(graph.error);
    if (text !== shown) show(graph);
    shown = text;
  } catch (error) {
    byId("counts").textContent = `Not live: ${error.message}`;
    shown = "";
  }
  setTimeout(follow, POLL_MS, shown);
}

for (const kind of ["Learner", "Concept", "Skill", "Session", "Mistake", "SAME_FAMILY_AS", "RELATED_TO"]) {
  add(byId("legend"), "li", { Mistake: "Mistake (hollow: resolved)" }[kind] ?? kind, kind);
}
const embedded = JSON.parse(byId("graph").textContent);
if (embedded) show(embedded);
else follow("");
