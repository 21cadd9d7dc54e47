// What makes this tab a client of its own: the one answer that a typed or spoken reply is to. It outlasts a reload.

/**
 * @typedef {object} Given
 * @property {string} tab the name of the dialogue that it was given in
 * @property {string} id the answer's, or "" if there has been none
 * @property {string[]} [offers] replies that it suggests, where it left no question open
 */

/** @returns {Given} */
export const lastGiven = () => JSON.parse(sessionStorage.getItem("given") ?? "null");

/** @param {Given} given @returns {void} */
export const noteGiven = (given) => sessionStorage.setItem("given", JSON.stringify(given));

if (!lastGiven()) noteGiven({ tab: crypto.randomUUID(), id: "" });
