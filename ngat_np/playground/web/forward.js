// P-NGAT with two layers and one head, a number at a time. An edge j → i has the index [i, j].

import { around, DIMS, each, eachEdge, LAYERS, NODES, TOPICS, WORDS } from "./example.js";
import { call, constant, dot, over, root, Sheet, share, sum, surprise } from "./formula.js";

/** @import {Problem} from "./example.js" */
/** @import {Nudge, Term} from "./formula.js" */

export const ROOT_D = constant(Math.sqrt(DIMS.length), `√${DIMS.length}`);
export const NO_DIRECTION = constant(0, "0, since a zero vector has no direction");

/** @param {number} x */
export const leakySlope = (x) => (x > 0 ? 1 : 0.2);
/** @param {Term} x */
const leaky = (x) => call("σ", x, (value) => leakySlope(value) * value);
/** @param {Term} x */
const relu = (x) => call("relu", x, (value) => Math.max(value, 0));

/** @param {Problem} problem @param {Nudge} [nudge] */
export function forward(problem, nudge) {
  const sheet = new Sheet(nudge);
  const { at } = sheet;
  const put = sheet.put.bind(sheet);
  // z and h0 are used twice, and each use has a gradient of its own, which a nudge can test.
  /** @type {(use: string, name: string) => (i: number, k: number) => Term} */
  const used = (use, name) => (i, k) => sheet.usedFor(use, at(name, i, k));
  const [scored, message] = [used("score", "z"), used("message", "z")];
  const merged = LAYERS.map((l) => used("merge", `h${l}`));
  for (const [name, rows] of Object.entries(problem.given)) {
    each([...rows.keys()], [...rows[0].keys()], (r, c) => put(name, [r, c], rows[r][c]));
  }

  // Embed, and transform
  each(NODES, DIMS, (i, k) => {
    put(
      "pre",
      [i, k],
      dot(WORDS, (f) => [at("x", i, f), at("w0", f, k)]),
    );
    put("h0", [i, k], relu(at("pre", i, k)));
  });
  each(NODES, DIMS, (i, k) =>
    put(
      "z",
      [i, k],
      dot(DIMS, (q) => [at("h0", i, q), at("w1", q, k)]),
    ),
  );

  // Cosine
  for (const i of NODES) {
    put("norm", [i], root(dot(DIMS, (k) => [scored(i, k), scored(i, k)])));
    const norm = at("norm", i);
    for (const k of DIMS) put("u", [i, k], norm.value ? over(scored(i, k), norm) : NO_DIRECTION);
  }
  eachEdge(problem, (i, j) =>
    put(
      "s",
      [i, j],
      dot(DIMS, (k) => [at("u", i, k), at("u", j, k)]),
    ),
  );

  // Softmax, and mix
  eachEdge(problem, (i, j) => {
    const scores = around(problem, i).map((k) => at("s", i, k));
    put("a", [i, j], share(scores, around(problem, i).indexOf(j)));
  });
  each(NODES, DIMS, (i, k) => {
    put(
      "mix",
      [i, k],
      dot(around(problem, i), (j) => [at("a", i, j), message(j, k)]),
    );
    put("h1", [i, k], relu(at("mix", i, k)));
  });

  // Attention over layers
  each(NODES, LAYERS, (i, l) => {
    put(
      "t",
      [i, l],
      over(
        dot(DIMS, (k) => [merged[l](i, k), at("theta", k, 0)]),
        ROOT_D,
      ),
    );
  });
  each(NODES, LAYERS, (i, l) =>
    put(
      "c",
      [i, l],
      share(
        LAYERS.map((q) => leaky(at("t", i, q))),
        l,
      ),
    ),
  );
  each(NODES, DIMS, (i, k) => {
    put(
      "out",
      [i, k],
      dot(LAYERS, (l) => [at("c", i, l), merged[l](i, k)]),
    );
  });

  // Classify, and take the loss
  each(NODES, TOPICS, (i, y) => {
    put(
      "logit",
      [i, y],
      dot(DIMS, (k) => [at("out", i, k), at("wc", k, y)]),
    );
  });
  const logits = NODES.map((i) => TOPICS.map((y) => at("logit", i, y)));
  each(NODES, TOPICS, (i, y) => put("p", [i, y], share(logits[i], y)));
  const surprises = problem.labels.flatMap((y, i) =>
    y < 0 ? [] : [surprise(at("p", i, y), logits[i], y)],
  );
  put("loss", [], over(sum(surprises), constant(surprises.length)));
  return sheet;
}
