// What the reader has chosen, and the numbers that follow from it.

import { takeStep, wholePass } from "./backward.js";
import { keepingStill } from "./dom.js";
import { example } from "./example.js";
import { cellsIn, keyOf } from "./formula.js";
import { axesOf, onEdges, onNodes } from "./quantities.js";
import { listed, MISTAKES, STEPS } from "./steps.js";

/** @import {Cell} from "./formula.js" */

const first = wholePass(example());

export const state = {
  problem: example(),
  mistake: "",
  step: 0,
  sheet: first,
  truth: first, // the same pass without the mistake
  chosen: first.at("w0", 0, 0),
  node: 0, // whose neighbourhood is in front
  /** The loss before each of Adam's steps. @type {number[]} */
  losses: [],
};

/** Called after every change. @type {(() => void)[]} */
export const views = [];

/** @param {Cell} cell */
export function choose(cell) {
  state.chosen = cell;
  if (onNodes(cell.name)) state.node = cell.index[0];
  keepingStill(() => {
    for (const draw of views) draw();
  });
}

/** A number of this table to start with, about this node; if an edge, then from a neighbour. @param {string} name */
export function firstCell(name, node = state.node) {
  const cells = state.sheet.table(name).filter(({ index }) => !onNodes(name) || index[0] === node);
  if (onEdges(name)) return cells.find(({ index }) => index[1] !== node) ?? cells[0];
  return cells[axesOf(name)[1] === "dim" ? 1 : 0]; // the example's gradients are larger there
}

/** @param {number} step @param {Cell} [cell] */
export function goTo(step, cell) {
  if (!STEPS[step]) return;
  state.step = step;
  const { main, makes } = STEPS[step];
  const sameEdge = onEdges(main) && onEdges(state.chosen.name);
  const usual = sameEdge ? state.sheet.at(main, ...state.chosen.index) : firstCell(main);
  choose(cell ?? mostWrong(listed(makes)) ?? usual);
}

/** The number that is farthest off, in the first of these tables that has a wrong one. @param {string[]} names */
function mostWrong(names) {
  const error = (/** @type {Cell} */ cell) => Math.abs(cell.value - rightValue(cell));
  const wrong = names.flatMap((name) => state.sheet.table(name).filter(isWrong));
  return wrong.filter(({ name }) => name === wrong[0].name).sort((a, b) => error(b) - error(a))[0];
}

/** Go to where the mistake is made, and there to the number that shows it best. */
export function goToMistake() {
  const { at } = MISTAKES[state.mistake];
  const cell = mostWrong(at);
  goTo(
    STEPS.findIndex(({ makes }) => listed(makes).includes(cell?.name ?? at[0])),
    cell,
  );
}

/** Work everything out again, after an edit. */
export function recompute() {
  state.sheet = wholePass(state.problem, state.mistake);
  state.truth = state.mistake ? wholePass(state.problem) : state.sheet;
  const { name, index } = state.chosen;
  choose(state.sheet.find(name, ...index) ?? firstCell(name));
}

/** @param {number} steps */
export function train(steps) {
  for (let k = 0; k < steps; k++) state.losses.push(takeStep(state.problem, state.mistake));
  recompute();
}

export function reset() {
  Object.assign(state, { problem: example(), mistake: "", losses: [] });
  recompute();
}

/** The numbers that the chosen one was made from. */
export const inputs = () => cellsIn(state.chosen.formula);
/** @param {Cell} cell */
export const isLit = (cell) => inputs().some((input) => keyOf(input) === keyOf(cell));
/** @param {Cell} cell */
export const rightValue = (cell) => state.truth.at(cell.name, ...cell.index).value;
/** @param {Cell} cell */
export const isWrong = (cell) =>
  Math.abs(cell.value - rightValue(cell)) > 1e-13 + 1e-6 * Math.abs(rightValue(cell));
