// The chat: the box for requests, and their streamed replies.

import { whenever } from "./events.js";
import { attempt, button, el, errorNote, icon, messageOf, post, refreshing, stream } from "./kit.js";
import { showReply } from "./reply.js";
import { lastGiven, noteGiven } from "./tab.js";
import { talkButton } from "./talk.js";
import { traceBox } from "./trace.js";
import { Transcript } from "./turns.js";

/** @typedef {import("./reply.js").Reply & {id: string, choices?: string[]}} Answer */

const suggestions = ["differentiate x^2 sin(x)", "what time is it", "set a timer for 5 minutes", "what's the weather tomorrow"];
const icons = { send: "M12 19V5M6 11l6-6 6 6", stop: "M8 8h8v8H8z", about: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M9.5 9.5a2.5 2.5 0 1 1 3.6 2.2c-.7.4-1.1 1-1.1 1.8M12 16.8v.1" };
const aboutModel = "pipit normally picks the action by its own rules. With “Model decides”, the chat model picks instead, and guesses at general questions. That is slower, and more often wrong.";
// Send becomes Stop, so a tap on it this soon is the second half of a double tap. In milliseconds.
const doubleTap = 500;

/** @param {string} name @param {string} label @returns {{element: HTMLElement, box: HTMLInputElement}} */
function option(name, label) {
  const box = el("input", { type: "checkbox", id: name, checked: localStorage.getItem(name) === "true" });
  box.addEventListener("change", () => localStorage.setItem(name, String(box.checked)));
  return { element: el("label", { className: "chip" }, box, label), box };
}

/**
 * Keeps the end in sight as the content grows, until the reader scrolls away from it.
 * @param {HTMLElement} scroller
 * @param {HTMLElement} content
 * @returns {(toEnd: boolean) => void} goes back to the end, or lets go of it
 */
function stayAtEnd(scroller, content) {
  let atEnd = true;
  /** @param {boolean} toEnd @returns {void} */
  const hold = (toEnd) => {
    atEnd = toEnd;
    if (atEnd) scroller.scrollTop = scroller.scrollHeight;
  };
  for (const kind of ["wheel", "touchmove"]) scroller.addEventListener(kind, () => hold(false), { passive: true });
  scroller.addEventListener("click", ({ target }) => target instanceof Element && target.closest("summary") && hold(false));
  scroller.addEventListener("scroll", () => (atEnd ||= scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8));
  const resized = new ResizeObserver(() => hold(atEnd));
  resized.observe(content);
  resized.observe(scroller);
  return hold;
}

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const transcript = new Transcript((text) => void ask(text));
  const [problem, outcome] = [el("div"), el("div", { id: "chat-outcome" })];
  const earlier = Object.assign(button("Earlier turns", () => attempt(outcome, showEarlier)), { id: "earlier", hidden: true });
  const welcome = el("div", { className: "welcome empty" },
    el("h2", {}, "What can I do for you?"),
    el("p", { className: "muted" }, "Type a request, or hold the microphone and say it."),
    ...suggestions.map((text) => button(text, () => ask(text))));
  const content = el("div", {}, earlier, transcript.element, welcome, problem, outcome);
  const scroller = el("div", { className: "scroll" }, content);
  const holdEnd = stayAtEnd(scroller, content);
  const trace = traceBox();

  const input = el("textarea", { id: "request", className: "field", rows: 1, placeholder: "Ask pipit", ariaLabel: "Your request", enterKeyHint: "send", autocapitalize: "none" });
  const send = el("button", { id: "send", className: "round primary", ariaLabel: "Send" }, icon(icons.send));
  let draft = ""; // what was typed, while the box shows what is being heard
  const talk = talkButton({
    began: () => (draft = input.value),
    partial: (text) => (input.value = text || draft),
    heard(text, doubtful) {
      input.value = draft;
      ask(text, doubtful);
    },
    failed(error) {
      input.value = draft;
      fail(error);
    },
  });
  const form = el("form", {}, input, talk, send);

  const [byModel, aloud] = [option("by-model", "Model decides"), option("aloud", "Speak replies")];
  const about = el("p", { id: "about-model", className: "note", hidden: true }, aboutModel);
  const explain = el("button", { id: "explain", className: "icon", ariaLabel: "What “Model decides” means", onclick: () => showAbout(about.hidden) }, icon(icons.about));
  byModel.box.addEventListener("change", () => showAbout(byModel.box.checked));
  const options = el("div", { className: "options" }, byModel.element, explain, aloud.element,
    el("button", { id: "clear", className: "chip", onclick: () => attempt(outcome, clear) }, "Clear"));
  content.append(about);
  root.append(scroller, el("div", { className: "composer" }, trace.element, options, form));

  /** @type {AbortController | null} */
  let running = null;
  let askedAt = 0;

  /** @param {boolean} shown @returns {void} */
  function showAbout(shown) {
    about.hidden = !shown;
    explain.ariaExpanded = String(shown);
    if (shown) holdEnd(true);
  }

  /** @param {unknown} error @returns {void} */
  function fail(error) {
    outcome.replaceChildren(errorNote(error));
    holdEnd(true);
  }

  /** @param {AbortSignal} [signal] @returns {Promise<number>} when to do so again */
  async function sync(signal) {
    let next = Infinity;
    await refreshing(problem, async () => void (next = await transcript.sync(signal)));
    earlier.hidden = !transcript.hasEarlier;
    if (!signal?.aborted) root.classList.add("ready");
    return next;
  }

  /** @returns {Promise<void>} */
  async function showEarlier() {
    holdEnd(false);
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    await transcript.showEarlier();
    earlier.hidden = !transcript.hasEarlier;
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  }

  /** @param {AbortController | null} controller @returns {void} */
  function setRunning(controller) {
    running = controller;
    send.ariaLabel = running ? "Stop" : "Send";
    send.replaceChildren(icon(running ? icons.stop : icons.send));
    talk.disabled = running !== null;
  }

  /**
   * Shows a reply as it is written, and gives the whole answer.
   * @param {HTMLElement} bubble
   * @param {AsyncGenerator<{answer?: Answer, delta: string}>} parts
   * @returns {Promise<Answer>}
   */
  async function receive(bubble, parts) {
    /** @type {HTMLElement | undefined} */
    let words;
    for await (const { answer, delta } of parts) {
      if (answer) return answer;
      words ??= showReply(bubble, { reply: "", status: "pending", source: "model" });
      words.append(delta);
    }
    throw new Error("pipit stopped before it had answered.");
  }

  /** @param {string} text @param {boolean} [doubtful] it may have been misheard @returns {Promise<boolean>} false if the request was not taken */
  async function ask(text, doubtful = false) {
    if (running) return false;
    const [id, controller, { tab, id: answers }] = [crypto.randomUUID(), new AbortController(), lastGiven()];
    let isTaken = true;
    setRunning(controller);
    askedAt = performance.now();
    outcome.replaceChildren();
    showAbout(false);
    trace.follow(id);
    const bubble = transcript.begin(id, text);
    holdEnd(true);
    try {
      const answer = await receive(bubble, stream("api/ask", { id, text, doubtful, tab, answers, llm: byModel.box.checked, speak: aloud.box.checked }, controller.signal));
      const waits = answer.status.startsWith("needs_");
      showReply(bubble, answer);
      noteGiven({ tab, id, offers: waits ? undefined : answer.choices });
      transcript.end(id, "answered", waits ? { id, tab, status: answer.status, choices: answer.choices } : undefined);
    } catch (error) {
      const [stopped, written] = [controller.signal.aborted, bubble.querySelector("p")?.textContent ?? ""];
      isTaken = stopped || written !== "";
      if (isTaken) {
        noteGiven({ tab, id: "" });
        showReply(bubble, { reply: `${written}\n\n${stopped ? "Stopped." : messageOf(error)}`.trim(), status: "failed", source: written && "model" });
      } else {
        trace.follow("");
        fail(error);
      }
      transcript.end(id, isTaken ? "cut off" : "refused");
    }
    setRunning(null);
    sync();
    return isTaken;
  }

  /** @returns {Promise<void>} */
  async function clear() {
    if (running || !confirm("Erase this page's history?")) return;
    await post("api/history/clear");
    noteGiven({ tab: lastGiven().tab, id: "" });
    transcript.clear();
    trace.follow("");
    earlier.hidden = true;
  }

  /** @returns {Promise<void>} */
  async function sendDraft() {
    const typed = input.value;
    if (running || !typed.trim()) return;
    input.value = "";
    if (!(await ask(typed.trim()))) input.value = typed + input.value;
  }

  form.onsubmit = (event) => event.preventDefault();
  send.onclick = (event) => {
    if (!running) sendDraft();
    else if (event.detail < 2 && performance.now() - askedAt > doubleTap) running.abort();
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    sendDraft();
  };
  return { show: (signal) => whenever(/^(TASK |HISTORY CLEARED)/, signal, () => sync(signal)) };
}
