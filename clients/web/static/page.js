// The frame: tabs, the theme, and whether pipit is there.

import { mountBanners } from "./banners.js";
import { follow } from "./events.js";
import { attempt, button, el, errorNote, get, icon, loadStyle, Lost, post } from "./kit.js";

/** @typedef {{name: string, title: string, icon: string}} View */
/** @typedef {{view: View, anchor: HTMLElement, root: HTMLElement, mounted?: Promise<import("./kit.js").Mounted | void>}} Tab */

/** @param {string} selector @returns {HTMLElement} */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const dark = matchMedia("(prefers-color-scheme: dark)");

/** @returns {void} */
function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (dark.matches ? "dark" : "light");
  part("meta[name=theme-color]").setAttribute("content", getComputedStyle(document.documentElement).getPropertyValue("--page"));
}

/** Choosing the system's own theme goes back to following it. @returns {void} */
function switchTheme() {
  const wantsDark = document.documentElement.dataset.theme !== "dark";
  if (wantsDark === dark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", wantsDark ? "dark" : "light");
  applyTheme();
}

/** @type {Tab[]} */
let tabs = [];
let shown = new AbortController();
let watching = new AbortController();
/** @type {import("./events.js").Link | undefined} */
let link;
const showBanners = mountBanners(part("#banners"));
const startFailure = el("div");

/** @param {Tab} tab @returns {Promise<import("./kit.js").Mounted | void>} */
async function mount({ view, root }) {
  const [module] = await Promise.all([import(`./${view.name}.js`), loadStyle(`${view.name}.css`)]);
  return module.mount(root);
}

/** @returns {Promise<void>} */
async function show() {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const current = tabs.find((tab) => `#${tab.view.name}` === location.hash) ?? tabs[0];
  if (!current || document.hidden) return;
  for (const tab of tabs) {
    tab.root.hidden = tab !== current;
    tab.anchor.setAttribute("aria-selected", String(tab === current));
  }
  try {
    const mounted = await (current.mounted ??= mount(current));
    if (!signal.aborted) await mounted?.show?.(signal);
  } catch (error) {
    if (!signal.aborted) current.root.prepend(errorNote(error));
  }
}

/** @returns {Promise<void>} */
const start = () => attempt(startFailure, async () => void (await post("api/start")));

/** @param {import("./events.js").Link} now @returns {HTMLElement[]} */
function awayNote(now) {
  if (now === "live") return [];
  if (now === "lost") return [el("p", { className: "banner", role: "alert" }, new Lost().message)];
  return [el("div", { className: "banner", role: "alert" }, el("p", { className: "grow" }, "pipit is not running, so its timers will not ring."), button("Start", start)), startFailure];
}

/** @param {import("./events.js").Link} now @returns {void} */
function linkIs(now) {
  const before = link;
  if (now === before) return;
  link = now;
  const live = now === "live";
  Object.assign(part("#link"), { textContent: live ? "live" : "not running", className: `badge ${live ? "good" : "bad"}` });
  part("#away").replaceChildren(...awayNote(now));
  if (!before) return;
  show();
  if (!live) return;
  startFailure.replaceChildren();
  watch(); // for the banners of what was stored meanwhile
}

/** @returns {void} */
function watch() {
  watching.abort();
  watching = new AbortController();
  if (document.hidden) return;
  follow(watching.signal, linkIs);
  showBanners(watching.signal);
}

/** @param {View} view @returns {Tab} */
function tabFor(view) {
  const anchor = el("a", { href: `#${view.name}`, id: `tab-${view.name}`, role: "tab" }, icon(view.icon), view.title);
  const root = el("section", { id: `view-${view.name}`, role: "tabpanel", ariaLabel: view.title, hidden: true });
  part("nav").append(anchor);
  part("main").append(root);
  return { view, anchor, root };
}

applyTheme();
dark.addEventListener("change", applyTheme);
part("#theme").onclick = switchTheme;
// Opening the page starts pipit, as any command does. The browser's own reload of a tab that it had dropped does not.
if (!("wasDiscarded" in document && document.wasDiscarded)) await start();
addEventListener("hashchange", show);
document.addEventListener("visibilitychange", () => (watch(), show()));
watch();
get("api/views").then((views) => ((tabs = views.map(tabFor)), show()), (error) => part("main").append(errorNote(error)));
