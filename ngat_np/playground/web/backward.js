// The steps of forward.js from the last to the first, and Adam. d_x is ∂loss/∂x.

import { around, DIMS, each, eachEdge, LAYERS, NODES, TOPICS, WEIGHTS, WORDS } from "./example.js";
import { call, constant, dot, keyOf, minus, over, root, rounded, sum, times } from "./formula.js";
import { forward, leakySlope, NO_DIRECTION, ROOT_D } from "./forward.js";

/** @import {Problem} from "./example.js" */
/** @import {Sheet, Term} from "./formula.js" */

export const LEARNING_RATE = 0.05;

/** Every number of one training step. @param {Problem} problem @param {string} [mistake] */
export function wholePass(problem, mistake = "") {
  const sheet = forward(problem);
  backward(sheet, problem, mistake);
  adam(sheet, problem);
  return sheet;
}

/** @param {Sheet} sheet @param {Problem} problem @param {string} mistake */
function backward(sheet, problem, mistake) {
  const { at } = sheet;
  const put = sheet.put.bind(sheet);
  /** @type {(gradient: Term, x: Term) => Term} */
  const throughRelu = (gradient, x) =>
    mistake === "gate"
      ? gradient
      : times(
          gradient,
          call("relu′", x, (value) => Number(value > 0)),
        );

  // Loss, and classifier
  const labelled = constant(problem.labels.filter((y) => y >= 0).length);
  each(NODES, TOPICS, (i, y) => {
    const label = problem.labels[i];
    const error = over(minus(at("p", i, y), constant(y === label ? 1 : 0)), labelled);
    put("d_logit", [i, y], label < 0 ? constant(0, "0, since this node has no label") : error);
  });
  each(DIMS, TOPICS, (k, y) => {
    put(
      "d_wc",
      [k, y],
      dot(NODES, (i) => [at("out", i, k), at("d_logit", i, y)]),
    );
  });
  each(NODES, DIMS, (i, k) => {
    put(
      "d_out",
      [i, k],
      dot(TOPICS, (y) => [at("d_logit", i, y), at("wc", k, y)]),
    );
  });

  // Attention over layers
  each(NODES, LAYERS, (i, l) => {
    put(
      "d_c",
      [i, l],
      dot(DIMS, (k) => [at("d_out", i, k), at(`h${l}`, i, k)]),
    );
  });
  each(NODES, LAYERS, (i, l) => {
    const mean = dot(LAYERS, (q) => [at("c", i, q), at("d_c", i, q)]);
    const slope = call("σ′", at("t", i, l), leakySlope);
    put("d_t", [i, l], times(slope, at("c", i, l), minus(at("d_c", i, l), mean)));
    for (const k of DIMS) {
      const asValue = times(at("c", i, l), at("d_out", i, k));
      const inScore = over(times(at("d_t", i, l), at("theta", k, 0)), ROOT_D);
      put(l ? "d_h1" : "d_h0_merge", [i, k], sum([asValue, inScore]));
    }
  });
  for (const k of DIMS) {
    const uses = LAYERS.map((l) => dot(NODES, (i) => [at(`h${l}`, i, k), at("d_t", i, l)]));
    put("d_theta", [k, 0], times(over(constant(1), ROOT_D), sum(uses)));
  }

  // Mix
  each(NODES, DIMS, (i, k) => put("d_mix", [i, k], throughRelu(at("d_h1", i, k), at("mix", i, k))));
  eachEdge(problem, (i, j) => {
    put(
      "d_a",
      [i, j],
      dot(DIMS, (k) => [at("d_mix", i, k), at("z", j, k)]),
    );
  });
  each(NODES, DIMS, (j, k) => {
    const weight = (/** @type {number} */ i) =>
      mistake === "transpose" ? at("a", j, i) : at("a", i, j);
    put(
      "d_z_message",
      [j, k],
      dot(around(problem, j), (i) => [weight(i), at("d_mix", i, k)]),
    );
  });

  // Softmax
  for (const i of NODES) {
    put(
      "mean",
      [i],
      dot(around(problem, i), (j) => [at("a", i, j), at("d_a", i, j)]),
    );
  }
  eachEdge(problem, (i, j) => {
    const [a, dA] = [at("a", i, j), at("d_a", i, j)];
    const alone = times(a, minus(constant(1), a), dA);
    put("d_s", [i, j], mistake === "diagonal" ? alone : times(a, minus(dA, at("mean", i))));
  });

  // Cosine
  each(NODES, DIMS, (i, k) => {
    const ends = (/** @type {number} */ j) =>
      mistake === "one-end" ? at("d_s", i, j) : sum([at("d_s", i, j), at("d_s", j, i)]);
    put(
      "d_u",
      [i, k],
      dot(around(problem, i), (j) => [ends(j), at("u", j, k)]),
    );
  });
  for (const i of NODES)
    put(
      "along",
      [i],
      dot(DIMS, (k) => [at("d_u", i, k), at("u", i, k)]),
    );
  each(NODES, DIMS, (i, k) => {
    const [dU, norm] = [at("d_u", i, k), at("norm", i)];
    const across = mistake === "length" ? dU : minus(dU, times(at("along", i), at("u", i, k)));
    put("d_z_score", [i, k], norm.value ? over(across, norm) : NO_DIRECTION);
    const [message, score] = [at("d_z_message", i, k), at("d_z_score", i, k)];
    put("d_z", [i, k], mistake === "overwrite" ? score : sum([message, score]));
  });

  // Transform, and embed
  each(DIMS, DIMS, (q, k) => {
    put(
      "d_w1",
      [q, k],
      dot(NODES, (i) => [at("h0", i, q), at("d_z", i, k)]),
    );
  });
  each(NODES, DIMS, (i, q) => {
    const throughLayer = dot(DIMS, (k) => [at("d_z", i, k), at("w1", q, k)]);
    put("d_h0", [i, q], sum([throughLayer, at("d_h0_merge", i, q)]));
    put("d_pre", [i, q], throughRelu(at("d_h0", i, q), at("pre", i, q)));
  });
  each(WORDS, DIMS, (f, k) => {
    put(
      "d_w0",
      [f, k],
      dot(NODES, (i) => [at("x", i, f), at("d_pre", i, k)]),
    );
  });
  each(NODES, WORDS, (i, f) => {
    put(
      "d_x",
      [i, f],
      dot(DIMS, (k) => [at("d_pre", i, k), at("w0", f, k)]),
    );
  });
}

