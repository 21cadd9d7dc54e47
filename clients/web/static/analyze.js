// The text swarm: a form, the workers at work, and the report as it arrives.

import { el, errorNote, get, post, stream } from "./kit.js";

/** @typedef {{text: string}} Span */
/** @typedef {{name: string, role: string, doing: string, done: number}} Worker */
/**
 * @typedef {object} Report
 * @property {{label: string, positive: number, negative: number, neutral: number} | null} sentiment
 * @property {string[]} topics
 * @property {Span[]} keywords
 * @property {string[]} related_keywords
 * @property {string} summary
 * @property {{question: string, span: Span | null, sentence: Span | null}[]} answers
 * @property {string} translation
 * @property {{role: string, json: string}[]} findings
 * @property {{role: string, part: string, reason: string}[]} gaps
 */
/** @typedef {{id: string, state: string, progress: number, remaining: string | null, waiting: string, roles: string[], workers: Worker[], report: Report}} Job */

/** @param {string[]} texts @param {string} [className] @returns {HTMLElement[]} */
const badges = (texts, className = "") => texts.map((text) => el("span", { className: `badge ${className}` }, text));

/** @param {string} title @param {(HTMLElement | string | false)[]} body @returns {HTMLElement[]} */
const part = (title, body) => (body.some(Boolean) ? [el("div", { id: `report-${title.toLowerCase()}` }, el("h3", {}, title), el("div", { className: "body" }, ...body))] : []);

/** @param {Report} report @returns {HTMLElement[]} */
function reportParts(report) {
  const mood = report.sentiment;
  return [
    ...part("Summary", [report.summary]),
    ...part("Sentiment", mood ? badges([`${mood.label} · ${Math.round(100 * Math.max(mood.positive, mood.negative, mood.neutral))}%`]) : []),
    ...part("Topics", badges(report.topics)),
    ...part("Keywords", badges(report.keywords.map((keyword) => keyword.text))),
    ...part("Related", badges(report.related_keywords, "muted")),
    ...part("Answers", report.answers.map(({ question, span, sentence }) =>
      el("p", {}, `${question} `, el("b", {}, span?.text ?? "The text does not say."), sentence && el("small", { className: "muted" }, sentence.text)))),
    ...part("Translation", [report.translation]),
    ...part("Findings", report.findings.map((finding) => el("p", {}, `${finding.role}: ${finding.json}`))),
    ...part("Missing", report.gaps.map((gap) => el("p", { className: "bad" }, `${gap.role} (${gap.part}): ${gap.reason}`))),
  ];
}

/** @param {Job} job @returns {HTMLElement[]} */
const workerRows = (job) =>
  [...new Set(job.workers.map((worker) => worker.role))].map((role) =>
    el("li", { className: job.roles.includes(role) ? "" : "unused" },
      el("b", {}, role),
      ...job.workers.filter((worker) => worker.role === role).map((worker) =>
        el("span", { className: `worker ${worker.doing ? "busy" : worker.done ? "good" : "muted"}`, title: worker.name },
          worker.doing || (worker.done ? `${worker.done} done` : "idle")))));

/** @param {Job} job @returns {string} */
function stateOf(job) {
  if (job.state !== "STATE_RUNNING") return job.state.replace("STATE_", "").toLowerCase();
  if (job.waiting) return `waiting: ${job.waiting}`;
  const seconds = Math.ceil(parseFloat(job.remaining ?? "0"));
  return seconds > 120 ? `about ${Math.round(seconds / 60)} min left` : seconds > 0 ? `about ${seconds} s left` : "starting";
}

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const text = el("textarea", { id: "analyze-text", className: "field", rows: 4, placeholder: "Paste a text", ariaLabel: "Text" });
  const file = el("input", { type: "file", accept: ".txt,.md,.markdown,.html,.htm", ariaLabel: "Or a file", onchange: () => (text.value = "") });
  text.oninput = () => (file.value = "");
  const questions = el("textarea", { id: "analyze-questions", className: "field", rows: 1, placeholder: "Questions, one to a line", ariaLabel: "Questions" });
  const to = el("select", { className: "field grow", ariaLabel: "Translation" },
    ...Object.entries({ "": "No translation", es: "Into Spanish", en: "Into English" }).map(([value, name]) => el("option", { value }, name)));
  const problem = el("div");
  const form = el("form", { id: "analyze-form", className: "card" }, text, file, questions,
    el("div", { className: "row" }, to, el("button", { id: "analyze-start", className: "button primary" }, "Analyze")), problem);

  const state = el("span", { id: "analyze-state", className: "muted", role: "status" });
  const progress = el("progress", { max: 1 });
  const cancel = el("button", { className: "button", onclick: () => post(`api/jobs/${current}/cancel`).catch(fail) }, "Cancel");
  const running = el("div", { className: "row" }, progress, cancel);
  const workers = el("ul", { id: "workers" });
  const swarm = el("div", { className: "card", hidden: true }, el("h2", {}, "Workers", state), workers, running);
  const report = el("div", { id: "report", className: "card", hidden: true });
  root.append(el("div", { className: "scroll" }, form, swarm, report));

  let current = "";
  let following = new AbortController();

  /** @param {unknown} error @returns {void} */
  const fail = (error) => problem.replaceChildren(errorNote(error));

  /** @param {string} id @returns {Promise<void>} */
  async function follow(id) {
    following.abort();
    const { signal } = (following = new AbortController());
    current = id;
    try {
      for await (const /** @type {Job} */ job of stream(`api/jobs/${id}`, undefined, signal)) {
        state.textContent = stateOf(job);
        progress.value = job.progress;
        workers.replaceChildren(...workerRows(job));
        report.replaceChildren(...reportParts(job.report));
        [swarm.hidden, running.hidden, report.hidden] = [false, job.state !== "STATE_RUNNING", !report.hasChildNodes()];
      }
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    problem.replaceChildren();
    const chosen = file.files?.[0];
    const query = new URLSearchParams({ title: chosen?.name ?? "", to: to.value });
    for (const question of questions.value.split("\n")) if (question.trim()) query.append("question", question);
    post(`api/jobs?${query}`, chosen ?? new Blob([text.value])).then((submitted) => follow(submitted.id)).catch(fail);
  };

  return {
    async show(signal) {
      signal.addEventListener("abort", () => following.abort());
      /** @type {Job[]} */
      const jobs = (await get("api/jobs", signal).catch(fail))?.jobs ?? [];
      const id = current || jobs.find((job) => job.state === "STATE_RUNNING")?.id;
      if (id) await follow(id);
    },
  };
}
