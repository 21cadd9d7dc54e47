// What is ringing, and the feeds' alerts. They stand above every view until they are answered, here or elsewhere.

import { whenever } from "./events.js";
import { attempt, button, draw, el, get, post, refreshing, when } from "./kit.js";

/** @typedef {{id: number, text: string, time: string, until: string}} Banner */
/** @typedef {{route: string, changedBy: RegExp, answers: [label: string, verb: string][]}} Kind */

/** @type {Kind[]} */
const kinds = [
  { route: "rings", changedBy: /^(TIMER|ALARM|REMINDER) (RING|STOP)$|^CLOCK SUCCESS$/, answers: [["Snooze", "snooze"], ["Stop", "stop"]] },
  { route: "alerts", changedBy: /^(FEED ALERT|FEED REMOVED|ALERT DISMISSED)$/, answers: [["Dismiss", "dismiss"]] },
];
const noteLasts = 5000; // milliseconds

/** @param {HTMLElement} root @param {Kind} kind @returns {(signal: AbortSignal) => void} */
function mountKind(root, { route, changedBy, answers }) {
  const [problem, outcome, list] = [el("div"), el("div"), el("div", { id: route })];
  root.append(problem, outcome, list);
  let fading = 0;

  /** @param {Banner} banner @param {string} verb @returns {Promise<void>} */
  async function answer(banner, verb) {
    clearTimeout(fading);
    await attempt(outcome, async () => (await post(`api/${route}/${banner.id}/${verb}`)).reply);
    fading = setTimeout(() => outcome.replaceChildren(), noteLasts);
    await refresh();
  }

  /** @param {Banner} banner @returns {HTMLElement} */
  const row = (banner) =>
    el("div", { className: "banner", role: "alert" },
      el("p", { className: "grow", dir: "auto" }, el("b", {}, banner.text), el("small", {}, when(banner.time))),
      el("div", { className: "row" }, ...answers.map(([label, verb]) => button(label, () => answer(banner, verb), `button ${verb}`))));

  /** @param {AbortSignal} [signal] @returns {Promise<number>} when the first of them lapses */
  async function refresh(signal) {
    /** @type {Banner[]} */
    let banners = [];
    await refreshing(problem, async () => {
      banners = await get(`api/${route}`, signal);
      draw(list, banners.map(({ id, text, time }) => [id, text, when(time)]), () => banners.map(row));
    });
    return Math.min(...banners.map(({ until }) => Date.parse(until)));
  }

  return (signal) => whenever(changedBy, signal, () => refresh(signal));
}

/** @param {HTMLElement} root @returns {(signal: AbortSignal) => void} keeps them current until the signal aborts */
export function mountBanners(root) {
  const watchers = kinds.map((kind) => mountKind(root, kind));
  return (signal) => watchers.forEach((watch) => watch(signal));
}
