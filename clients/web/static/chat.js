// The chat: requests, streamed replies, confirmations and history.

import { eventLine, onEvent } from "./events.js";
import { el, errorNote, get, icon, link, messageOf, post, stream, typeset } from "./kit.js";
import { forget, lastGiven, noteGiven, tab } from "./tab.js";
import { talkButton } from "./talk.js";

/** @typedef {{action: string, tier: string, result: Record<string, any> | null}} Step */
/** @typedef {{heard: string, reply: string, status: string, steps: Step[], id: string, source: string, choices?: string[]}} Answer */
/** @typedef {{id: string, time: string, request: string, reply: string, source: string, failed: boolean, running: boolean, untrusted: boolean}} PastTurn */
/** @typedef {{latex: string, plain: string}} Maths */

const suggestions = ["differentiate x^2 sin(x)", "what time is it", "set a timer for 5 minutes", "what's the weather tomorrow"];
const traceLines = 8;
const recheckAfter = 500; // milliseconds, for a turn that was still running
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

/** @param {HTMLElement} bubble @param {boolean} byModel @returns {void} */
function markModel(bubble, byModel) {
  bubble.classList.toggle("model", byModel);
  bubble.querySelector(".source")?.remove();
  if (byModel) bubble.prepend(el("small", { className: "source" }, "The model's words, which may be wrong"));
}

/** @param {HTMLElement} bubble @param {HTMLElement} text @param {PastTurn} turn @returns {void} */
function showPast(bubble, text, turn) {
  const unkept = turn.untrusted && !turn.running;
  text.textContent = unkept ? "What was fetched is not kept." : turn.reply;
  text.classList.toggle("muted", unkept);
  bubble.classList.toggle("failed", turn.failed);
  bubble.classList.toggle("pending", turn.running);
  markModel(bubble, turn.source === "model" && !unkept);
}

/** Shows how a turn ends, if its action was still under way when the page loaded. @param {HTMLElement} bubble @param {HTMLElement} text @param {PastTurn} turn @returns {Promise<void>} */
async function awaitEnd(bubble, text, turn) {
  for (let running = turn.running; running && bubble.isConnected; ) {
    await new Promise((resolve) => setTimeout(resolve, recheckAfter));
    /** @type {{turns: PastTurn[]}} */
    const history = await get("api/history");
    const now = history.turns.find(({ id }) => id === turn.id);
    if (now) showPast(bubble, text, now);
    running = now?.running ?? false;
  }
}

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
    heard: (text, doubtful) => ((input.value = ""), ask(text, doubtful)),
    failed: (error) => ((input.value = ""), turns.append(errorNote(error)), follow()),
  });
  const form = el("form", {}, input, talk, send);
  const options = el("div", { className: "options" }, byModel.element, aloud.element,
    el("button", { id: "clear", className: "chip", onclick: clear }, "Clear"));
  root.append(scroller, el("div", { className: "composer" }, trace, options, form));

  /** @type {AbortController | null} */
  let running = null;
  // The ID of the answer on this screen that a typed or spoken reply is to. No other can be answered from here.
  let shown = "";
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
    markModel(bubble, answer.source === "model");
    offer(bubble, answer);
    bubble.append(el("footer", {}, ...answer.steps.map(stepNote)));
  }

  /** Makes an answer the one that is replied to, with a button for each reply that it offers. @param {HTMLElement} bubble @param {import("./tab.js").Open} answer @returns {void} */
  function offer(bubble, answer) {
    shown = answer.id;
    noteGiven(answer);
    /** @param {string} label @param {string} reply @param {string} [className] @returns {HTMLElement} */
    const button = (label, reply, className = "button") => el("button", { className, dir: "auto", onclick: () => ask(reply) }, label);
    let buttons = (answer.choices ?? []).map((choice) => button(choice, choice));
    if (!buttons.length && answer.status === "needs_confirmation") buttons = [button("Cancel", "no"), button("Confirm", "yes", "button primary")];
    if (buttons.length) bubble.append(el("div", { className: "choices" }, ...buttons));
  }

  /** @param {AbortController | null} controller @returns {void} */
  function setRunning(controller) {
    running = controller;
    send.ariaLabel = running ? "Stop" : "Send";
    send.replaceChildren(icon(running ? icons.stop : icons.send));
    talk.disabled = running !== null;
  }

  /** @param {string} request @param {boolean} [doubtful] @returns {Promise<void>} */
  async function ask(request, doubtful = false) {
    if (running) return;
    const controller = new AbortController();
    setRunning(controller);
    for (const choices of turns.querySelectorAll(".choices")) choices.remove();
    noteGiven({ id: "", status: "" }); // after a reload, the last question is not offered again
    trace.replaceChildren();
    tracedFrom = Date.now();
    const { bubble, text } = addTurn(request);
    bubble.classList.add("pending");
    follow();
    try {
      for await (const part of stream("api/ask", { text: request, doubtful, tab, answers: shown, llm: byModel.isOn(), speak: aloud.isOn() }, controller.signal)) {
        if (part.answer) {
          text.textContent = part.answer.reply;
          decorate(bubble, part.answer);
        } else {
          if (!bubble.classList.contains("model")) markModel(bubble, true);
          text.append(part.delta);
        }
      }
    } catch (error) {
      const stopped = controller.signal.aborted;
      bubble.append(el("p", { className: stopped ? "muted" : "" }, stopped ? "Stopped. An action that had begun goes on: reload to see how it ended." : messageOf(error)));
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
      forget();
      shown = "";
      turns.replaceChildren();
      trace.replaceChildren();
    } catch (error) {
      turns.append(errorNote(error));
    }
  }

  /** @param {{turns: PastTurn[]}} history @returns {void} */
  function restore(history) {
    const asked = [...turns.children]; // while the history was on its way
    // This tab's open question goes below other tabs' turns, since it is what a yes would answer.
    const given = lastGiven();
    const isOpen = !asked.length && given !== null && (given.status.startsWith("needs_") || Boolean(given.choices));
    const open = isOpen ? history.turns.find(({ id }) => id === given.id) : undefined;
    let day = "";
    for (const turn of open ? [...history.turns.filter((other) => other !== open), open] : history.turns) {
      const date = new Date(turn.time).toLocaleDateString([], { weekday: "long", month: "long", day: "numeric" });
      if (date !== day) turns.append(el("p", { className: "day" }, (day = date)));
      const { bubble, text } = addTurn(turn.request);
      bubble.prepend(...mathsUnder(turn.reply).map(formula));
      showPast(bubble, text, turn);
      awaitEnd(bubble, text, turn).catch((error) => bubble.append(errorNote(error)));
      if (given && turn === open && !turn.untrusted) offer(bubble, given);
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
