// The page's frame: the track of steps, the story, training, and the mistakes.

import {
  byId,
  classes,
  field,
  fill,
  html,
  onArrows,
  prose,
  revealOnPhone,
  svg,
  themeButton,
} from "./dom.js";
import { buildEditor, drawEditor } from "./editor.js";
import { WEIGHTS } from "./example.js";
import { drawInspector } from "./inspector.js";
import { drawNudge } from "./nudge.js";
import { drawPicture } from "./picture.js";
import { drawRivals } from "./rivals.js";
import { goTo, goToMistake, isWrong, recompute, reset, state, train, views } from "./state.js";
import { listed, MISTAKES, STEPS } from "./steps.js";
import { drawTables } from "./tables.js";

const TURN = STEPS.length / 2; // the first step of the way back

/** @param {string} name */
const hasWrong = (name) => state.sheet.table(name).some(isWrong);

function drawTrack() {
  const buttons = STEPS.map(({ id, name, makes }, k) => {
    const [back, wrong] = [k >= TURN, listed(makes).some(hasWrong)];
    return html(
      "button",
      {
        id: `to-${id}`,
        class: classes({ gradient: back, value: !back, done: k < state.step }),
        style: `grid-area: ${back ? 2 : 1} / ${back ? STEPS.length - k : k + 1}`,
        "aria-current": k === state.step && "step",
        "aria-label": `${name}, ${back ? "backward" : "forward"}${wrong ? ", goes wrong" : ""}`,
        click: () => goTo(k),
      },
      wrong && html("b", { class: "cross" }, "✗"),
      name,
    );
  });
  fill("track", ...buttons);
  byId("back").setAttribute("aria-disabled", String(state.step === 0));
  byId("next").setAttribute("aria-disabled", String(state.step === STEPS.length - 1));
}

function drawStory() {
  const { id, title, text } = STEPS[state.step];
  const story = byId("story");
  if (story.dataset.step === id) return; // or a screen reader would read it out at every click
  const back = state.step >= TURN;
  story.dataset.step = id;
  story.className = `panel ${back ? "gradient" : "value"}`;
  fill(
    "story",
    html("h3", {}, `${back ? "Backward" : "Forward"} · step ${state.step + 1} of ${STEPS.length}`),
    html("h2", {}, title),
    ...text.map((line) =>
      html("p", { class: line[0] === " " && "equation" }, ...prose(line.trim())),
    ),
  );
  if (location.protocol !== "about:") history.replaceState(null, "", `#${id}`); // not in srcdoc
}

function drawTraining() {
  const loss = state.sheet.at("loss").value;
  const losses = [...state.losses, loss];
  const top = losses.reduce((a, b) => Math.max(a, b), 1e-9);
  const points = losses.map((y, k) => [
    3 + (84 * k) / Math.max(losses.length - 1, 10),
    27 - (24 * y) / top,
  ]);
  const [cx, cy] = points[points.length - 1];
  fill(
    "history",
    svg("path", { class: "axis", d: "M3,1V28H89" }),
    svg("polyline", { class: "true", points: points.join(" ") }),
    svg("circle", { cx, cy, r: 2.5 }),
  );
  fill("loss-now", loss.toFixed(4));
  fill(
    "steps-taken",
    state.losses.length ? `loss at update ${state.losses.length}` : "loss, untrained",
  );
}

function drawMistake() {
  field("mistake").value = state.mistake;
  byId("verdict").hidden = !state.mistake;
  if (!state.mistake) return;
  const verdicts = WEIGHTS.map((w) => `\`d_${w}\` ${hasWrong(`d_${w}`) ? "*✗ wrong*" : "✓ right"}`);
  const unseen = MISTAKES[state.mistake].at.some(hasWrong)
    ? ""
    : " On these numbers it does not show.";
  fill(
    "verdict",
    ...prose(
      `${MISTAKES[state.mistake].why}${unseen} The forward pass is unharmed. ${verdicts.join(" · ")} `,
    ),
    html("button", { class: "link", click: goToMistake }, "Go to the mistake"),
  );
}

/** @param {number} by */
function move(by) {
  goTo(state.step + by);
  revealOnPhone("track");
}

function followAddress() {
  goTo(
    Math.max(
      0,
      STEPS.findIndex(({ id }) => `#${id}` === location.hash),
    ),
  );
}

const ACTIONS = {
  back: () => move(-1),
  next: () => move(1),
  "train-1": () => train(1),
  "train-10": () => train(10),
  reset,
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", action);
for (const [value, { name }] of Object.entries(MISTAKES)) {
  byId("mistake").append(html("option", { value }, name));
}
byId("mistake").addEventListener("change", () => {
  state.mistake = field("mistake").value;
  recompute();
  if (state.mistake) goToMistake();
});
window.addEventListener("hashchange", followAddress);
onArrows(move);
themeButton();
buildEditor();
views.push(drawTrack, drawStory, drawTraining, drawMistake, drawPicture, drawTables);
views.push(drawInspector, drawNudge, drawRivals, drawEditor);
followAddress();
