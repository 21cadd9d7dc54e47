// The chat: requests, streamed replies, confirmations and history.

import { eventLine, onEvent } from "./events.js";
import { el, errorNote, get, icon, link, messageOf, post, stream, typeset } from "./kit.js";
import { talkButton } from "./talk.js";

/** @typedef {{action: string, tier: string, result: Record<string, any> | null}} Step */
/** @typedef {{heard: string, reply: string, status: string, steps: Step[], turn: number}} Answer */
/** @typedef {{time: string, request: string, reply: string, failed: boolean, untrusted: boolean}} PastTurn */
/** @typedef {{latex: string, plain: string}} Maths */

const suggestions = ["differentiate x^2 sin(x)", "what time is it", "set a timer for 5 minutes", "what's the weather tomorrow"];
const traceLines = 8;
const icons = { send: "M12 19V5M6 11l6-6 6 6", stop: "M8 8h8v8H8z" };

/** @param {string} name @param {string} label @returns {{element: HTMLElement, isOn: () => boolean}} */
function option(name, label) {
  const box = el("input", { type: "checkbox", id: name, checked: localStorage.getItem(name) === "true" });
  box.onchange = () => localStorage.setItem(name, String(box.checked));
  return { element: el("label", { className: "chip" }, box, label), isOn: () => box.checked };
}

// The agent's history has words only, so the tab remembers what it typeset under each reply.
/** @param {string} reply @returns {Maths[]} */
const mathsUnder = (reply) => JSON.parse(sessionStorage.getItem(`maths ${reply}`) ?? "[]");

/** @param {Maths} maths @returns {HTMLElement} */
function formula({ latex, plain }) {
  const element = el("div", { className: "maths" });
  typeset(element, latex, plain);
  return element;
}

