// Making elements and writing numbers. A string always becomes text, never markup.

/** @import {Formula} from "./formula.js" */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/** @type {<T extends Element>(element: T, attributes: Attributes, children: Child[]) => T} */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[K]} */
export const html = (tag, attributes = {}, ...children) =>
  furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** Replace what an element holds, and keep the keyboard's place. @type {(id: string, ...children: Child[]) => void} */
export function fill(id, ...children) {
  const [box, focused] = [byId(id), document.activeElement];
  const place = box.contains(focused) && focused?.id;
  box.replaceChildren();
  furnish(box, {}, children);
  if (place) document.getElementById(place)?.focus({ preventScroll: true });
}

/** The names whose condition holds. @param {Record<string, unknown>} conditions */
export const classes = (conditions) =>
  Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");

/** Our own prose, with {subscripts}, `code` and *emphasis*. @param {string} text */
export const prose = (text) =>
  text.split(/(\{.*?\}|`.*?`|\*.*?\*)/).map((part, k) => {
    const tag = part[0] === "{" ? "sub" : part[0] === "`" ? "code" : "b";
    return k % 2 ? html(tag, {}, part.slice(1, -1)) : part;
  });

/** Three decimals, for a table. @param {number} x */
export function short(x) {
  const size = Math.abs(x);
  if (size < 1e-14) return "0"; // rounding's leftovers
  if (size < 5e-4 || size >= 1e5) return x.toExponential(0).replaceAll("-", "−");
  return x.toFixed(size < 10 ? 3 : size < 1000 ? 1 : 0).replace("-", "−");
}

/** At least three digits that count. Whoever asks for more also gets rounding's leftovers. @param {number} x */
export function exact(x, digits = 3) {
  const size = Math.abs(x);
  if (size === 0 || (size < 1e-14 && digits === 3)) return "0";
  const text =
    size < 1e-4
      ? x.toExponential(digits - 1)
      : String(+x.toPrecision(size < 1 ? digits : digits + 1));
  return text.replaceAll("-", "−");
}

/** @param {number} x */
export const signed = (x, digits = 3) =>
  (x > 0 && exact(x, digits) !== "0" ? "+" : "") + exact(x, digits);

/** How many digits a reader needs of a formula's numbers to get its value by hand. @param {Formula} formula */
export function digitsFor({ value, redo }) {
  for (let digits = 3; digits < 17; digits++) {
    const byHand = redo((x) => Number(exact(x, digits).replaceAll("−", "-")));
    const allowed = exact(value) === "0" ? 1 : 0.005 * Math.abs(value); // no digits make up a 0
    if (Math.abs(byHand - value) <= allowed) return digits;
  }
  return 17;
}

/** Make a change, and scroll so that the control in use stays where it is. @param {() => void} change */
export function keepingStill(change) {
  const id = document.activeElement?.id ?? "";
  const top = () => document.getElementById(id)?.getBoundingClientRect().top;
  const before = id ? top() : undefined;
  change();
  if (before !== undefined) window.scrollBy(0, (top() ?? before) - before);
}

/** Let ← and → move on, except in a field or a table that needs them. @param {(by: number) => void} move */
export function onArrows(move) {
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = /** @type {Element} */ (event.target).matches("input:not([type=checkbox])");
    if (!by || typing || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    move(by);
  });
}

/** In one column, what has changed may be off the screen. @param {string} id */
export function revealOnPhone(id) {
  if (matchMedia("(max-width: 700px)").matches) byId(id).scrollIntoView({ block: "nearest" });
}

/** The page follows the system's light or dark until this button is pressed. */
export function themeButton() {
  byId("theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  });
}
