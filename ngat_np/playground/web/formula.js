// Arithmetic that remembers how it was written, so the page shows the very sum that it computed.
// Nothing here differentiates: backward.js states every gradient by hand.

/**
 * @typedef {object} Formula
 * @property {number} value
 * @property {(string | number | Term)[]} parts How it is written.
 * @property {(read: (x: number) => number) => number} redo Its value if each number were read so.
 * @property {"sum" | "fraction"} [shape]
 */
/**
 * @typedef {{value: number, name: string, index: number[], formula?: Term}} Cell
 * @typedef {Formula | Cell} Term
 * @typedef {{cell: Cell, by: number, use?: string}} Nudge One number to push off its value, everywhere or in one use.
 */

/** All the numbers of one pass, by the name of their table and their place in it. */
export class Sheet {
  /** @param {Nudge} [nudge] */
  constructor(nudge) {
    /** @type {Map<string, Cell>} */
    this.cells = new Map();
    this.nudge = nudge;
  }

  /** @param {string} name @param {number[]} index @param {Term | number} source */
  put(name, index, source) {
    const formula = typeof source === "number" ? undefined : source;
    const cell = { name, index, formula, value: formula ? formula.value : Number(source) };
    this.cells.set(keyOf(cell), this.usedFor(undefined, cell));
  }

  /** The cell as one of its uses reads it. @type {(use: string | undefined, cell: Cell) => Cell} */
  usedFor = (use, cell) =>
    this.nudge && this.nudge.use === use && keyOf(this.nudge.cell) === keyOf(cell)
      ? { ...cell, value: cell.value + this.nudge.by }
      : cell;

  /** @type {(name: string, ...index: number[]) => Cell | undefined} */
  find = (name, ...index) => this.cells.get(keyOf({ name, index }));

  /** @type {(name: string, ...index: number[]) => Cell} */
  at = (name, ...index) => {
    const cell = this.find(name, ...index);
    if (!cell) throw new Error(`there is no ${name}[${index}]`);
    return cell;
  };

  /** @param {string} name */
  table(name) {
    return [...this.cells.values()].filter((cell) => cell.name === name);
  }
}

/** @param {{name: string, index: number[]}} cell */
export const keyOf = (cell) => `${cell.name}:${cell.index}`;

/** The cells that a formula reads. @type {(term?: Term | string | number) => Cell[]} */
export const cellsIn = (term) =>
  typeof term !== "object" ? [] : "name" in term ? [term] : term.parts.flatMap(cellsIn);

/** @type {(term: Term, read: (x: number) => number) => number} */
export const redone = (term, read) => ("name" in term ? read(term.value) : term.redo(read));

/** f of some terms, and how that is written. @type {(terms: Term[], f: (...xs: number[]) => number, parts: Formula["parts"], shape?: Formula["shape"]) => Formula} */
const formula = (terms, f, parts, shape) => ({
  value: f(...terms.map((term) => term.value)),
  redo: (read) => f(...terms.map((term) => redone(term, read))),
  parts,
  shape,
});

/** @type {(value: number, text?: string) => Formula} */
export const constant = (value, text = String(value)) => formula([], () => value, [text]);

/** A number that is in no table, and is rounded when it is written. @type {(value: number) => Formula} */
export const rounded = (value) => ({ value, redo: (read) => read(value), parts: [value] });

/** @type {(term: Term) => Term} */
const bracket = (term) =>
  "parts" in term && term.shape === "sum" ? formula([term], (x) => x, ["(", term, ")"]) : term;

/** @type {(terms: Term[], sign: string) => (string | Term)[]} */
const joined = (terms, sign) => terms.flatMap((term, k) => (k ? [sign, term] : [term]));

/** @type {(terms: Term[]) => Formula} */
export const sum = (terms) =>
  formula(
    terms,
    (...xs) => xs.reduce((a, b) => a + b, 0),
    joined(terms, " + "),
    terms.length > 1 ? "sum" : undefined,
  );

/** @type {(a: Term, b: Term) => Formula} */
export const minus = (a, b) => formula([a, b], (x, y) => x - y, [a, " − ", bracket(b)], "sum");

/** @type {(...terms: Term[]) => Formula} */
export const times = (...terms) =>
  formula(terms, (...xs) => xs.reduce((a, b) => a * b, 1), joined(terms.map(bracket), " × "));

/** @type {(a: Term, b: Term) => Formula} */
export const over = (a, b) => formula([a, b], (x, y) => x / y, [a, b], "fraction");

/** Σ over k of a product. @type {(ks: number[], factors: (k: number) => Term[]) => Formula} */
export const dot = (ks, factors) => sum(ks.map((k) => times(...factors(k))));

/** @type {(name: string, x: Term, f: (x: number) => number) => Formula} */
export const call = (name, x, f) => formula([x], f, [`${name}(`, x, ")"]);

/** @type {(x: Term) => Formula} */
export const root = (x) => call("√", x, Math.sqrt);

/** @type {(x: Term) => Formula} */
export const exp = (x) => call("exp", x, Math.exp);

/** ln of the softmax's entry k, shifted so that exp cannot overflow. @type {(xs: number[], k: number) => number} */
function logShare(xs, k) {
  const top = Math.max(...xs);
  return xs[k] - top - Math.log(xs.reduce((total, x) => total + Math.exp(x - top), 0));
}

/** Entry k of the softmax. @type {(xs: Term[], k: number) => Formula} */
export const share = (xs, k) =>
  formula(
    xs,
    (...values) => Math.exp(logShare(values, k)),
    [exp(xs[k]), sum(xs.map(exp))],
    "fraction",
  );

/** −ln p, where p is entry k of the softmax of xs. A p that has rounded to 0 is left out of it. @type {(p: Cell, xs: Term[], k: number) => Formula} */
export const surprise = (p, xs, k) =>
  p.value > 1e-300
    ? call("−ln", p, (x) => -Math.log(x))
    : formula(xs, (...values) => -logShare(values, k), [
        "(ln(",
        sum(xs.map(exp)),
        ") − ",
        xs[k],
        ")",
      ]);
