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
    throw signal?.aborted ? error : new Error("The page has lost pipit. Run `pipit web` again, and open the address that it prints.");
  };
  const sending = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, { ...sending, signal }).catch(lost);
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
 * @param {(error: unknown) => void} failed
 * @returns {Promise<void>}
 */
export async function every(milliseconds, signal, work, failed) {
  while (!signal.aborted) {
    await work().catch((error) => signal.aborted || failed(error));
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
