// Push one number off its value, run the forward pass again, and see if the gradient was right.

import { byId, exact, field, fill, html, prose, signed, svg } from "./dom.js";
import { forward } from "./forward.js";
import { labelOf } from "./quantities.js";
import { isWrong, state } from "./state.js";

const REACH = Number(field("delta").max);

field("delta").addEventListener("input", drawNudge);

export function drawNudge() {
  const { chosen, sheet, problem } = state;
  const name = chosen.name.replace(/^d_/, "");
  const [cell, gradient] = [name, `d_${name}`].map((one) => sheet.find(one, ...chosen.index));
  byId("nudge").hidden = !cell || !gradient;
  if (!cell || !gradient) return;

  const moved = (/** @type {number} */ by) =>
    forward(problem, { cell, by }).at("loss").value - sheet.at("loss").value;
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
  if (isWrong(gradient)) remark = "✗ A wrong gradient misses the slope, however small the nudge.";

  fill("nudged", html("b", {}, "Nudge "), ...prose(labelOf(cell)), ` by ${signed(delta)}`);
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
