// What every view uses: nodes whose text stays text, calls to the routes, and typesetting.

/** @typedef {{show?: (signal: AbortSignal) => void | Promise<void>}} Mounted */
/** @typedef {(root: HTMLElement) => Mounted | void} Mount */
/** @typedef {Node | string | null | undefined | false} Child A string becomes text, never markup; the last three are skipped. */

/** @param {Child[]} children @returns {(Node | string)[]} */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * Makes an element. Properties are the DOM's own: className, onclick, ariaLabel.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML" | "style">>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...present(children));
  return element;
}

/**
 * Makes an SVG element, from attributes.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/** @param {string} path on a 24 by 24 grid @returns {SVGElement} */
export const icon = (path) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path }));

/**
 * Makes a link to a web page, labelled with its real site. Any other kind of address gives null.
 * @param {unknown} address
 * @returns {HTMLAnchorElement | null}
 */
export function link(address) {
  try {
    const url = new URL(String(address));
    return /^https?:$/.test(url.protocol) ? el("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, url.hostname) : null;
  } catch {
    return null;
  }
}

/** @param {unknown} error @returns {string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error @returns {HTMLElement} */
export const errorNote = (error) => el("p", { className: "error", role: "alert" }, messageOf(error));

/** pipit is not running. The frame says so, for every view. */
export class Down extends Error {}

/** The page's own server has gone, or has a new address. The frame says so too. */
export class Lost extends Error {
  constructor() {
    super("The page has lost pipit. Run \u201cpipit web\u201d again, and open the address that it prints.");
  }
}

/**
 * Does something that the user asked for, and shows in a slot how it went: its sentence, if it gives one, or its failure.
 * @param {HTMLElement} slot
 * @param {() => Promise<string | void>} work
 * @returns {Promise<void>}
 */
export async function attempt(slot, work) {
  slot.replaceChildren();
  try {
    const told = await work();
    if (told) slot.replaceChildren(el("p", { className: "note", role: "status" }, told));
  } catch (error) {
    slot.replaceChildren(errorNote(error));
  }
}

/**
 * Brings a view up to date. A failure stays in the slot until the next success, unless the frame reports it.
 * @param {HTMLElement} slot
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function refreshing(slot, work) {
  try {
    await work();
    slot.replaceChildren();
  } catch (error) {
    const aborted = error instanceof DOMException && error.name === "AbortError";
    if (!aborted && !(error instanceof Down) && !(error instanceof Lost)) showOnce(slot, error);
  }
}

/** A screen reader would announce a new note each time. @param {HTMLElement} slot @param {unknown} error @returns {void} */
function showOnce(slot, error) {
  if (slot.textContent !== messageOf(error)) slot.replaceChildren(errorNote(error));
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element, unless it was last drawn from the same facts. A finger or the focus then stays on its button.
 * @param {HTMLElement} into
 * @param {unknown} facts
 * @param {() => Child[]} build
 * @returns {void}
 */
export function draw(into, facts, build) {
  const encoded = JSON.stringify(facts);
  if (drawnFrom.get(into) !== encoded) into.replaceChildren(...present(build()));
  drawnFrom.set(into, encoded);
}

/**
 * Makes a button that ignores the second half of a double tap, which may have been meant for what was there before.
 * @param {string} label
 * @param {() => unknown} act
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
export const button = (label, act, className = "button") =>
  el("button", { type: "button", className, dir: "auto", onclick: (event) => void (event.detail > 1 || act()) }, label);

/** A browser will not read a file that has changed since it was chosen. @param {File} file @returns {Promise<File>} */
export async function readable(file) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error("That file has changed since you chose it. Choose it again.");
  });
  return file;
}

/** @param {string} time @returns {string} its time of day, and its date unless that is today */
export function when(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

/** @param {number | string} bytes @returns {string} */
export const megabytes = (bytes) => `${Math.round(Number(bytes) / 1e6)}\u00a0MB`;

/**
 * Gives each value that a route sends, and throws its error. With a body it is a POST: a Blob as it is, anything else as JSON.
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<any>}
 */
export async function* stream(path, body, signal) {
  /** @param {unknown} error @returns {never} */
  const lost = (error) => {
    throw signal?.aborted ? error : new Lost();
  };
  const sending = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, { ...sending, signal }).catch(lost);
  if (response.status === 401) throw new Lost();
  if (response.headers.has("Pipit-Down")) throw new Down("pipit is not running.");
  if (!response.body || response.headers.get("Content-Type") !== "application/json") {
    if (response.ok) return;
    throw new Error(await response.text());
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = ""; ; ) {
      const { value, done } = await reader.read().catch(lost);
      if (done) return;
      const lines = value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) {
        const sent = JSON.parse(line);
        if (sent?.error && Object.keys(sent).length === 1) throw new Error(sent.error);
        yield sent;
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** @param {AsyncGenerator<any>} values @returns {Promise<any>} */
async function only(values) {
  let last;
  for await (const value of values) last = value;
  return last;
}

/** @param {string} path @param {AbortSignal} [signal] @returns {Promise<any>} */
export const get = (path, signal) => only(stream(path, undefined, signal));

/** @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] @returns {Promise<any>} */
export const post = (path, body = {}, signal) => only(stream(path, body, signal));

/**
 * Runs work now, and again a while after each time that it ends, until the signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function every(milliseconds, signal, work) {
  while (!signal.aborted) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

/** @param {string} href @returns {Promise<boolean>} whether it loaded */
export const loadStyle = (href) =>
  new Promise((resolve) => document.head.append(el("link", { rel: "stylesheet", href, onload: () => resolve(true), onerror: () => resolve(false) })));

/** @type {Promise<boolean> | undefined} */
let katexLoaded;

/**
 * Shows maths in its plain form, then typeset if this build has KaTeX and it can read the LaTeX.
 * @param {HTMLElement} into
 * @param {string} latex
 * @param {string} plain
 * @returns {Promise<void>}
 */
export async function typeset(into, latex, plain) {
  into.textContent = plain;
  const script = "./katex/katex.min.js";
  katexLoaded ??= Promise.all([import(script), loadStyle("katex/katex.min.css")]).then(([, styled]) => styled, () => false);
  if (!(await katexLoaded)) return;
  try {
    katex.render(latex, into, { displayMode: true, trust: false, strict: false });
  } catch {
    into.textContent = plain;
  }
}
