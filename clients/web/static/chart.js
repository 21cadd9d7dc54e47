// A feed's chart. Its labels are the page's own text, so they keep their size on any screen.

import { el, svg } from "./kit.js";

/** @typedef {{line: string, band: string, bar_width: number, levels: string[], first: string, last: string}} Chart */

/** @param {string} name @param {Chart} chart @returns {HTMLElement} */
export function chartOf(name, { line, band, bar_width, levels, first, last }) {
  const heights = levels.length > 1 ? [0, 500, 1000] : [500];
  return el("figure", { role: "img", ariaLabel: `${name} from ${first} to ${last}, between ${levels.at(-1)} and ${levels[0]}` },
    el("div", { className: "levels" }, ...levels.map((level) => el("span", {}, level))),
    svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" },
      svg("path", { class: "grid", d: heights.map((y) => `M0 ${y}H1000`).join("") }),
      svg("path", { class: "band", d: band, "stroke-width": bar_width }),
      svg("path", { class: "line", d: line })),
    el("div", { className: "times" }, el("span", {}, first), el("span", {}, last)));
}
