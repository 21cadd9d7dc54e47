// The launcher's events, on one connection that the views share. It is held only while the page is in sight.

import { el, every, stream } from "./kit.js";

/** @typedef {{sequence: string, time: string, source: string, kind: string, detail: string, duration: string | null}} PipitEvent */

const kept = 300;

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

/** @param {AbortSignal} signal @param {(live: boolean) => void} report @returns {Promise<void>} */
export function follow(signal, report) {
  const watch = async () => {
    const seen = new Set(recent.map(identity));
    for await (const event of stream("api/events", undefined, signal)) {
      report(true);
      if (seen.has(identity(event))) continue;
      if (recent.push(event) > kept) recent.shift();
      for (const listener of listeners) listener(event);
    }
    report(false);
  };
  return every(1000, signal, watch, () => report(false));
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
    el("span", { className: "detail" }, event.detail || event.source),
    el("span", { className: "took" }, took(event.duration)));
