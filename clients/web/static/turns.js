// The turns on the screen, kept in step with the agent's history, and the buttons of the questions that are open.

import { button, draw, el, get } from "./kit.js";
import { showReply } from "./reply.js";
import { lastGiven, noteGiven } from "./tab.js";

/** @typedef {import("./reply.js").Reply & {id: string, number: number, time: string, request: string, actions: string[] | null, running: boolean, untrusted: boolean}} PastTurn */
/** @typedef {{id: string, tab: string, status: string, choices?: string[] | null, text?: string, time?: string, expires?: string, orphaned?: boolean}} Open */
/** @typedef {{turns: PastTurn[], more: boolean, open: Open[]}} History */
/**
 * @typedef {object} Turn
 * @property {number} time
 * @property {HTMLElement | null} request
 * @property {HTMLElement} bubble
 * @property {boolean} own its reply came to this screen, with more than the history keeps
 * @property {number} [number] its place in the history, once it has been seen there
 * @property {string} [shown] what its bubble was last filled from
 */

const recheckAfter = 500; // milliseconds, for a turn that is still running

/** @param {PastTurn} past @returns {string} turns of the first release have no ID */
const keyOf = (past) => past.id || `${past.number} ${past.time}`;

/** @param {number} time @returns {string} */
const dayOf = (time) => new Date(time).toLocaleDateString([], { weekday: "long", month: "long", day: "numeric" });

export class Transcript {
  element = el("div", { className: "turns", role: "log" });
  /** Whether the history has turns before those on the screen. */
  hasEarlier = false;

  /** @type {Map<string, Turn>} */
  #turns = new Map();
  /** @type {Map<string, HTMLElement>} by the key of the day's first turn */
  #days = new Map();
  /** @type {Open[]} */
  #open = [];
  #asking = false;
  // Counts this tab's own changes. A history that was asked for before one is out of date.
  #changes = 0;
  #expiry = 0;
  #send;

  /** @param {(text: string) => void} send replies to the answer that was last given */
  constructor(send) {
    this.#send = send;
  }

  /** @param {string} id @param {string} request @returns {HTMLElement} the bubble for its reply */
  begin(id, request) {
    const turn = this.#add(id, Date.now(), request);
    turn.own = true;
    showReply(turn.bubble, { reply: "", status: "pending", source: "" });
    this.#asking = true;
    this.#layOut();
    return turn.bubble;
  }

  /**
   * @param {string} id
   * @param {"answered" | "cut off" | "refused"} how the history has the last word on one that was cut off
   * @param {Open} [question] what it left open
   * @returns {void}
   */
  end(id, how, question) {
    const turn = this.#turns.get(id);
    if (how === "refused") this.#turns.delete(id);
    else this.#open = this.#open.filter(({ tab }) => tab !== lastGiven().tab).concat(question ?? []);
    if (turn) turn.own = how === "answered";
    this.#asking = false;
    this.#changes++;
    this.#layOut();
  }

  /** @returns {void} */
  clear() {
    this.#turns.clear();
    this.#open = [];
    this.hasEarlier = false;
    this.#changes++;
    this.#layOut();
  }

