// Fields for the features, the labels, the edges and the chosen weight.

import { byId, field, fill, html } from "./dom.js";
import { AXES, linked, NODES, WORDS } from "./example.js";
import { recompute, state } from "./state.js";

const LIMIT = 100;

/** Take what is typed, if it is a number. @type {(input: HTMLInputElement, name: string, index: number[]) => void} */
function typed(input, name, [r, c]) {
  const fits = Math.abs(input.valueAsNumber) <= LIMIT;
  input.setAttribute("aria-invalid", String(!fits));
  if (!fits)
    return fill(
      "refusal",
      `Type a number from −${LIMIT} to ${LIMIT}. Until then, the last one holds.`,
    );
  state.problem.given[name][r][c] = input.valueAsNumber;
  recompute();
}

/** @param {number} i @param {number} label */
function relabel(i, label) {
  const labels = state.problem.labels.with(i, label);
  const someLeft = labels.some((y) => y >= 0);
  if (someLeft) state.problem.labels = labels;
  recompute();
  if (!someLeft) fill("refusal", "One node has to keep its label, or there is no loss.");
}

/** @param {number} i @param {number} j */
function toggle(i, j) {
  const { problem } = state;
  const pair = [Math.min(i, j), Math.max(i, j)];
  const others = problem.links.filter((link) => String(link) !== String(pair));
  problem.links = linked(problem, i, j) ? others : [...others, pair];
  recompute();
}

/** @param {number} i */
function fieldsOf(i) {
  const name = AXES.node[i];
  const features = WORDS.map((f) =>
    html("input", {
      id: `x-${i}-${f}`,
      type: "number",
      step: "any",
      "aria-label": `${AXES.word[f]} in ${name}`,
      input: (event) => typed(event.target, "x", [i, f]),
      blur: drawEditor,
    }),
  );
  const label = html(
    "select",
    {
      id: `label-${i}`,
      "aria-label": `label of ${name}`,
      change: (event) => relabel(i, +event.target.value),
    },
    ...["none", ...AXES.topic].map((text, y) => html("option", { value: y - 1 }, text)),
  );
  const edges = NODES.map((j) =>
    i === j
      ? "·"
      : html("input", {
          id: `link-${i}-${j}`,
          type: "checkbox",
          "aria-label": `edge between ${name} and ${AXES.node[j]}`,
          change: () => toggle(i, j),
        }),
  );
  const cells = [...features, label, ...edges].map((one) => html("td", {}, one));
  return html("tr", {}, html("th", { scope: "row" }, name), ...cells);
}

/** The fields are made once, so that typing is never interrupted. */
export function buildEditor() {
  const heads = ["", ...AXES.word, "label", ...AXES.node].map((text) =>
    html("th", { scope: "col" }, text),
  );
  fill("fields", html("tr", {}, ...heads), ...NODES.map(fieldsOf));
  const given = field("given");
  given.addEventListener("input", () => typed(given, state.chosen.name, state.chosen.index));
  given.addEventListener("blur", drawEditor);
}

export function drawEditor() {
  const { problem, chosen } = state;
  const show = (/** @type {string} */ id, /** @type {number} */ value) => {
    field(id).removeAttribute("aria-invalid");
    if (field(id) !== document.activeElement) field(id).value = String(+value.toPrecision(6));
  };
  for (const i of NODES) {
    for (const f of WORDS) show(`x-${i}-${f}`, problem.given.x[i][f]);
    for (const j of NODES) if (i !== j) field(`link-${i}-${j}`).checked = linked(problem, i, j);
    field(`label-${i}`).value = String(problem.labels[i]);
  }
  byId("set").hidden = Boolean(chosen.formula);
  show("given", chosen.value);
  fill("refusal");
}
