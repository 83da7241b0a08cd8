// The chosen number: its equation, the same filled with numbers, and its line of Python.

import { byId, classes, digitsFor, exact, fill, html, prose } from "./dom.js";
import { keyOf } from "./formula.js";
import { isGradient, labelOf, meaningOf, QUANTITIES } from "./quantities.js";
import { choose, goTo, inputs, isWrong, rightValue, state } from "./state.js";
import { listed, MISTAKES, STEPS } from "./steps.js";

/** @import {Term} from "./formula.js" */

/** Written by source.py. @type {Record<string, {place: string, before: string, line: string, after: string}>} */
const PYTHON = JSON.parse(byId("data").textContent ?? "");

export function drawInspector() {
  const cell = state.chosen;
  const equation = QUANTITIES[cell.name][2];
  const home = STEPS.findIndex(({ makes }) => listed(makes).includes(cell.name));
  const mistaken = MISTAKES[state.mistake]?.at.includes(cell.name);
  // A mistaken sum does not equal its rule, so no "=" may join them.
  const [beforeRule, beforeSum] = mistaken ? ["The rule: ", "With the mistake: "] : ["= ", "= "];
  const digits = cell.formula && "parts" in cell.formula ? digitsFor(cell.formula) : 3;
  byId("inspector").className = `panel ${isGradient(cell.name) ? "gradient" : "value"}`;
  fill(
    "chosen",
    html(
      "h2",
      { id: "chosen-name", tabindex: -1 },
      ...prose(labelOf(cell)),
      ` = ${exact(cell.value)}`,
    ),
    html(
      "p",
      { class: "quiet" },
      `${meaningOf(cell.name)} `,
      home > 0 &&
        home !== state.step &&
        html("button", { class: "link", click: () => goTo(home, cell) }, "Go to its step"),
    ),
    isWrong(cell) &&
      html(
        "p",
        { class: "alarm" },
        `✗ It should be ${exact(rightValue(cell))}. `,
        mistaken
          ? "The mistake is made here: compare the sum with the rule."
          : "It is made from wrong numbers.",
      ),
    html(
      "p",
      { class: "rule" },
      ...prose(
        equation
          ? beforeRule + equation
          : "This number is given. Change it, and all that is made from it follows.",
      ),
    ),
    cell.formula &&
      html(
        "div",
        { id: "filled", class: inputs().length < 4 && digits < 6 && !isWrong(cell) && "roomy" },
        beforeSum,
        ...written(cell.formula, digits),
      ),
  );
  const code = PYTHON[cell.name];
  byId("python").hidden = !code;
  if (!code) return;
  fill("place", code.place, mistaken && ", without the mistake");
  fill("line", code.line.replace(/^ {4}/gm, "").trimEnd());
  fill("function", code.before, html("mark", {}, code.line), code.after);
}

/** A formula, with a button for each number that it reads. @type {(term: Term | string | number, digits: number) => (Node | string)[]} */
function written(term, digits) {
  if (typeof term === "string") return [term];
  if (typeof term === "number") return [exact(term, digits)];
  if ("name" in term) {
    const gradient = isGradient(term.name);
    const click = () => {
      choose(term);
      byId("chosen-name").focus({ preventScroll: true });
    };
    const look = classes({ term: true, wrong: isWrong(term), gradient, value: !gradient });
    const label = html("small", {}, ...prose(labelOf(term)));
    return [
      html(
        "button",
        { class: look, "data-key": keyOf(term), click },
        label,
        exact(term.value, digits),
      ),
    ];
  }
  if (term.shape === "fraction") {
    const halves = term.parts.map((half) => html("span", {}, ...written(half, digits)));
    return [html("span", { class: "fraction" }, ...halves)];
  }
  // Lines break between the terms of a sum, and within one only if it is too long.
  const parts = term.parts.flatMap((part) => written(part, digits));
  return term.shape === "sum" ? parts : [html("span", { class: "together" }, ...parts)];
}
