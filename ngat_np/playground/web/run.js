// One node of a saved run. saved_run.py worked the numbers out; this only draws them.

import {
  byId,
  exact,
  fill,
  html,
  onArrows,
  revealOnPhone,
  signed,
  svg,
  themeButton,
} from "./dom.js";

/**
 * @typedef {{name: string, value: number}} Item
 * @typedef {{top: Item[], more: number, grouped?: number}} Ranking The largest, how many are smaller, and how many were left out only in groups.
 * @typedef {Item & {hops: number, features?: Ranking}} Influence
 * @typedef {{name: string, itself: boolean, predicted: string, weight: number | null, attention: number[]}} Edge
 * @typedef {object} Run
 * @property {string} id
 * @property {string} predicted
 * @property {string} about
 * @property {string} truth
 * @property {Ranking} classes
 * @property {number[]} layers
 * @property {{top: Edge[], more: number, rest: number[], order: string}} edges
 * @property {{lead: string, nodes: Omit<Ranking, "top"> & {top: Influence[]}, features: Ranking, hasConstant: boolean}} effects
 */

/** @type {Run} */
const RUN = JSON.parse(byId("data").textContent ?? "");
const DEPTH = RUN.edges.rest.length; // layers with attention over neighbours

/** @param {number} n @param {string} noun */
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
/** @param {number} p */
const percent = (p) => `${(100 * p).toFixed(1)}%`;
/** With three digits, however small a hub's shares are. @param {number} p */
const portion = (p) => `${(100 * p).toPrecision(3)}%`;
/** The user's text, kept apart from ours even if it runs from right to left. @param {string} text */
const theirs = (text) => html("bdi", {}, text);
/** @param {string} name @param {string} note */
const labelled = (name, note) =>
  html(
    "span",
    { class: "label" },
    theirs(name),
    " ",
    html("small", {}, note && `(${note})`), // or node 2, 1 edge away, would read as 21
  );

/** A bar between two places on a track from 0 to 1. @type {(from: number, to: number, text: string) => Element[]} */
function bar(from, to, text) {
  const style = `left: ${100 * Math.min(from, to)}%; width: ${100 * Math.abs(to - from)}%`;
  const track = html(
    "span",
    { class: "track" },
    html("i", { style, class: to < from && "against" }),
  );
  return [track, html("span", { class: "amount" }, text)];
}

/** A bar to the right or the left of the middle. @param {Item} item @param {Item[]} all */
function signedBar({ value }, all) {
  const largest = Math.max(...all.map((item) => Math.abs(item.value)));
  return bar(0.5, 0.5 + value / (2 * largest), signed(value));
}

/** @param {Ranking} ranking @param {string} noun */
const notShown = ({ top, more, grouped }, noun) =>
  (top.length ? "" : `No single ${noun} has an effect. `) +
  (more ? `Not shown: ${counted(more, noun)} with a smaller effect. ` : "") +
  (grouped
    ? `To save time, ${counted(grouped, `other ${noun}`)} were left out only in groups.`
    : "");

function drawPrediction() {
  const { classes, layers } = RUN;
  document.title = `${RUN.id}: predicted ${RUN.predicted}`;
  fill("about", RUN.about);
  fill(
    "headline",
    html("span", {}, "Node "),
    theirs(RUN.id),
    html("span", {}, " is predicted to be "),
    theirs(RUN.predicted),
  );
  fill("truth", RUN.truth);
  const row = (/** @type {Element} */ label, /** @type {number} */ share) =>
    html("div", { class: "bar" }, label, ...bar(0, share, percent(share)));
  fill("classes", ...classes.top.map(({ name, value }) => row(labelled(name, ""), value)));
  fill("classes-note", classes.more ? `Not shown: ${classes.more} less likely.` : "");
  const reach = (/** @type {number} */ k) =>
    k ? `up to ${counted(k, "edge")} away` : "its own features";
  fill("layers", ...layers.map((share, k) => row(labelled(`layer ${k}`, reach(k)), share)));
  fill("layers-note", layers.length ? "" : "This model reports no attention over layers.");
}

let layer = 0; // 0 is the mean over the layers