/** Where Adam would move each weight. @param {Sheet} sheet @param {Problem} problem */
function adam(sheet, problem) {
  const step = problem.adam.steps + 1;
  for (const weight of WEIGHTS.flatMap((name) => sheet.table(name))) {
    const { name, index } = weight;
    /** A running mean, without its bias to 0. @type {(kind: string, beta: number, news: Term[]) => Term} */
    const running = (kind, beta, news) => {
      const old = problem.adam.means[keyOf({ name: `${kind}_${name}`, index })] ?? 0;
      const kept = times(constant(beta), rounded(old));
      const rest = constant(1 - beta, (1 - beta).toPrecision(1));
      sheet.put(`${kind}_${name}`, index, sum([kept, times(rest, ...news)]));
      const bias = 1 - beta ** step;
      return over(sheet.at(`${kind}_${name}`, ...index), rounded(bias));
    };
    const gradient = sheet.at(`d_${name}`, ...index);
    const m = running("m", 0.9, [gradient]);
    const v = running("v", 0.999, [gradient, gradient]);
    const move = times(constant(LEARNING_RATE), over(m, sum([root(v), constant(1e-8, "ε")])));
    sheet.put(`new_${name}`, index, minus(weight, move));
  }
}

/** Make that move, and return the loss before it. @param {Problem} problem @param {string} mistake */
export function takeStep(problem, mistake) {
  const sheet = wholePass(problem, mistake);
  for (const name of WEIGHTS) {
    for (const { index, value } of sheet.table(`new_${name}`)) {
      problem.given[name][index[0]][index[1]] = value;
    }
    for (const cell of [...sheet.table(`m_${name}`), ...sheet.table(`v_${name}`)]) {
      problem.adam.means[keyOf(cell)] = cell.value;
    }
  }
  problem.adam.steps += 1;
  return sheet.at("loss").value;
}
