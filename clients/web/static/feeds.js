// The feeds: each one's last reading, the chosen one's chart, summary and alerts, and the agents.

import { chartOf } from "./chart.js";
import { feedForm, ruleForm } from "./feed-forms.js";
import { attempt, button, draw, el, every, get, post, refreshing, when } from "./kit.js";

/** @typedef {{name: string, last_text: string, last_time_text: string, last: {time: string} | null, revision: number, error: string}} Feed */
/** @typedef {{id: number, text: string, tripped: boolean, cooling_until: string | null}} Rule */
/** @typedef {{name: string, backlog: number, rate: number, last_error: string, set_aside: number}} Agent */

/** @type {[label: string, days: number][]} */
const ranges = [["Day", 1], ["Week", 7], ["Month", 30], ["Year", 365], ["All", 0]];

/** A period ends at the last reading, and a week of daily readings has seven. @param {Feed} feed @param {number} days @returns {string} */
const startOf = (feed, days) => (days && feed.last ? new Date(Date.parse(feed.last.time) - days * 86_400_000 + 1).toISOString() : "");

/** @param {Rule} rule @returns {string} */
function stateOf({ tripped, cooling_until }) {
  const cooling = cooling_until && `cooling down until ${when(cooling_until)}`;
  return [tripped && "tripped", cooling].filter(Boolean).join(", ") || "armed";
}

/** @param {Agent} agent @returns {HTMLElement} */
function agentRow(agent) {
  const aside = agent.set_aside ? `, ${agent.set_aside} set aside` : "";
  return el("li", { className: "row" },
    el("div", { className: "grow" }, agent.name, agent.last_error && el("small", { className: "bad" }, agent.last_error)),
    el("small", { className: "muted" }, `${agent.backlog} waiting${aside} · ${Math.round(agent.rate).toLocaleString()}/s`));
}

/** @param {string} id @param {string} title @param {HTMLElement} body @returns {HTMLDetailsElement} */
const drawer = (id, title, body) => el("details", { id }, el("summary", {}, title), body);

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  let chosen = sessionStorage.getItem("feed") ?? "";
  let days = Number(sessionStorage.getItem("days"));
  let reported = ""; // what the report on show was asked for; asking again unchanged would cost a pass over the readings

  const [problem, list, chart, summary, alerts, outcome] = ["", "rows", "chart", "summary", "rows", ""].map((className) => el("div", { className }));
  const [title, picker, agents] = [el("h2"), el("div", { className: "ranges", role: "group", ariaLabel: "The period up to the last reading" }), el("ul", { className: "rows" })];
  const detail = el("section", { className: "card", hidden: true }, title, picker, chart, summary, alerts,
    drawer("add-rule", "Set an alert", ruleForm(() => chosen, redraw)), button("Delete this feed", removeFeed, "button delete"), outcome);
  const form = feedForm(choose);
  const [adding, working] = [drawer("add-feed", "Add a feed or readings", form.element), drawer("agents", "Agents", agents)];
  adding.className = working.className = "card";
  working.ontoggle = redraw;
  root.append(el("div", { className: "scroll" }, problem, el("section", { className: "card feeds" }, list), detail, adding, working));

  /** @param {string} name @returns {Promise<void>} */
  async function choose(name) {
    sessionStorage.setItem("feed", (chosen = name));
    await redraw();
  }

  /** @param {number} count @returns {void} */
  function chooseRange(count) {
    sessionStorage.setItem("days", String((days = count)));
    redraw();
  }

  /** @param {string} route @returns {Promise<void>} */
  const remove = (route) => attempt(outcome, () => post(route).then(redraw));

  /** @returns {void} */
  function removeFeed() {
    if (confirm(`Delete ${chosen}, with all its readings and alerts?`)) remove(`api/feeds/remove?${new URLSearchParams({ name: chosen })}`);
  }

  /** @param {Feed} feed @returns {HTMLElement} */
  const feedRow = (feed) =>
    el("button", { className: "row pick feed", ariaPressed: String(feed.name === chosen), onclick: () => choose(feed.name).then(() => chart.scrollIntoView({ block: "nearest" })) },
      el("span", { className: "grow" }, feed.name, el("small", { className: feed.error ? "bad" : "muted" }, feed.error || feed.last_time_text || "No readings")),
      el("strong", {}, feed.last_text));

  /** @param {Rule} rule @returns {HTMLElement} */
  const ruleRow = (rule) =>
    el("div", { className: "row rule" },
      el("span", { className: "grow" }, `Alert when ${rule.text}`, el("small", { className: "muted" }, stateOf(rule))),
      button("Remove", () => remove(`api/feeds/rules/${rule.id}/remove`)));

  /** @param {Feed} feed @param {AbortSignal} [signal] @returns {Promise<void>} */
  async function showFeed(feed, signal) {
    const range = days;
    const query = new URLSearchParams({ name: feed.name, since: startOf(feed, range) });
    const wanted = `${query} ${feed.revision}`;
    const [report, told] = await Promise.all([reported !== wanted && get(`api/feeds/report?${query}`, signal), get(`api/feeds/alerts?${query}`, signal)]);
    if (feed.name !== chosen || range !== days) return;
    title.textContent = feed.name;
    draw(picker, days, () => ranges.map(([label, count]) => el("button", { className: "button", ariaPressed: String(count === days), onclick: () => chooseRange(count) }, label)));
    if (report) {
      reported = report.pending ? "" : wanted;
      chart.replaceChildren(report.chart ? chartOf(feed.name, report.chart) : "");
      summary.replaceChildren(...String(report.summary).split("\n\n").map((text) => el("p", {}, text)));
    }
    /** @type {{rules: Rule[], fired: {text: string, time: string}[]}} */
    const { rules, fired } = told;
    draw(alerts, told, () => [
      ...rules.map(ruleRow),
      ...fired.slice(0, 5).map((alert) => el("div", { className: "notable" }, alert.text, el("small", { className: "muted" }, when(alert.time)))),
    ]);
  }

  /** @param {AbortSignal} [signal] @returns {Promise<void>} */
  async function refresh(signal) {
    const before = chosen;
    /** @type {{feeds: Feed[], presets: string[], unused: string[]}} */
    const { feeds, presets, unused } = await get("api/feeds", signal);
    if (chosen !== before) return;
    const feed = feeds.find(({ name }) => name.toLowerCase() === chosen.toLowerCase()) ?? feeds[0];
    chosen = feed?.name ?? "";
    draw(list, [chosen, feeds.map(({ name, revision, last_text, error }) => [name, revision, last_text, error])], () => {
      adding.open ||= !feed;
      return feed ? feeds.map(feedRow) : [el("p", { className: "muted" }, "There are no feeds yet. A feed is a number over time, such as a temperature or a price.")];
    });
    form.offer([...new Set([...unused, ...presets])]);
    if (feed) await showFeed(feed, signal);
    detail.hidden = !feed;
    if (working.open) agents.replaceChildren(...(await get("api/feeds/agents", signal)).agents.map(agentRow));
  }

  /** @returns {Promise<void>} */
  function redraw() {
    return refreshing(problem, refresh);
  }

  return { show: (signal) => every(3000, signal, () => refreshing(problem, () => refresh(signal))) };
}
