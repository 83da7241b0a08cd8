// The small problem on the page: five papers, three words, two topics, and the first weights.

/**
 * @typedef {object} Problem
 * @property {Record<string, number[][]>} given The features x, and the four weight matrices.
 * @property {number[]} labels The topic of each node, or -1 where it is not known.
 * @property {number[][]} links Pairs of nodes, the lower one first.
 * @property {{steps: number, means: Record<string, number>}} adam Its running means, by cell.
 */

/** What the rows and columns of the tables are called. @type {Record<string, string[]>} */
export const AXES = {
  node: ["A", "B", "C", "D", "E"],
  word: ["proof", "data", "gene"],
  topic: ["maths", "bio"],
  dim: ["0", "1"],
  layer: ["0", "1"],
  head: [""],
};
export const [NODES, WORDS, TOPICS, DIMS, LAYERS] = ["node", "word", "topic", "dim", "layer"].map(
  (axis) => [...AXES[axis].keys()],
);
export const WEIGHTS = ["w0", "w1", "theta", "wc"];

/** The weights are picked so that training goes well, and each mistake shows. @returns {Problem} */
export const example = () => ({
  given: {
    x: [
      [2, 2, 0],
      [3, 0, 1],
      [0, 1, 2],
      [1, 2, 2],
      [1, 1, 1],
    ],
    w0: [
      [0.6, -0.2],
      [0.5, 0.6],
      [0.2, 0.3],
    ],
    w1: [
      [0.6, -0.2],
      [-0.4, 1],
    ],
    theta: [[0.5], [-0.5]],
    wc: [
      [0.1, 0.5],
      [-0.7, 1],
    ],
  },
  labels: [0, 0, 1, 1, -1],
  links: [
    [0, 1],
    [0, 2],
    [2, 3],
    [3, 4],
    [0, 4],
  ],
  adam: { steps: 0, means: {} },
});

/** @type {(problem: Problem, i: number, j: number) => boolean} */
export const linked = (problem, i, j) =>
  problem.links.some(([a, b]) => a === Math.min(i, j) && b === Math.max(i, j));

/** A node and its neighbours. @type {(problem: Problem, i: number) => number[]} */
export const around = (problem, i) => NODES.filter((j) => i === j || linked(problem, i, j));

/** Call `visit` with every pair. @type {(rows: number[], columns: number[], visit: (r: number, c: number) => void) => void} */
export function each(rows, columns, visit) {
  for (const r of rows) for (const c of columns) visit(r, c);
}

/** Call `visit` with every edge j → i. @type {(problem: Problem, visit: (i: number, j: number) => void) => void} */
export function eachEdge(problem, visit) {
  for (const i of NODES) for (const j of around(problem, i)) visit(i, j);
}
