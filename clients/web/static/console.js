// The console: live events, each service's state and memory, and the models.

import { eventLine, onEvent } from "./events.js";
import { el, errorNote, every, get, megabytes, post, refreshing } from "./kit.js";

/** @typedef {{name: string, state: string, rss_bytes: string, restarts: number, last_error: string, model: string}} Service */
/** @typedef {{step: string, done: number, total: number, failure?: string}} Download */
/** @typedef {{name: string, kind: string, about: string, bytes: number, state: string, download?: Download}} Model */

const eventsShown = 300;

/** @param {Service} service @returns {HTMLElement} */
function serviceTile(service) {
  const running = service.state === "running";
  const notes = [service.restarts > 0 && `restarted ${service.restarts}×`, service.state === "backoff" && service.last_error];
  return el("li", { className: `service ${service.state}`, title: service.last_error || service.model },
    el("b", {}, service.name),
    el("span", { className: "muted" }, running ? `running · ${megabytes(service.rss_bytes)}` : service.state),
    ...notes.map((note) => note && el("small", { className: "bad" }, note)));
}

/** @param {Model} model @param {boolean} offline @param {(model: Model, verb: string) => void} act @returns {HTMLElement} */
function modelRow(model, offline, act) {
  const { download, state } = model;
  const downloading = state === "downloading";
  const progress = download?.total ? `${megabytes(download.done)} of ${megabytes(download.total)}` : download?.step;
  return el("li", { className: "row", id: `model-${model.name}` },
    el("div", { className: "grow" },
      el("b", {}, model.name),
      el("small", { className: "muted" }, downloading ? progress || "starting" : [model.kind, megabytes(model.bytes), model.about].filter(Boolean).join(" · ")),
      downloading && el("progress", download?.total ? { max: download.total, value: download.done } : {}),
      download?.failure && el("small", { className: "bad" }, download.failure)),
    downloading || state === "available"
      ? el("button", { className: "button", disabled: offline && !downloading, onclick: () => act(model, downloading ? "cancel" : "pull") }, downloading ? "Cancel" : "Get")
      : el("span", { className: `badge ${state === "active" ? "good" : ""}` }, state));
}

/** @param {string} title @param {HTMLElement | null} aside @param {HTMLElement} body @returns {HTMLElement} */
const panel = (title, aside, body) => el("div", { className: "card" }, el("h2", {}, title, aside), body);

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const events = el("ol", { id: "events", className: "events", tabIndex: 0, ariaLabel: "Events" });
  const services = el("ul", { id: "services" });
  const memory = el("span", { className: "muted" });
  const models = el("ul", { id: "models", className: "rows" });
  const modelsNote = el("span", { className: "muted" });
  const [servicesProblem, modelsProblem] = [el("div"), el("div")];
  root.append(el("div", { className: "scroll" }, servicesProblem, modelsProblem, panel("Events", null, events), panel("Services", memory, services), panel("Models", modelsNote, models)));

  let scrolling = 0;
  let atEnd = true;
  events.onscroll = () => (atEnd = events.scrollHeight - events.scrollTop - events.clientHeight < 40);
  onEvent((event) => {
    events.append(eventLine(event));
    if (events.children.length > eventsShown) events.firstChild?.remove();
    cancelAnimationFrame(scrolling);
    if (atEnd) scrolling = requestAnimationFrame(() => (events.scrollTop = events.scrollHeight));
  });

  /** @param {AbortSignal} signal @returns {Promise<void>} */
  async function showServices(signal) {
    /** @type {{services: Service[]}} */
    const status = await get("api/status", signal).catch((error) => {
      services.replaceChildren(); // none is known to be running
      memory.replaceChildren();
      throw error;
    });
    services.replaceChildren(...status.services.map(serviceTile));
    memory.textContent = `${megabytes(status.services.reduce((sum, service) => sum + Number(service.rss_bytes), 0))} resident`;
  }

  /** @param {AbortSignal} [signal] @returns {Promise<void>} */
  async function showModels(signal) {
    /** @type {{models: Model[], offline: boolean}} */
    const listed = await get("api/models", signal);
    modelsNote.textContent = listed.offline ? "pipit is set to be offline" : "";
    const rows = listed.models.map((model) => modelRow(model, listed.offline, act));
    if (rows.length !== models.children.length) return models.replaceChildren(...rows);
    // A row that has not changed stays, and so does a finger or the focus on its button.
    rows.forEach((row, i) => row.isEqualNode(models.children[i]) || models.children[i].replaceWith(row));
  }

  /** @param {Model} model @param {string} verb @returns {Promise<void>} */
  const act = (model, verb) =>
    post(`api/models/${encodeURIComponent(model.name)}/${verb}`).then(() => showModels()).catch((error) => modelsNote.replaceChildren(errorNote(error)));

  return {
    show(signal) {
      events.scrollTop = events.scrollHeight;
      every(1000, signal, () => refreshing(servicesProblem, () => showServices(signal)));
      every(1000, signal, () => refreshing(modelsProblem, () => showModels(signal)));
    },
  };
}