/** @param {number} k */
function showLayer(k) {
  layer = Math.max(0, Math.min(DEPTH, k));
  const { top, more, rest, order } = RUN.edges;
  const inLayer = (/** @type {number[]} */ values) =>
    layer ? values[layer - 1] : values.reduce((a, b) => a + b, 0) / DEPTH;
  const buttons = Array.from({ length: DEPTH && DEPTH + 1 }, (_, n) =>
    html(
      "button",
      { id: `layer-${n}`, "aria-pressed": String(n === layer), click: () => showLayer(n) },
      n ? `layer ${n}` : "mean",
    ),
  );
  const largest = Math.max(...top.flatMap(({ attention }) => attention), 1e-9);
  const sources = top.map(({ name, itself, predicted, weight, attention }) => {
    const note = `${itself ? "itself" : `predicted ${predicted}`}${weight === null ? "" : `, edge weight ${exact(weight)}`}`;
    return html(
      "div",
      { class: "source" },
      labelled(name, note),
      html("span", { class: "amount" }, DEPTH ? portion(inLayer(attention)) : ""),
    );
  });
  const curves = top.map(({ attention }) =>
    svg("path", { "stroke-width": DEPTH ? 0.5 + (9 * inLayer(attention)) / largest : 1.5 }),
  );
  fill("switch", ...buttons);
  fill(
    "fan",
    html("div", {}, ...sources),
    svg(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
      ...curves,
    ),
    html("div", { class: "arrow" }),
    html("div", { class: "target label" }, theirs(RUN.id)),
  );
  bendCurves();
  const degree = top.length + more;
  fill(
    "edges-note",
    DEPTH
      ? `Equal shares would be ${portion(1 / degree)} each. `
      : "This model reports no attention over neighbours. ",
    more > 0 &&
      `These are the strongest by ${order}. Not shown: ${more.toLocaleString("en")} of ${counted(degree, "edge")}`,
    more > 0 && (DEPTH ? `, with ${portion(inLayer(rest))} of the attention.` : "."),
  );
}

/** Each curve starts at its row, whose height depends on how its name wraps. */
function bendCurves() {
  const [rows, curves] = [".source", "path"].map((css) => byId("fan").querySelectorAll(css));
  const whole = byId("fan").getBoundingClientRect();
  rows.forEach((row, n) => {
    const { top, height } = row.getBoundingClientRect();
    const from = (top + height / 2 - whole.top) / whole.height;
    curves[n].setAttribute("d", `M0,${from}C0.55,${from} 0.4,0.5 1,0.5`);
  });
}

/** @param {Influence} [only] The node whose features to show, if not those of all. */
function showEffects(only) {
  const { lead, nodes, hasConstant } = RUN.effects;
  const features = only?.features ?? RUN.effects.features;
  fill(
    "method",
    "Each node in turn is left out, and the model runs again. A bar is how much ",
    html("b", {}, theirs(lead)),
    " falls then, so + marks a node that raises it. The node itself loses only its features.",
    nodes.top.some((node) => node.features) && " Click a framed node for its features.",
  );
  const rows = nodes.top.map((node, n) => {
    const where = node.hops ? `${counted(node.hops, "edge")} away` : "itself";
    const click = () => {
      showEffects(node === only ? undefined : node);
      revealOnPhone("features-panel");
    };
    const attributes = {
      id: `influence-${n}`,
      class: "bar",
      "aria-pressed": String(node === only),
      click,
    };
    return html(
      node.features ? "button" : "div",
      node.features ? attributes : { class: "bar" },
      labelled(node.name, node.hops < 0 ? "no path leads here" : where),
      ...signedBar(node, nodes.top),
    );
  });
  fill("nodes", ...rows);
  fill("nodes-note", notShown(nodes, "node"));
  fill(
    "whose",
    ...(only
      ? [
          "Each feature in turn is set to 0 in node ",
          html("b", {}, theirs(only.name)),
          " alone. Click it again for all nodes.",
        ]
      : ["Each feature in turn is set to 0 in all nodes."]),
  );
  fill(
    "features",
    ...features.top.map((item) =>
      html("div", { class: "bar" }, labelled(item.name, ""), ...signedBar(item, features.top)),
    ),
  );
  fill("features-note", notShown(features, "feature"));
  byId("constant").hidden = !hasConstant || !features.top.some(({ name }) => name === "constant");
}

themeButton();
onArrows((by) => showLayer(layer + by));
drawPrediction();
showLayer(0);
new ResizeObserver(bendCurves).observe(byId("fan"));
showEffects();
