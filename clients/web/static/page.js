// The frame: tabs, the theme, and whether pipit is there.

import { follow } from "./events.js";
import { el, errorNote, get, icon, loadStyle } from "./kit.js";

/** @typedef {{name: string, title: string, icon: string}} View */
/** @typedef {{view: View, button: HTMLElement, root: HTMLElement, mounted?: Promise<import("./kit.js").Mounted | void>}} Tab */

/** @param {string} selector @returns {HTMLElement} */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const dark = matchMedia("(prefers-color-scheme: dark)");

/** @returns {void} */
function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (dark.matches ? "dark" : "light");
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
    tab.button.setAttribute("aria-selected", String(tab === current));
  }
  try {
    const mounted = await (current.mounted ??= mount(current));
    if (!signal.aborted) await mounted?.show?.(signal);
  } catch (error) {
    if (!signal.aborted) current.root.prepend(errorNote(error));
  }
}

/** @returns {void} */
function watch() {
  watching.abort();
  watching = new AbortController();
  if (document.hidden) return;
  follow(watching.signal, (live) => Object.assign(part("#link"), { textContent: live ? "live" : "not running", className: `badge ${live ? "good" : "bad"}` }));
}

/** @param {View} view @returns {Tab} */
function tabFor(view) {
  const button = el("a", { href: `#${view.name}`, id: `tab-${view.name}`, role: "tab" }, icon(view.icon), view.title);
  const root = el("section", { id: `view-${view.name}`, role: "tabpanel", ariaLabel: view.title, hidden: true });
  part("nav").append(button);
  part("main").append(root);
  return { view, button, root };
}

applyTheme();
dark.addEventListener("change", applyTheme);
part("#theme").onclick = switchTheme;
addEventListener("hashchange", show);
document.addEventListener("visibilitychange", () => (watch(), show()));
watch();
get("api/views").then((views) => ((tabs = views.map(tabFor)), show()), (error) => part("main").append(errorNote(error)));
