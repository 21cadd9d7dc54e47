// The launcher's events, on one connection that the views share. It is held only while the page is in sight.

import { Down, el, every, Lost, stream } from "./kit.js";

/** @typedef {{sequence: string, time: string, source: string, kind: string, detail: string, duration: string | null, turn: string}} PipitEvent */
/** @typedef {"live" | "down" | "lost"} Link Whether pipit runs, is stopped, or cannot be reached from this address. */

const kept = 300;
// In milliseconds. The longest is all that setTimeout takes.
const [shortestWait, longestWait] = [500, 2 ** 31 - 1];

/** @type {PipitEvent[]} */
const recent = [];
/** @type {Set<(event: PipitEvent) => void>} */
const listeners = new Set();

/** @param {PipitEvent} event @returns {string} */
const identity = (event) => `${event.sequence} ${event.time}`; // a new launcher counts from 1 again

/** Gives the events so far, and then each new one. @param {(event: PipitEvent) => void} listener @returns {void} */
export function onEvent(listener) {
  recent.forEach(listener);
  listeners.add(listener);
}

/**
 * Runs work now, and again after each event of a matching kind, until the signal aborts. Events that come during a run make one more.
 * If work gives a time, in milliseconds since 1970, it is run then too.
 * @param {RegExp} kinds
 * @param {AbortSignal} signal
 * @param {() => Promise<number | void>} work
 * @returns {Promise<void>}
 */
export async function whenever(kinds, signal, work) {
  /** @type {(value?: unknown) => void} */
  let wake = () => {};
  /** @param {PipitEvent} event @returns {void} */
  const listener = (event) => void (kinds.test(event.kind) && wake());
  listeners.add(listener);
  signal.addEventListener("abort", () => wake());
  while (!signal.aborted) {
    const woken = new Promise((resolve) => (wake = resolve));
    const next = (await work()) ?? Infinity;
    const timer = setTimeout(wake, Math.min(Math.max(next - Date.now(), shortestWait), longestWait));
    await woken;
    clearTimeout(timer);
  }
  listeners.delete(listener);
}

/** @param {AbortSignal} signal @param {(link: Link) => void} report @returns {Promise<void>} */
export function follow(signal, report) {
  const watch = async () => {
    const seen = new Set(recent.map(identity));
    for await (const event of stream("api/events", undefined, signal)) {
      report("live");
      if (seen.has(identity(event))) continue;
      if (recent.push(event) > kept) recent.shift();
      for (const listener of listeners) listener(event);
    }
    throw new Down();
  };
  return every(1000, signal, () => watch().catch((error) => void (signal.aborted || report(error instanceof Lost ? "lost" : "down"))));
}

/** @param {string | null} duration such as "0.25s" @returns {string} */
function took(duration) {
  const seconds = parseFloat(duration ?? "0");
  if (!seconds) return "";
  if (seconds >= 1) return `${seconds.toFixed(1)} s`;
  return seconds >= 0.001 ? `${Math.round(seconds * 1e3)} ms` : `${Math.round(seconds * 1e6)} µs`;
}

/** @param {string} kind @returns {string} */
function tone(kind) {
  if (/FAIL|CRASH|ERROR|KILL|REFUS|LOW/.test(kind)) return "bad";
  if (/SUCCESS|COMPLETE|RESTORED/.test(kind)) return "good";
  return /MODEL/.test(kind) ? "notable" : "";
}

/** @param {PipitEvent} event @returns {HTMLElement} */
export const eventLine = (event) =>
  el("li", { className: "event" },
    el("time", { dateTime: event.time }, new Date(event.time).toLocaleTimeString([], { hourCycle: "h23", timeStyle: "medium" })),
    el("b", { className: tone(event.kind) }, event.kind),
    el("span", { className: "service-name" }, event.source),
    el("span", { className: "detail" }, event.detail),
    el("span", { className: "took" }, took(event.duration)));
