// Arithmetic that remembers how it was written, so the page shows the very sum that it computed.
// Nothing here differentiates: backward.js states every gradient by hand.

/**
 * @typedef {{value: number, parts: (string | Term)[], shape?: "sum" | "fraction"}} Formula
 * @typedef {{value: number, name: string, index: number[], formula?: Term}} Cell
 * @typedef {Formula | Cell} Term
 */

/** All the numbers of one pass, by the name of their table and their place in it. */
export class Sheet {
  /** @param {{cell: Cell, by: number}} [nudge] One number to push off its value. */
  constructor(nudge) {
    /** @type {Map<string, Cell>} */
    this.cells = new Map();
    this.nudge = nudge;
  }

  /** @param {string} name @param {number[]} index @param {Term | number} source */
  put(name, index, source) {
    const formula = typeof source === "number" ? undefined : source;
    const cell = { name, index, formula, value: formula ? formula.value : Number(source) };
    if (this.nudge && keyOf(this.nudge.cell) === keyOf(cell)) cell.value += this.nudge.by;
    this.cells.set(keyOf(cell), cell);
  }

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

/** The cells that a formula reads. @type {(term?: Term | string) => Cell[]} */
export const cellsIn = (term) =>
  typeof term !== "object" ? [] : "name" in term ? [term] : term.parts.flatMap(cellsIn);

/** @type {(value: number, text?: string) => Formula} */
export const constant = (value, text = String(value)) => ({ value, parts: [text] });

/** @type {(term: Term) => Term} */
const bracket = (term) =>
  "parts" in term && term.shape === "sum" ? { value: term.value, parts: ["(", term, ")"] } : term;

/** @type {(terms: Term[], sign: string) => (string | Term)[]} */
const joined = (terms, sign) => terms.flatMap((term, k) => (k ? [sign, term] : [term]));

/** @type {(terms: Term[]) => Formula} */
export const sum = (terms) => ({
  value: terms.reduce((total, term) => total + term.value, 0),
  parts: joined(terms, " + "),
  shape: terms.length > 1 ? "sum" : undefined,
});

/** @type {(a: Term, b: Term) => Formula} */
export const minus = (a, b) => ({
  value: a.value - b.value,
  parts: [a, " − ", bracket(b)],
  shape: "sum",
});

/** @type {(...terms: Term[]) => Formula} */
export const times = (...terms) => ({
  value: terms.reduce((product, term) => product * term.value, 1),
  parts: joined(terms.map(bracket), " × "),
});

/** @type {(a: Term, b: Term) => Formula} */
export const over = (a, b) => ({ value: a.value / b.value, parts: [a, b], shape: "fraction" });

/** Σ over k of a product. @type {(ks: number[], factors: (k: number) => Term[]) => Formula} */
export const dot = (ks, factors) => sum(ks.map((k) => times(...factors(k))));

/** A function by its name and its result. @type {(name: string, x: Term, value: number) => Formula} */
export const call = (name, x, value) => ({ value, parts: [`${name}(`, x, ")"] });

/** @type {(x: Term) => Formula} */
export const root = (x) => call("√", x, Math.sqrt(x.value));

/** ln of the softmax's entry k, shifted so that exp cannot overflow. @type {(xs: Term[], k: number) => number} */
export function logShare(xs, k) {
  const top = Math.max(...xs.map((x) => x.value));
  return xs[k].value - top - Math.log(xs.reduce((total, x) => total + Math.exp(x.value - top), 0));
}

/** Entry k of the softmax. @type {(xs: Term[], k: number) => Formula} */
export function share(xs, k) {
  const exps = xs.map((x) => call("exp", x, Math.exp(x.value)));
  return { ...over(exps[k], sum(exps)), value: Math.exp(logShare(xs, k)) };
}
