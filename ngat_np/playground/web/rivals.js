// The softmax of one node, close up: raise a score, and follow every weight that moves.

import { byId, digitsFor, exact, field, fill, html, prose, signed } from "./dom.js";
import { AXES, around, NODES } from "./example.js";
import { minus, rounded, sum } from "./formula.js";
import { forward } from "./forward.js";
import { labelOf, onEdges } from "./quantities.js";
import { firstCell, isWrong, state } from "./state.js";
import { STEPS } from "./steps.js";

field("raise").addEventListener("input", drawRivals);

export function drawRivals() {
  const { id } = STEPS[state.step];
  byId("rivals").hidden = !id.startsWith("softmax");
  if (byId("rivals").hidden) return;

  const { at } = state.sheet;
  const [i, j] = (onEdges(state.chosen.name) ? state.chosen : firstCell("s")).index;
  const [score, by] = [at("s", i, j), field("raise").valueAsNumber];
  const raised = forward(state.problem, { cell: score, by });
  const back = id === "softmax-back";
  const edges = around(state.problem, i).map((k) => {
    const [before, after] = [at("a", i, k).value, raised.at("a", i, k).value];
    const slope = at("a", i, j).value * (Number(k === j) - before); // ∂a_ik / ∂s_ij
    return { k, before, after, slope, dA: at("d_a", i, k).value };
  });

  const heads = back ? ["∂a/∂s", "× d_a", "= cost"] : ["was", "is now", "change"];
  const cost = sum(edges.map(({ slope, dA }) => rounded(slope * dA)));
  const changes = edges.map(({ before, after }) => minus(rounded(after), rounded(before)));
  const digits = Math.max(...(back ? [cost] : changes).map(digitsFor));
  // Every node has a row, so that the panel keeps its size.
  const rows = NODES.map((k) => {
    const [name, edge] = [`${AXES.node[i]}←${AXES.node[k]}`, edges.find((one) => one.k === k)];
    if (!edge) return rivalRow(name, html("span", { class: "quiet" }, "no edge"), []);
    const { before, after, slope, dA } = edge;
    const numbers = back
      ? [signed(slope, digits), exact(dA, digits), signed(slope * dA, digits)]
      : [exact(before, digits), exact(after, digits), signed(after - before)];
    const bar = html("div", { class: "share", style: `--before: ${before}; --after: ${after}` });
    return rivalRow(`${name} ${k === j ? "own" : "rival"}`, bar, numbers);
  });
  const sums = back ? ["0", "", signed(cost.value)] : ["1", "1", "0"];
  const dS = at("d_s", i, j);
  const verb = isWrong(dS) ? "is the right" : "is";
  const name = back ? html("span", {}, ...prose(`${verb} ${labelOf(dS)}`)) : "";
  const slopes = back ? " The numbers are per unit of s." : "";
  fill("shares-key", `A tick marks the weight before.${slopes}`);
  fill("raised", "Raise ", ...prose(labelOf(score)), ` by ${signed(by)}`);
  fill(
    "shares",
    html(
      "tr",
      {},
      ...["edge", "weight a", ...heads].map((text) => html("th", { scope: "col" }, text)),
    ),
    ...rows,
    rivalRow("the sum", name, sums),
  );
}

/** @param {string} name @param {Node | string} middle @param {string[]} numbers */
const rivalRow = (name, middle, numbers) =>
  html(
    "tr",
    {},
    html("th", { scope: "row" }, name),
    ...[middle, ...numbers].map((x) => html("td", {}, x)),
  );
