// One reply of the chat, whether it has just come or is from the history.

import { el, link, typeset } from "./kit.js";

/** @typedef {{action: string, tier: string, result: Record<string, any> | null}} Step */
/** @typedef {{latex?: string, plain?: string}} Formula */
/** @typedef {{title: string, location: string, text: string, passage: string}} Citation */
/** @typedef {{reply: string, status: string, source: string, steps?: Step[], formulas?: Formula[], citations?: Citation[]}} Reply */

/** @param {Formula} formula @returns {HTMLElement[]} */
function maths({ latex, plain = "" }) {
  if (!latex) return [];
  const element = el("div", { className: "maths" });
  typeset(element, String(latex), String(plain));
  return [element];
}

/** @param {Citation} citation @returns {HTMLElement} its title, which opens to the passage with the quoted sentence marked */
function cited({ title, location, text, passage }) {
  const at = passage.indexOf(text);
  const quoted = text && at >= 0 ? [passage.slice(0, at), el("mark", {}, text), passage.slice(at + text.length)] : [passage || text];
  return el("details", { className: "citation" },
    el("summary", { dir: "auto" }, title || location),
    el("blockquote", { dir: "auto" }, ...quoted),
    link(location) ?? el("small", { className: "muted" }, location));
}

/** @param {Step} step @param {Citation[]} citations @returns {HTMLElement} with a link to the page that it read, unless a citation has that */
function stepNote({ action, tier, result }, citations) {
  const isCited = citations.some(({ location }) => location === result?.url);
  return el("span", {}, [action, tier].filter(Boolean).join(" · "), !isCited && link(result?.url));
}

/**
 * Fills a bubble, and keeps its buttons.
 * @param {HTMLElement} bubble
 * @param {Reply} reply whose status may also be "pending" or "unkept"
 * @returns {HTMLElement} the paragraph of its words
 */
export function showReply(bubble, { reply, status, source, steps = [], formulas = steps.map(({ result }) => result ?? {}), citations = [] }) {
  const words = el("p", { dir: "auto" }, reply);
  const mark = source === "model" ? [el("small", { className: "source" }, "The model's words, which may be wrong")] : [];
  const buttons = bubble.querySelector(".answers") ?? el("div", { className: "answers" });
  const footer = el("footer", {}, ...steps.map((step) => stepNote(step, citations)));
  bubble.className = `reply ${status}${mark.length ? " model" : ""}`;
  bubble.replaceChildren(...mark, ...formulas.flatMap(maths), words, ...citations.map(cited), buttons, footer);
  return words;
}
