// The feeds: each one's last reading, the chosen one's chart, summary and alerts, and the agents.

import { el, errorNote, every, get, svg } from "./kit.js";

/** @typedef {{name: string, count?: number, last_text?: string, last?: {time: string}, error?: string}} Feed */
/** @typedef {{tag: {Local: string}, attributes: {Name: {Local: string}, Value: string}[] | null, text: string, children: SvgNode[] | null}} SvgNode */
/** @typedef {{name: string, backlog?: number, rate?: number, last_error?: string, set_aside?: number}} Agent */

const ranges = [["Day", "1d"], ["Week", "7d"], ["Month", "30d"], ["Year", "365d"], ["All", ""]];

/** @param {string} time @returns {string} */
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {SvgNode} node @returns {SVGElement} */
function drawn(node) {
  const attributes = (node.attributes ?? []).map(({ Name, Value }) => [Name.Local, Value]).filter(([name]) => name !== "xmlns");
  const tag = /** @type {keyof SVGElementTagNameMap} */ (node.tag.Local);
  return svg(tag, Object.fromEntries(attributes), node.text, ...(node.children ?? []).map(drawn));
}

/** @param {Agent} agent @returns {HTMLElement} */
function agentRow(agent) {
  const aside = agent.set_aside ? `, ${agent.set_aside} set aside` : "";
  return el("li", { className: "row" },
    el("div", { className: "grow" }, agent.name, !!agent.last_error && el("small", { className: "bad" }, agent.last_error)),
    el("small", { className: "muted" }, `${agent.backlog ?? 0} waiting${aside} · ${Math.round(agent.rate ?? 0).toLocaleString()}/s`));
}

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const [problem, list, chart, summary, alerts] = ["", "rows", "chart", "summary", "rows"].map((className) => el("div", { className }));
  const [title, picker, agents] = [el("h2"), el("div", { className: "ranges", role: "group", ariaLabel: "Range" }), el("ul", { className: "rows" })];
  const detail = el("section", { className: "card", hidden: true }, title, picker, chart, summary, alerts);
  const drawer = el("details", { className: "card", ontoggle: () => redraw() }, el("summary", {}, "Agents"), agents);
  root.append(el("div", { className: "scroll" }, problem, el("section", { className: "card feeds" }, list), detail, drawer));

  let chosen = "";
  let since = "";
  // What each part was last drawn from. Drawing it again unchanged would cost a report, and the focus.
  const drawnFrom = new Map();
  /** @param {HTMLElement} part @param {unknown} facts @param {() => Node[]} build @returns {void} */
  const draw = (part, facts, build) => {
    if (drawnFrom.get(part) !== JSON.stringify(facts)) part.replaceChildren(...build());
    drawnFrom.set(part, JSON.stringify(facts));
  };

  /** @param {string} name @returns {void} */
  function choose(name) {
    chosen = name;
    refresh().then(() => chart.scrollIntoView({ block: "nearest" }), failed);
  }

  /** @param {Feed} feed @returns {HTMLElement} */
  const feedRow = (feed) =>
    el("button", { className: "row feed", ariaPressed: String(feed.name === chosen), onclick: () => choose(feed.name) },
      el("span", { className: "grow" }, feed.name,
        el("small", { className: feed.error ? "bad" : "muted" }, feed.error || (feed.last ? when(feed.last.time) : "No readings"))),
      el("strong", {}, feed.last_text));

  /** @param {Feed} feed @param {AbortSignal} [signal] @returns {Promise<void>} */
  async function showFeed(feed, signal) {
    const range = since;
    const query = new URLSearchParams({ name: feed.name, since });
    const facts = JSON.stringify([feed.name, feed.count, feed.last, since]);
    const [report, told] = await Promise.all([
      drawnFrom.get(chart) !== facts && get(`api/feeds/report?${query}`, signal), get(`api/feeds/alerts?${query}`, signal)]);
    if (feed.name !== chosen || range !== since) return;
    title.textContent = feed.name;
    draw(picker, since, () => ranges.map(([label, value]) =>
      el("button", { className: "button", ariaPressed: String(value === since), onclick: () => { since = value; redraw(); } }, label)));
    if (report) {
      drawnFrom.set(chart, report.pending ? "" : facts);
      chart.replaceChildren(report.chart ? drawn(report.chart) : "");
      summary.replaceChildren(...String(report.summary).split("\n\n").map((text) => el("p", {}, text)));
    }
    /** @type {{rules?: {text: string, tripped?: boolean}[], fired?: {text: string, time: string}[]}} */
    const { rules = [], fired = [] } = told;
    draw(alerts, told, () => [
      ...rules.map((rule) => el("div", { className: "row" },
        el("span", { className: "grow" }, `Alert when ${rule.text}`), el("span", { className: "badge" }, rule.tripped ? "tripped" : "armed"))),
      ...fired.slice(0, 5).map((alert) => el("div", { className: "notable" }, alert.text, el("small", { className: "muted" }, when(alert.time)))),
    ]);
  }

  /** @param {AbortSignal} [signal] @returns {Promise<void>} */
  async function refresh(signal) {
    /** @type {Feed[]} */
    const feeds = (await get("api/feeds", signal)).feeds ?? [];
    const feed = feeds.find(({ name }) => name === chosen) ?? feeds[0];
    chosen = feed?.name ?? "";
    const none = el("p", { className: "muted" }, "There are no feeds yet. Start one with ", el("code", {}, "pipit feeds add bitcoin"), ".");
    draw(list, [chosen, feeds.map(({ name, last, error }) => [name, last, error])], () => (feed ? feeds.map(feedRow) : [none]));
    if (feed) await showFeed(feed, signal);
    detail.hidden = !feed;
    if (drawer.open) agents.replaceChildren(...(await get("api/feeds/agents", signal)).agents.map(agentRow));
    problem.replaceChildren();
  }

  /** @param {unknown} error @returns {void} */
  const failed = (error) => problem.replaceChildren(errorNote(error));
  /** @returns {void} */
  const redraw = () => void refresh().catch(failed);
  return { show: (signal) => every(3000, signal, () => refresh(signal), failed) };
}
