// Every table of numbers on the page: its axes, its meaning and its equation.

import { AXES, WEIGHTS } from "./example.js";

/** @import {Cell} from "./formula.js" */

const [VECTOR, EDGE, PER_LAYER, PER_TOPIC] = ["node dim", "node node", "node layer", "node topic"];

/** @type {Record<string, [axes: string, meaning: string, equation?: string]>} */
export const QUANTITIES = {
  x: ["node word", "how often a paper uses a word"],
  w0: ["word dim", "the weights that embed each word"],
  w1: ["dim dim", "the weights of layer 1"],
  theta: ["dim head", "the weights that score a layer"],
  wc: ["dim topic", "the classifier's weights"],
  pre: [VECTOR, "the embedding, before the ReLU", "Σ{f} x{if} w0{fk}"],
  h0: [VECTOR, "the state in layer 0", "relu(pre{ik})"],
  z: [VECTOR, "the message that a node sends", "Σ{q} h0{iq} w1{qk}"],
  norm: ["node", "the length of z", "√(z{i} · z{i})"],
  u: [VECTOR, "the direction of z", "z{ik} / norm{i}"],
  s: [EDGE, "an edge's score, the cosine", "u{i} · u{j}"],
  a: [EDGE, "an edge's attention", "exp(s{ij}) / Σ{k} exp(s{ik})"],
  mix: [VECTOR, "the mixed messages", "Σ{j} a{ij} z{jk}"],
  h1: [VECTOR, "the state in layer 1", "relu(mix{ik})"],
  t: [PER_LAYER, "a layer's score", "(state of i in layer l) · theta / √2"],
  c: [PER_LAYER, "a layer's attention", "exp(σ(t{il})) / Σ{q} exp(σ(t{iq}))"],
  out: [VECTOR, "the final embedding", "c{i0} h0{ik} + c{i1} h1{ik}"],
  logit: [PER_TOPIC, "a topic's score", "Σ{k} out{ik} wc{ky}"],
  p: [PER_TOPIC, "a topic's probability", "exp(logit{iy}) / Σ{q} exp(logit{iq})"],
  loss: ["", "the mean surprise at the true labels", "mean of −ln p{i, label}"],

  d_logit: [PER_TOPIC, "", "(p{iy} − 1 if y is the label, else p{iy}) / labelled nodes"],
  d_wc: ["dim topic", "", "Σ{i} out{ik} d_logit{iy}"],
  d_out: [VECTOR, "", "Σ{y} d_logit{iy} wc{ky}"],
  d_c: [PER_LAYER, "", "d_out{i} · (state of i in layer l)"],
  d_t: [PER_LAYER, "", "σ′(t{il}) c{il} (d_c{il} − Σ{q} c{iq} d_c{iq})"],
  d_h1: [VECTOR, "", "c{i1} d_out{ik} + d_t{i1} theta{k} / √2"],
  d_h0_merge: [
    VECTOR,
    "the part of d_h0 that skips layer 1",
    "c{i0} d_out{ik} + d_t{i0} theta{k} / √2",
  ],
  d_theta: ["dim head", "", "Σ{i} (h0{ik} d_t{i0} + h1{ik} d_t{i1}) / √2"],
  d_mix: [VECTOR, "", "d_h1{ik} relu′(mix{ik})"],
  d_a: [EDGE, "", "d_mix{i} · z{j}"],
  d_z_message: [VECTOR, "the part of d_z that z earns as a message", "Σ{i} a{ij} d_mix{ik}"],
  mean: ["node", "the weighted mean of d_a around a node", "Σ{k} a{ik} d_a{ik}"],
  d_s: [EDGE, "", "a{ij} (d_a{ij} − mean{i})"],
  d_u: [VECTOR, "", "Σ{j} (d_s{ij} + d_s{ji}) u{jk}"],
  along: ["node", "how much of d_u lies along u", "d_u{i} · u{i}"],
  d_z_score: [
    VECTOR,
    "the part of d_z that comes through the scores",
    "(d_u{ik} − along{i} u{ik}) / norm{i}",
  ],
  d_z: [VECTOR, "", "d_z_message{ik} + d_z_score{ik}"],
  d_w1: ["dim dim", "", "Σ{i} h0{iq} d_z{ik}"],
  d_h0: [VECTOR, "", "Σ{k} d_z{ik} w1{qk} + d_h0_merge{iq}"],
  d_pre: [VECTOR, "", "d_h0{ik} relu′(pre{ik})"],
  d_w0: ["word dim", "", "Σ{i} x{if} d_pre{ik}"],
  d_x: ["node word", "", "Σ{k} d_pre{ik} w0{fk}"],
};
for (const w of WEIGHTS) {
  const [axes] = QUANTITIES[w];
  QUANTITIES[`m_${w}`] = [axes, "the gradient's running mean", `0.9 m + 0.1 d_${w}`];
  QUANTITIES[`v_${w}`] = [axes, "the running mean of its square", `0.999 v + 0.001 d_${w}²`];
  QUANTITIES[`new_${w}`] = [
    axes,
    "the weight after Adam's next step",
    `${w} − rate × m̂ / (√v̂ + ε)`,
  ];
}

/** @param {string} name */
export const axesOf = (name) => QUANTITIES[name][0].split(" ").filter(Boolean);
/** @param {string} name */
export const onEdges = (name) => QUANTITIES[name][0] === EDGE;
/** @param {string} name */
export const onNodes = (name) => axesOf(name)[0] === "node";
/** @param {string} name */
export const isGradient = (name) => /^([dmv]_|mean|along)/.test(name);
/** @param {string} name */
export const meaningOf = (name) =>
  QUANTITIES[name][1] || `how fast the loss rises with ${name.slice(2)}`;

/** A number's name as prose, such as "a{A←B}". @param {Cell} cell */
export function labelOf({ name, index }) {
  const places = axesOf(name)
    .map((axis, k) => AXES[axis][index[k]])
    .filter(Boolean);
  return places.length ? `${name}{${places.join(onEdges(name) ? "←" : ",")}}` : name;
}
