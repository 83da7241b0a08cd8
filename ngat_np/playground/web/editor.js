// Fields for the features, the labels, the edges and the chosen weight.

import { byId, exact, field, fill, html } from "./dom.js";
import { AXES, linked, NODES, WORDS } from "./example.js";
import { recompute, state } from "./state.js";

const LIMIT = 100;

/** With a decimal point or a decimal comma. "1,000" could be either, so it is no number. @param {string} text */
function numberIn(text) {
  const plain = text.trim().replaceAll("−", "-");
  const isUnclear = !plain || /^[+-]?[1-9]\d*,\d{3}$|[box]/i.test(plain);
  return isUnclear ? Number.NaN : Number(plain.replace(",", "."));
}

/** Let the page follow a field as it is typed in. While its entry is refused, the old value holds. @type {(input: HTMLInputElement, place: () => {name: string, index: number[]}) => HTMLInputElement} */
function editing(input, place) {
  let old = 0;
  const row = () => state.problem.given[place().name][place().index[0]];
  const begin = () => {
    old = row()[place().index[1]];
  };
  input.addEventListener("focus", begin);
  input.addEventListener("blur", () => drawEditor());
  input.addEventListener("input", () => {
    const number = numberIn(input.value);
    const fits = Math.abs(number) <= LIMIT;
    row()[place().index[1]] = fits ? number : old;
    recompute();
    if (fits) return;
    input.setAttribute("aria-invalid", "true");
    fill(
      "refusal",
      `Type a number from −${LIMIT} to ${LIMIT}, such as 1.5. Until then, it stays ${exact(old, 6)}.`,
    );
  });
  input.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    begin();
    drawEditor(true);
  });
  return input;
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
    editing(
      html("input", {
        id: `x-${i}-${f}`,
        type: "text",
        autocomplete: "off",
        "aria-label": `${AXES.word[f]} in ${name}`,
      }),
      () => ({ name: "x", index: [i, f] }),
    ),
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
  editing(field("given"), () => state.chosen);
}

/** The field that is being typed in is left as it is, until its entry is finished. */
export function drawEditor(isFinished = false) {
  const { problem, chosen } = state;
  const show = (/** @type {string} */ id, /** @type {number} */ value) => {
    field(id).removeAttribute("aria-invalid");
    if (isFinished || field(id) !== document.activeElement)
      field(id).value = String(+value.toPrecision(6));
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
