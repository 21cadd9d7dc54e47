// What makes this tab a client of its own. It outlasts a reload, and holds no message.

/** @typedef {{id: string, status: string, choices?: string[]}} Open An answer that the user may reply to. */

export const tab = sessionStorage.getItem("tab") ?? crypto.randomUUID();
sessionStorage.setItem("tab", tab);

/** @returns {Open | null} the last answer that this tab was given */
export const lastGiven = () => JSON.parse(sessionStorage.getItem("given") ?? "null");

/** @param {Open} answer @returns {void} */
export function noteGiven({ id, status, choices }) {
  sessionStorage.setItem("given", JSON.stringify({ id, status, choices }));
}

/** Drops all that the tab has stored but its name. @returns {void} */
export function forget() {
  sessionStorage.clear();
  sessionStorage.setItem("tab", tab);
}
