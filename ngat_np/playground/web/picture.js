// The graph, with the step's numbers on its nodes and edges.

import { byId, classes, exact, fill, html, short, svg } from "./dom.js";
import { AXES, NODES } from "./example.js";
import { isGradient, onEdges, onNodes } from "./quantities.js";
import { choose, firstCell, inputs, isWrong, state } from "./state.js";
import { STEPS } from "./steps.js";

/** @import {Cell} from "./formula.js" */

// A pentagon, so that no edge that the reader adds runs through a node.
const PLACES = [
  [250, 78],
  [60, 178],
  [136, 322],
  [364, 322],
  [440, 178],
];
const HALF_WIDTH = 56;

// Where the picture is small, its letters are drawn larger, and a node's numbers one below the other.
const SMALL = matchMedia("(max-width: 1150px)");
const halfHeight = () => (SMALL.matches ? 35 : 22);
const zoom = () => (SMALL.matches ? 1.5 : 1);
SMALL.addEventListener("change", drawPicture);

export function drawPicture() {
  byId("picture").setAttribute("viewBox", SMALL.matches ? "0 -14 500 428" : "0 0 500 400");
  byId("picture").style.fontSize = `${14 * zoom()}px`;
  const step = STEPS[state.step];
  const inPlay = [state.chosen, ...inputs()];
  const name = inPlay.find((cell) => onEdges(cell.name))?.name ?? step.edges ?? "a";
  const lit = new Set(inPlay.filter((cell) => onEdges(cell.name)).map((cell) => `${cell.index}`));
  const numbered = Boolean(step.edges || lit.size || state.losses.length || step.id === "adam");
  // What is in front: the edges of the chosen number's sum, or else those into its node.
  const inFront = (/** @type {Cell} */ { index }) =>
    numbered && (lit.size > 1 ? lit.has(`${index}`) : index[0] === state.node);
  const cells = state.sheet.table(name);
  const largest = Math.max(...cells.map((cell) => Math.abs(cell.value)), 1e-9);
  const size = (/** @type {Cell} */ cell) =>
    !numbered ? 0.15 : Math.abs(cell.value) / (name === "a" ? 0.7 : largest);
  fill(
    "picture",
    ...cells.map((cell) => edgeOf(cell, size(cell), inFront(cell))),
    ...NODES.map((i) => nodeOf(i, inPlay)),
    ...cells
      .filter(inFront)
      .map((cell) => tagOf(cell, lit.has(`${cell.index.toReversed()}`) && lit.size > 1)),
  );
  const flow = isGradient(step.edges ?? "") ? "the gradient runs against the arrows" : "";
  fill(
    "legend",
    html("span", {}, "in the nodes: ", html("code", {}, step.nodes)),
    numbered && html("span", {}, "on the edges: ", html("code", {}, name)),
    flow ? html("span", { class: "gradient key" }, html("b", {}, "‹‹‹ "), flow) : undefined,
  );
}

/** Points along the edge j → i, from one card's rim to the other's. @param {number[]} index */
function route([i, j], bow = 16) {
  const [[x0, y0], [x1, y1]] = [PLACES[j], PLACES[i]];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const outward = y0 > 250 ? 1 : -1;
  const aside = SMALL.matches ? (x0 - 250) / 10 : 0; // so that a loop's large number covers no other
  const points = Array.from({ length: 101 }, (_, k) => {
    const t = k / 100;
    const turn = 2 * Math.PI * t;
    if (i === j)
      return [
        x0 + aside - 23 * Math.sin(turn),
        y0 + outward * (halfHeight() + 16 - 23 * Math.cos(turn)),
      ];
    const bend = (4 * bow * t * (1 - t)) / length;
    return [x0 + (x1 - x0) * t + (y1 - y0) * bend, y0 + (y1 - y0) * t - (x1 - x0) * bend];
  });
  return points.filter(([x, y]) =>
    [i, j].every(
      (k) =>
        Math.abs(x - PLACES[k][0]) > HALF_WIDTH + 3 ||
        Math.abs(y - PLACES[k][1]) > halfHeight() + 3,
    ),
  );
}

