// Making elements and writing numbers. A string always becomes text, never markup.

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

/** At least three digits that count, for a sum that the reader may check. @param {number} x */
export function exact(x) {
  const size = Math.abs(x);
  if (size < 1e-14) return "0";
  const text = size < 1e-4 ? x.toExponential(2) : String(+x.toPrecision(size < 1 ? 3 : 4));
  return text.replaceAll("-", "−");
}

/** @param {number} x */
export const signed = (x) => (x >= 1e-14 ? "+" : "") + exact(x);

/** Let ← and → move on, except in a field that needs them. @param {(by: number) => void} move */
export function onArrows(move) {
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = /** @type {Element} */ (event.target).matches("input:not([type=checkbox])");
    if (!by || typing || event.altKey || event.ctrlKey || event.metaKey) return;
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
