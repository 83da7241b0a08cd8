// Push one number off its value, run the forward pass again, and see if the gradient was right.

import { byId, exact, field, fill, html, prose, signed, svg } from "./dom.js";
import { forward } from "./forward.js";
import { labelOf } from "./quantities.js";
import { isWrong, rightValue, state } from "./state.js";

const REACH = Number(field("delta").max);
/** The gradients that come from one use of a number, which is then nudged in that use alone. @type {Record<string, string[]>} */
const USES = {
  d_z_message: ["z", "message"],
  d_z_score: ["z", "score"],
  d_h0_merge: ["h0", "merge"],
};

field("delta").addEventListener("input", drawNudge);

export function drawNudge() {
  const { chosen, sheet, problem } = state;
  const [name, use] = USES[chosen.name] ?? [chosen.name.replace(/^d_/, "")];
  const names = [name, use ? chosen.name : `d_${name}`];
  const [cell, gradient] = names.map((one) => sheet.find(one, ...chosen.index));
  byId("nudge").hidden = !cell || !gradient;
  if (!cell || !gradient) return;

  const moved = (/** @type {number} */ by) =>
    forward(problem, { cell, by, use }).at("loss").value - sheet.at("loss").value;
  const delta = field("delta").valueAsNumber;
  const [promised, happened] = [gradient.value * delta, moved(delta)];
  // To the left and to the right of a corner, the slopes differ however near we look.
  const [left, right] = [-1e-6, 1e-6].map((by) => moved(by) / by);
  const corner = Math.abs(left - right) > 1e-6 + 1e-2 * Math.abs(left);
  let remark = `The loss ${gradient.value > 0 ? "rises" : "falls"} if this number grows.`;
  if (Math.abs(happened - promised) > 0.25 * Math.abs(promised))
    remark = "The curve bends away from its tangent. Try a smaller nudge.";
  if (exact(gradient.value) === "0")
    remark = "The loss does not feel a small change of this number.";
  if (corner) remark = "The loss has a corner or a jump here: no one slope fits both sides.";
  if (isWrong(gradient)) {
    const right = rightValue(gradient) * delta;
    remark = `✗ The right gradient promises ${signed(right)}`;
    const isLucky = Math.abs(promised - happened) < Math.abs(right - happened);
    remark += isLucky ? ". The curve bends: nudge less." : ", which is nearer.";
    if (!delta) remark = "✗ Move the slider to see the wrong gradient miss.";
  }

  fill(
    "nudged",
    html("b", {}, "Nudge "),
    ...prose(labelOf(cell)),
    `${use ? ` in the ${use}` : ""} by ${signed(delta)}`,
  );
  fill("promise", `╌ promised: gradient ${exact(gradient.value)} × ${exact(delta)}`);
  field("promised").value = signed(promised);
  field("happened").value = signed(happened);
  fill("remark", remark);
  drawCurve(moved, gradient.value, delta);
}

/** The loss against the nudge, and the gradient's straight line. @type {(moved: (by: number) => number, slope: number, delta: number) => void} */
function drawCurve(moved, slope, delta) {
  const nudges = Array.from({ length: 21 }, (_, k) => REACH * (k / 10 - 1));
  const changes = nudges.map(moved);
  const top = Math.max(...changes.map(Math.abs), Math.abs(slope) * REACH, 1e-9);
  const point = (/** @type {number} */ x, /** @type {number} */ y) => [
    (46 * x) / REACH,
    (-28 * y) / top,
  ];
  const [cx, cy] = point(delta, moved(delta));
  fill(
    "curve",
    svg("path", { class: "axis", d: "M-48,0H48M0,-30V30" }),
    svg("polyline", {
      class: "true",
      points: nudges.map((x, k) => point(x, changes[k])).join(" "),
    }),
    svg("polyline", {
      class: "tangent",
      points: [-REACH, REACH].map((x) => point(x, slope * x)).join(" "),
    }),
    svg("circle", { cx, cy, r: 3 }),
  );
}