/** A shape at `to`, turned away from `from`. @type {(kind: string, d: string, from: number[], to: number[]) => SVGElement} */
function pointer(kind, d, from, to) {
  const angle = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  return svg("path", { class: kind, d, transform: `translate(${to}) rotate(${angle})` });
}

/** @param {Cell} cell @param {number} size @param {boolean} front */
function edgeOf(cell, size, front) {
  const points = route(cell.index);
  const last = points.length - 1;
  const d = `M${points.slice(0, -3).join("L")}`;
  const { edges } = STEPS[state.step];
  const back = isGradient(edges ?? "");
  const [target, source] = cell.index.map((k) => AXES.node[k]);
  return svg(
    "g",
    {
      ...pressable(`edge-${source}-${target}`, `edge from ${source} to ${target}`, () =>
        choose(cell),
      ),
      class: classes({ edge: true, front, flowing: edges, gradient: back, value: !back }),
      style: `--width: ${1.2 + 5 * Math.min(size, 1)}px`,
    },
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d }),
    pointer("head", "M1,0L-12,6L-12,-6Z", points[last - 5], points[last]),
    front &&
      edges !== undefined &&
      svg("path", { class: "flow", d: `M${points.slice(back ? 13 : 0, -7).join("L")}` }),
    ...(front && back ? [1, 6] : []).map((k) =>
      pointer("chevron", "M-7,-7L0,0L-7,7", points[k + 4], points[k]),
    ),
  );
}

/** The number on an edge, or beside it if the edge back has one too. @param {Cell} cell @param {boolean} beside */
function tagOf(cell, beside) {
  const points = beside ? route(cell.index, 27 * zoom()) : route(cell.index);
  const [x, y] = points[Math.floor(points.length / 2)];
  const [chosen, wrong, gradient] = [cell === state.chosen, isWrong(cell), isGradient(cell.name)];
  return svg(
    "g",
    {
      class: classes({ tag: true, chosen, wrong, gradient, value: !gradient }),
      transform: `translate(${x},${y})`,
      click: () => choose(cell),
    },
    svg("rect", { x: -27, y: -10, width: 54, height: 20, rx: 10, transform: `scale(${zoom()})` }),
    svg("text", { y: 4.5 * zoom() }, short(cell.value)),
  );
}

/** @param {number} i @param {Cell[]} inPlay */
function nodeOf(i, inPlay) {
  const { nodes, main } = STEPS[state.step];
  const cells = state.sheet.table(nodes).filter(({ index }) => index[0] === i);
  const numbers = cells.map(({ value }) => (nodes === "x" ? exact(value) : short(value)));
  const lines = SMALL.matches && nodes !== "x" ? numbers : [numbers.join("\u2002")];
  const lineAt = (/** @type {number} */ k) =>
    (SMALL.matches ? 21 : 18) * (k - lines.length / 2) + 5 * zoom();
  const topic = AXES.topic[state.problem.labels[i]] ?? "no label";
  const isHere = (/** @type {Cell} */ cell) =>
    onNodes(cell.name) && !onEdges(cell.name) && cell.index[0] === i;
  const chosen = onNodes(state.chosen.name) && state.node === i;
  const gradient = isGradient(nodes);
  const pick = () => choose(firstCell(onNodes(main) ? main : nodes, i));
  return svg(
    "g",
    {
      ...pressable(`node-${AXES.node[i]}`, `node ${AXES.node[i]}, ${topic}`, pick),
      class: classes({ node: true, chosen, lit: inPlay.some(isHere), gradient, value: !gradient }),
      transform: `translate(${PLACES[i]})`,
    },
    svg("rect", {
      x: -HALF_WIDTH,
      y: -halfHeight(),
      width: 2 * HALF_WIDTH,
      height: 2 * halfHeight(),
      rx: 11,
    }),
    svg("text", { y: lineAt(0) }, svg("tspan", { class: "name" }, AXES.node[i]), ` ${topic}`),
    ...lines.map((line, k) =>
      svg(
        "text",
        { y: lineAt(k + 1), class: classes({ numbers: true, wrong: cells.some(isWrong) }) },
        line,
      ),
    ),
  );
}

/** What makes a shape a button. @param {string} id @param {string} label @param {() => void} click */
function pressable(id, label, click) {
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click();
  };
  return { id, role: "button", tabindex: 0, "aria-label": label, click, keydown };
}