/** @param {Step} step @returns {HTMLElement} */
const stepNote = (step) => el("span", {}, `${step.action} · ${step.tier}`, link(step.result?.url));

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const turns = el("div", { className: "turns", role: "log" });
  const welcome = el("div", { className: "welcome" },
    el("h2", {}, "What can I do for you?"),
    el("p", { className: "muted" }, "Type a request, or hold the microphone and say it."),
    ...suggestions.map((text) => el("button", { className: "button", onclick: () => ask(text) }, text)));
  const scroller = el("div", { className: "scroll" }, turns, welcome);
  const trace = el("ol", { className: "trace events", ariaLabel: "The steps of the last request" });
  const input = el("textarea", { id: "request", className: "field", rows: 1, placeholder: "Ask pipit", ariaLabel: "Your request", enterKeyHint: "send", autocapitalize: "none" });
  const send = el("button", { id: "send", className: "round primary", ariaLabel: "Send" }, icon(icons.send));
  const byModel = option("by-model", "Model decides");
  const aloud = option("aloud", "Speak replies");
  const talk = talkButton({
    partial: (text) => (input.value = text),
    heard: (text) => ((input.value = ""), ask(text)),
    failed: (error) => ((input.value = ""), turns.append(errorNote(error)), follow()),
  });
  const form = el("form", {}, input, talk, send);
  const options = el("div", { className: "options" }, byModel.element, aloud.element,
    el("button", { id: "clear", className: "chip", onclick: clear }, "Clear"));
  root.append(scroller, el("div", { className: "composer" }, trace, options, form));

  /** @type {AbortController | null} */
  let running = null;
  let tracedFrom = Infinity;
  let atEnd = true;

  /** @returns {void} */
  function follow() {
    atEnd = true;
    scroller.scrollTop = scroller.scrollHeight;
  }
  // Only the reader's own scrolling lets go of the end.
  for (const kind of ["wheel", "touchmove"]) scroller.addEventListener(kind, () => (atEnd = false), { passive: true });
  scroller.addEventListener("scroll", () => (atEnd ||= scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8));
  const resized = new ResizeObserver(() => atEnd && follow());
  resized.observe(turns);
  resized.observe(scroller);

  onEvent((event) => {
    if (Date.parse(event.time) < tracedFrom || /^SERVICE|^PLUGIN/.test(event.kind)) return;
    trace.append(eventLine(event));
    if (trace.children.length > traceLines) trace.firstChild?.remove();
  });

  /** @param {string} request @returns {{bubble: HTMLElement, text: HTMLElement}} */
  function addTurn(request) {
    const text = el("p", { dir: "auto" });
    const bubble = el("div", { className: "reply" }, text);
    turns.append(el("p", { className: "request", dir: "auto" }, request), bubble);
    return { bubble, text };
  }

  /** @param {HTMLElement} bubble @param {Answer} answer @returns {void} */
  function decorate(bubble, answer) {
    bubble.classList.add(answer.status);
    const maths = answer.steps.flatMap(({ result }) => (result?.latex ? [{ latex: String(result.latex), plain: String(result.plain ?? "") }] : []));
    if (maths.length) sessionStorage.setItem(`maths ${answer.reply}`, JSON.stringify(maths));
    bubble.prepend(...maths.map(formula));
    if (answer.status === "needs_confirmation") {
      bubble.append(el("div", { className: "choices" },
        el("button", { className: "button", onclick: () => ask("no", answer.turn) }, "Cancel"),
        el("button", { className: "button primary", onclick: () => ask("yes", answer.turn) }, "Confirm")));
    }
    bubble.append(el("footer", {}, ...answer.steps.map(stepNote)));
  }

  /** @param {AbortController | null} controller @returns {void} */
  function setRunning(controller) {
    running = controller;
    send.ariaLabel = running ? "Stop" : "Send";
    send.replaceChildren(icon(running ? icons.stop : icons.send));
    talk.disabled = running !== null;
  }

  /** @param {string} request @param {number} [answers] the turn whose button this is @returns {Promise<void>} */
  async function ask(request, answers) {
    if (running) return;
    const controller = new AbortController();
    setRunning(controller);
    for (const choices of turns.querySelectorAll(".choices")) choices.remove();
    trace.replaceChildren();
    tracedFrom = Date.now();
    const { bubble, text } = addTurn(request);
    bubble.classList.add("pending");
    follow();
    try {
      for await (const part of stream("api/ask", { text: request, answers, llm: byModel.isOn(), speak: aloud.isOn() }, controller.signal)) {
        if (part.answer) {
          text.textContent = part.answer.reply;
          decorate(bubble, part.answer);
        } else text.append(part.delta);
      }
    } catch (error) {
      const stopped = controller.signal.aborted;
      bubble.append(el("p", { className: stopped ? "muted" : "" }, stopped ? "Stopped. An action that had begun may still have happened." : messageOf(error)));
      bubble.classList.toggle("failed", !stopped);
    }
    bubble.classList.remove("pending");
    setRunning(null);
  }

  /** @returns {Promise<void>} */
  async function clear() {
    if (running || !confirm("Erase this page's history?")) return;
    try {
      await post("api/history/clear");
      sessionStorage.clear();
      turns.replaceChildren();
      trace.replaceChildren();
    } catch (error) {
      turns.append(errorNote(error));
    }
  }

  /** @param {{turns: PastTurn[], waiting: Answer | null}} history @returns {void} */
  function restore(history) {
    const asked = [...turns.children]; // while the history was on its way
    let day = "";
    for (const turn of history.waiting && !asked.length && history.turns.at(-1)?.request === history.waiting.heard ? history.turns.slice(0, -1) : history.turns) {
      const date = new Date(turn.time).toLocaleDateString([], { weekday: "long", month: "long", day: "numeric" });
      if (date !== day) turns.append(el("p", { className: "day" }, (day = date)));
      const { bubble, text } = addTurn(turn.request);
      text.textContent = turn.untrusted ? "What was fetched is not kept." : turn.reply;
      text.classList.toggle("muted", turn.untrusted);
      bubble.classList.toggle("failed", turn.failed);
      bubble.prepend(...mathsUnder(turn.reply).map(formula));
    }
    if (history.waiting && !asked.length) {
      const { bubble, text } = addTurn(history.waiting.heard);
      text.textContent = history.waiting.reply;
      decorate(bubble, history.waiting);
    }
    turns.append(...asked);
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const request = input.value.trim();
    if (running) running.abort();
    else if (request) (input.value = ""), ask(request);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!running) form.requestSubmit();
  };
  get("api/history").then(restore, (error) => turns.prepend(errorNote(error))).finally(() => root.classList.add("ready"));
}
