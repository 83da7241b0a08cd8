// The step's numbers, as tables of buttons.

import { classes, fill, html, revealOnPhone, short } from "./dom.js";
import { AXES } from "./example.js";
import { keyOf } from "./formula.js";
import { axesOf, isGradient, labelOf, meaningOf, onEdges } from "./quantities.js";
import { choose, inputs, isLit, isWrong, state } from "./state.js";
import { listed, STEPS } from "./steps.js";

/** @import {Cell} from "./formula.js" */

// The tables from other steps. Within a step they only gain, so that none moves under the pointer.
let borrowed = { step: 0, names: /** @type {string[]} */ ([]) };

export function drawTables() {
  const { reads, makes } = STEPS[state.step];
  const shown = listed(`${reads} ${makes}`);
  const earlier = borrowed.step === state.step ? borrowed.names : [];
  const needed = new Set([...earlier, ...[state.chosen, ...inputs()].map((cell) => cell.name)]);
  borrowed = { step: state.step, names: [...needed].filter((name) => !shown.includes(name)) };
  fill(
    "tables",
    group("This step reads", listed(reads)),
    group(state.step ? "and makes" : "The weights, which training will change", listed(makes)),
  );
  fill("borrowed", group("From other steps, for the numbers that you chose", borrowed.names));
}

/** @param {string} heading @param {string[]} names */
function group(heading, names) {
  if (!names.length) return undefined;
  const tables = html("div", { class: "row" }, ...names.map(tableOf));
  return html("section", { class: "panel" }, html("h3", {}, heading), tables);
}

/** @param {string} name */
function tableOf(name) {
  const axes = axesOf(name);
  const [rows = [""], columns = [""]] = axes.map((axis) => AXES[axis]);
  const cells = state.sheet.table(name);
  const largest = Math.max(...cells.map((cell) => Math.abs(cell.value)), 1e-9);
  const tabStop = cells.includes(state.chosen) ? state.chosen : cells[0];
  const head = columns.map((text) =>
    html("th", { scope: "col" }, onEdges(name) ? `←${text}` : text),
  );
  const body = rows.map((text, r) => {
    const row = columns.map((_, c) => {
      const cell = state.sheet.find(name, ...[r, c].slice(0, axes.length));
      return html("td", {}, cell ? numberButton(cell, largest, cell === tabStop) : "·");
    });
    return html("tr", {}, html("th", { scope: "row" }, text), ...row);
  });
  return html(
    "table",
    { class: isGradient(name) ? "gradient" : "value", keydown: moveInTable },
    html("caption", { title: meaningOf(name) }, name),
    html("tr", {}, html("td"), ...head),
    ...body,
  );
}

/** @param {Cell} cell @param {number} largest @param {boolean} isTabStop */
function numberButton(cell, largest, isTabStop) {
  const [lit, wrong] = [isLit(cell), isWrong(cell)];
  const spoken = `${labelOf(cell).replace(/[{}]/g, " ")} ${short(cell.value)}`;
  return html(
    "button",
    {
      id: keyOf(cell),
      class: classes({ number: true, lit, wrong }),
      style: `--heat: ${Math.abs(cell.value) / largest}`,
      tabindex: isTabStop ? 0 : -1,
      value: cell.value,
      "aria-pressed": String(cell === state.chosen),
      "aria-label": spoken + (lit ? ", an input" : "") + (wrong ? ", wrong" : ""),
      click: (event) => {
        choose(cell);
        if (event.detail) revealOnPhone("chosen"); // a tap, not a key
      },
    },
    short(cell.value),
  );
}

/** A table is one stop for Tab. The arrows choose within it, and Esc leaves it. @param {KeyboardEvent} event */
function moveInTable(event) {
  const button = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Escape") return button.blur();
  const by = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[
    event.key
  ];
  if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { rows } = /** @type {HTMLTableElement} */ (event.currentTarget);
  let [r, c] = [button.closest("tr")?.rowIndex ?? 0, button.closest("td")?.cellIndex ?? 0];
  let next;
  do {
    [r, c] = [r + by[0], c + by[1]];
    next = rows[r]?.cells[c]?.querySelector("button"); // null where there is no edge
  } while (next === null);
  next?.focus();
  next?.click();
}
