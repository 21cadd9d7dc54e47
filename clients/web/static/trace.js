// The steps box: the events of this page's last request, and of no other.

import { eventLine, onEvent } from "./events.js";
import { el } from "./kit.js";

const mostLines = 8;
// The model is shared, so these belong to no one request. They are steps of any that waits for it.
const ofTheModel = /^(MODEL (LOAD|UNLOAD|FAILURE|FALLBACK)|RAM RESTORED)$/;

/** @returns {{element: HTMLElement, follow: (turn: string) => void}} follow takes "" for none */
export function traceBox() {
  const element = el("ol", { className: "trace events", ariaLabel: "The steps of the last request" });
  let [followed, hasEnded, usedModel] = ["", false, false];

  onEvent((event) => {
    const isOwn = event.turn === followed;
    if (!followed || hasEnded || (!isOwn && !ofTheModel.test(event.kind))) return;
    const line = eventLine(event);
    line.classList.toggle("shared", !isOwn);
    element.append(line);
    if (element.children.length > mostLines) element.firstChild?.remove();
    element.scrollTop = element.scrollHeight;
    usedModel ||= event.kind === "MODEL WORK" || event.kind === "MODEL FAILURE";
    hasEnded = event.kind.startsWith("TASK ");
    if (hasEnded && !usedModel) element.querySelectorAll(".shared").forEach((shared) => shared.remove());
  });

  return {
    element,
    follow(turn) {
      [followed, hasEnded, usedModel] = [turn, false, false];
      element.replaceChildren();
    },
  };
}