  /** Takes in the latest of the history. @param {AbortSignal} [signal] @returns {Promise<number>} when to do so again */
  async sync(signal) {
    const changes = this.#changes;
    /** @type {History} */
    const { turns, more, open } = await get("api/history", signal);
    if (changes !== this.#changes) return this.sync(signal);
    // Unless these join on to what is shown, the rest has been erased or lies beyond a gap.
    if (!more || this.#turns.get(keyOf(turns[0]))?.number === undefined) {
      const kept = new Set(turns.map(keyOf));
      for (const [key, turn] of this.#turns) if (turn.number !== undefined && !kept.has(key)) this.#turns.delete(key);
      this.hasEarlier = more;
    }
    this.#open = open;
    turns.forEach((past) => this.#showPast(past));
    open.forEach((question) => this.#showUnkept(question));
    this.#layOut();
    return turns.some(({ running }) => running) ? Date.now() + recheckAfter : Infinity;
  }

  /** @returns {Promise<void>} */
  async showEarlier() {
    const first = [...this.#turns.values()].reduce((least, { number }) => Math.min(least, number ?? Infinity), Infinity);
    /** @type {History} */
    const { turns, more } = await get(`api/history?before=${first}`);
    turns.forEach((past) => this.#showPast(past));
    this.hasEarlier = more;
    this.#layOut();
  }

  /** @param {string} key @param {number} time @param {string} request @returns {Turn} */
  #add(key, time, request) {
    const turn = { time, own: false, request: request ? el("p", { className: "request", dir: "auto" }, request) : null, bubble: el("div") };
    this.#turns.set(key, turn);
    return turn;
  }

  /** @param {PastTurn} past @returns {void} */
  #showPast(past) {
    const turn = this.#turns.get(keyOf(past)) ?? this.#add(keyOf(past), 0, past.request);
    [turn.time, turn.number] = [Date.parse(past.time), past.number];
    turn.request ??= el("p", { className: "request", dir: "auto" }, past.request);
    const question = this.#open.find(({ id }) => id === past.id)?.text;
    /** @type {import("./reply.js").Reply} */
    const reply = { ...past, steps: past.actions?.map((action) => ({ action, tier: "", result: null })) };
    if (past.running) reply.status = "pending";
    else if (past.untrusted && question) reply.reply = question;
    else if (past.untrusted && !past.reply) Object.assign(reply, { reply: "What was fetched is not kept.", status: "unkept", source: "" });
    if (turn.own || turn.shown === JSON.stringify(reply)) return;
    turn.shown = JSON.stringify(reply);
    showReply(turn.bubble, reply);
  }

  /** Shows a question whose turn is not on the screen, as when no history is kept. @param {Open} question @returns {void} */
  #showUnkept({ id, time = "", text = "", status }) {
    if (!this.#turns.has(id)) showReply(this.#add(id, Date.parse(time), "").bubble, { reply: text, status, source: "tool" });
  }

  /** @param {Open} question @returns {HTMLElement} */
  #choices({ id, tab, status, choices, orphaned }) {
    const isOwn = id === lastGiven().id;
    /** @param {() => void} then @returns {() => void} */
    const takeOver = (then) => () => (noteGiven({ tab, id }), then());
    // Another tab's read-back takes a tap of its own first, so that no yes from here reaches it by accident.
    if (!isOwn && !orphaned) {
      return el("div", { className: "elsewhere" }, el("small", { className: "muted" }, "Asked in another tab."), button("Answer here", takeOver(() => this.#layOut())));
    }
    /** @param {string} label @param {string} text @param {string} [className] @returns {HTMLElement} */
    const reply = (label, text, className) => button(label, takeOver(() => this.#send(text)), className);
    const confirming = status === "needs_confirmation" && !choices?.length;
    const buttons = confirming ? [reply("Cancel", "no"), reply("Confirm", "yes", "button primary")] : (choices ?? []).map((choice) => reply(choice, choice));
    return el("div", { className: buttons.length ? "choices" : "" }, ...buttons);
  }

  /** @returns {Open[]} what can be answered now */
  #answerable() {
    const { id, tab, offers } = lastGiven();
    const open = this.#open.filter(({ expires }) => !expires || Date.parse(expires) > Date.now());
    clearTimeout(this.#expiry);
    const times = open.flatMap(({ expires }) => (expires ? [Date.parse(expires) - Date.now()] : []));
    if (times.length) this.#expiry = setTimeout(() => this.#layOut(), Math.min(...times, 3_600_000));
    if (this.#asking) return [];
    return offers ? [...open, { id, tab, status: "done", choices: offers }] : open;
  }

  /** @returns {void} */
  #layOut() {
    const [open, given] = [this.#answerable(), lastGiven().id];
    // This tab's open question goes below other tabs' turns, since it is what a yes would answer.
    /** @param {[string, Turn]} entry @returns {number} */
    const place = ([key, turn]) => (key === given && this.#open.some(({ id }) => id === key) && !this.#asking ? Number.MAX_VALUE : turn.time);
    /** @type {HTMLElement[]} */
    const nodes = [];
    const days = new Map();
    let day = "";
    for (const [key, turn] of [...this.#turns].sort((a, b) => place(a) - place(b))) {
      const date = new Date(turn.time).toDateString();
      if (date !== day) {
        days.set(key, this.#days.get(key) ?? el("p", { className: "day" }, dayOf(turn.time)));
        nodes.push(days.get(key));
      }
      day = date;
      nodes.push(...(turn.request ? [turn.request] : []), turn.bubble);
      const question = open.find(({ id }) => id === key);
      const facts = question ? [question.status, question.choices ?? [], key === given || Boolean(question.orphaned)] : null;
      draw(/** @type {HTMLElement} */ (turn.bubble.querySelector(".answers")), facts, () => [question && this.#choices(question)]);
    }
    this.#days = days;
    arrange(this.element, nodes);
  }
}

/** Moves only the nodes that are out of place, so that a screen reader reads only what is new. @param {HTMLElement} parent @param {HTMLElement[]} nodes @returns {void} */
function arrange(parent, nodes) {
  /** @type {Set<Element>} */
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}
