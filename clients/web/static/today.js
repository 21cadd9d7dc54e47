// Today: what the plugins hold for the user, such as timers and lists. It knows none of them by name.

import { whenever } from "./events.js";
import { attempt, button, draw, el, every, get, post, refreshing } from "./kit.js";

/** @typedef {{id: string, title: string, detail: string, due: string | null, countdown: boolean, removal: {label: string} | null}} Thing */
/** @typedef {{action: string, group: {title: string, things: Thing[]}}} Offered */

// Any action may have changed something, and so may a ring.
const changedBy = / (SUCCESS|RING|STOP)$/;

/** @param {number} milliseconds @returns {string} such as "4:05" or "1:04:05" */
function clock(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  /** @param {number} count @returns {string} */
  const padded = (count) => String(count).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

/** @param {Offered[]} groups @returns {number} when a thing is next due, or else midnight, when "tomorrow" becomes "today" */
function nextChange(groups) {
  const times = groups.flatMap(({ group }) => group.things.map(({ due }) => Date.parse(due ?? "")));
  return times.reduce((first, time) => (time > Date.now() - 1000 && time < first ? time : first), new Date().setHours(24, 0, 0, 0));
}

/** @param {Offered} offered @returns {number} */
const urgency = ({ group }) => Number(group.things.some(({ countdown }) => countdown));

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const [problem, list, outcome] = [el("div"), el("div", { id: "things" }), el("div", { id: "today-outcome" })];
  root.append(el("div", { className: "scroll" }, problem, list), outcome);

  /** @param {HTMLButtonElement} control @param {string} action @param {Thing} thing @returns {Promise<void>} */
  async function remove(control, action, thing) {
    control.disabled = true;
    await attempt(outcome, async () => {
      let answer = await post("api/today/remove", { action, thing: thing.id });
      while (answer.read_back && confirm(answer.read_back)) answer = await post("api/today/remove", { action, thing: thing.id, confirmed: answer.read_back });
      return answer.reply;
    });
    await refresh();
    control.disabled = false;
  }

  /** @param {string} action @param {Thing} thing @returns {HTMLElement} */
  function thingRow(action, thing) {
    const label = thing.removal?.label ?? "";
    /** @type {HTMLButtonElement} */
    const control = button(label, () => remove(control, action, thing), label ? "button" : "tick");
    control.ariaLabel = `${label || "Tick off"}: ${thing.title}`;
    return el("li", { className: "row thing" },
      thing.removal && !label && control,
      el("span", { className: "grow", dir: "auto" }, thing.title, thing.detail && el("small", { className: "muted" }, thing.detail)),
      thing.countdown && thing.due && el("time", { role: "timer", dateTime: thing.due }),
      label && control);
  }

  /** @param {Offered} offered @returns {HTMLElement} */
  const card = ({ action, group }) =>
    el("section", { className: "card" }, el("h2", { dir: "auto" }, el("span", {}, group.title)), el("ul", { className: "rows" }, ...group.things.map((thing) => thingRow(action, thing))));

  /** @returns {HTMLElement} */
  const nothing = () =>
    el("div", { className: "empty" }, el("h2", {}, "Nothing is set"),
      el("p", { className: "muted" }, "Timers, alarms, reminders, events, lists and notes show here. In the chat, try “set a timer for 5 minutes” or “add milk to my shopping list”."));

  /** @returns {Promise<void>} */
  async function countDown() {
    for (const time of list.querySelectorAll("time")) time.textContent = clock(Date.parse(time.dateTime) - Date.now());
  }

  /** @param {AbortSignal} [signal] @returns {Promise<number>} when to look again */
  async function refresh(signal) {
    let next = Infinity;
    await refreshing(problem, async () => {
      /** @type {{groups: Offered[], problems: string[]}} */
      const { groups, problems } = await get("api/today", signal);
      groups.sort((a, b) => urgency(b) - urgency(a));
      const notes = problems.map((text) => el("p", { className: "note" }, `${text[0].toUpperCase()}${text.slice(1)}.`));
      draw(list, [groups, problems], () => (groups.length || problems.length ? [...groups.map(card), ...notes] : [nothing()]));
      countDown();
      next = nextChange(groups);
    });
    return next;
  }

  return {
    show(signal) {
      outcome.replaceChildren();
      whenever(changedBy, signal, () => refresh(signal));
      every(500, signal, countDown);
    },
  };
}
