// The text swarm: a form, the recent jobs, the workers at work, and the report as it arrives.

import { whenever } from "./events.js";
import { attempt, button, draw, el, get, post, readable, refreshing, stream, when } from "./kit.js";

/** @typedef {{text: string}} Span */
/** @typedef {{name: string, role: string, doing: string, done: number}} Worker */
/**
 * @typedef {object} Report
 * @property {{label: string, positive: number, negative: number, neutral: number} | null} sentiment
 * @property {string[]} topics
 * @property {Span[]} keywords
 * @property {string[]} related_keywords
 * @property {string} summary
 * @property {{question: string, span: Span | null, sentence: Span | null, nearest: Span | null}[]} answers
 * @property {string} translation
 * @property {{role: string, json: string}[]} findings
 * @property {{role: string, part: string, reason: string}[]} gaps
 */
/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} title
 * @property {string} submitted
 * @property {string} state
 * @property {number} progress
 * @property {string | null} remaining
 * @property {string} waiting
 * @property {string[]} roles
 * @property {string[]} finished_roles
 * @property {Worker[]} workers
 * @property {Report} report
 */

const doubleTap = 1000; // milliseconds

/** @param {string[]} texts @param {string} [className] @returns {HTMLElement[]} */
const badges = (texts, className = "") => texts.map((text) => el("span", { className: `badge ${className}` }, text));

/** @param {string} title @param {(HTMLElement | string | false)[]} body @returns {HTMLElement[]} */
const part = (title, body) => (body.some(Boolean) ? [el("div", { id: `report-${title.toLowerCase()}` }, el("h3", {}, title), el("div", { className: "body" }, ...body))] : []);

/** @param {(HTMLElement | string)[]} body @param {string} [mark] @returns {(HTMLElement | string)[]} */
const byModel = (body, mark = "The model's words, which may be wrong") => (body.some(Boolean) ? [el("small", { className: "notable" }, mark), ...body] : []);

/** @param {Report} report @returns {HTMLElement[]} */
function reportParts(report) {
  const mood = report.sentiment;
  return [
    ...part("Summary", byModel([report.summary], "May be the model's words, and may be wrong")),
    ...part("Sentiment", mood ? badges([`${mood.label} · ${Math.round(100 * Math.max(mood.positive, mood.negative, mood.neutral))}%`]) : []),
    ...part("Topics", badges(report.topics)),
    ...part("Keywords", badges(report.keywords.map((keyword) => keyword.text))),
    ...part("Related", byModel(badges(report.related_keywords, "muted"))),
    ...part("Answers", report.answers.map(({ question, span, sentence, nearest }) =>
      el("p", {}, `${question} `, el("b", {}, span?.text ?? (nearest ? "No answer found. The nearest sentence:" : "No answer found.")), el("small", { className: "muted" }, (sentence ?? nearest)?.text ?? "")))),
    ...part("Translation", byModel([report.translation])),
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

/** @param {Job} job @returns {boolean} */
const isRunning = (job) => job.state === "STATE_RUNNING";

/** @param {Job} job @returns {string} */
const stateName = (job) => job.state.replace("STATE_", "").toLowerCase();

/** @param {Job} job @returns {string} */
const titleOf = (job) => job.title || `Job ${job.id}`;

/** @param {Job} job @returns {string} */
function stateOf(job) {
  if (!isRunning(job)) return stateName(job);
  if (job.waiting) return `waiting: ${job.waiting}`;
  const seconds = Math.ceil(parseFloat(job.remaining ?? "0"));
  return seconds > 120 ? `about ${Math.round(seconds / 60)} min left` : seconds > 0 ? `about ${seconds} s left` : "starting";
}

/** @param {Job} job @returns {HTMLElement[]} */
function partialNote(job) {
  const cause = { STATE_CANCELLED: "The job was cancelled", STATE_PARTIAL: "Some of the work could not be done" }[job.state];
  const unfinished = job.roles.filter((role) => !job.finished_roles.includes(role));
  const which = unfinished.length ? ` Not finished: ${unfinished.join(", ")}.` : "";
  return cause ? [el("p", { id: "report-partial", className: "notable" }, `${cause}, so this report is partial.${which}`)] : [];
}

/** @param {(id: string) => void} choose takes the new job's ID, or "" if it was refused @returns {HTMLElement} */
function jobForm(choose) {
  const text = el("textarea", { id: "analyze-text", className: "field", rows: 4, placeholder: "Paste a text", ariaLabel: "Text" });
  const file = el("input", { type: "file", accept: ".txt,.md,.markdown,.html,.htm", ariaLabel: "Or a file" });
  const questions = el("textarea", { id: "analyze-questions", className: "field", rows: 1, placeholder: "Questions, one to a line", ariaLabel: "Questions" });
  const to = el("select", { className: "field grow", ariaLabel: "Translation" },
    ...Object.entries({ "": "No translation", es: "Into Spanish", en: "Into English" }).map(([value, name]) => el("option", { value }, name)));
  const start = el("button", { id: "analyze-start", className: "button primary" }, "Analyze");
  const fileNote = el("div", { id: "analyze-file", className: "row", hidden: true }, el("small", { className: "grow muted" }, "The file is analysed, not the text."), button("Remove file", dropFile));
  const problem = el("div");
  file.onchange = () => (fileNote.hidden = !file.value);
  text.oninput = dropFile;

  /** @returns {void} */
  function dropFile() {
    file.value = "";
    fileNote.hidden = true;
  }

  /** @returns {Promise<void>} */
  async function submit() {
    const chosen = file.files?.[0];
    const query = new URLSearchParams({ title: chosen?.name ?? "", to: to.value });
    for (const question of questions.value.split("\n")) if (question.trim()) query.append("question", question);
    start.disabled = true;
    try {
      choose((await post(`api/jobs?${query}`, chosen ? await readable(chosen) : new Blob([text.value]))).id);
      await new Promise((resolve) => setTimeout(resolve, doubleTap));
    } catch (error) {
      choose("");
      throw error;
    } finally {
      start.disabled = false;
    }
  }

  const form = el("form", { id: "analyze-form", className: "card form" }, text, file, fileNote, questions, el("div", { className: "row" }, to, start), problem);
  form.onsubmit = (event) => (event.preventDefault(), attempt(problem, submit));
  return form;
}

/** @type {import("./kit.js").Mount} */
export function mount(root) {
  const [listProblem, jobProblem, title] = [el("div"), el("div"), el("span", { id: "analyze-title" })];
  const state = el("span", { id: "analyze-state", className: "muted", role: "status" });
  const progress = el("progress", { max: 1 });
  const cancel = button("Cancel", () => attempt(jobProblem, async () => void (await post(`api/jobs/${current}/cancel`))));
  const running = el("div", { id: "analyze-running", className: "row" }, progress, cancel);
  const workers = el("ul", { id: "workers" });
  const swarm = el("div", { className: "card", hidden: true }, el("h2", {}, title, state), workers, running);
  const report = el("div", { id: "report", className: "card", hidden: true });
  const jobs = el("div", { id: "jobs", className: "rows" });
  const recent = el("div", { className: "card", hidden: true }, el("h2", {}, "Recent jobs"), jobs);
  root.append(el("div", { className: "scroll" }, jobForm(choose), jobProblem, swarm, report, listProblem, recent));

  // The job on show: "" for none, and null for the newest.
  let current = sessionStorage.getItem("job");
  let following = new AbortController();

  /** @param {Job} job @returns {void} */
  function showJob(job) {
    title.textContent = titleOf(job);
    state.textContent = stateOf(job);
    progress.value = job.progress;
    workers.replaceChildren(...workerRows(job));
    draw(report, [job.state, job.report], () => [...partialNote(job), ...reportParts(job.report)]);
    [swarm.hidden, running.hidden, report.hidden] = [false, !isRunning(job), !report.hasChildNodes()];
  }

  /** Nothing is known of a job that is no longer followed, so no worker is shown at work. @param {Job} job @returns {void} */
  function showInterrupted(job) {
    workers.replaceChildren(...workerRows({ ...job, workers: job.workers.map((worker) => ({ ...worker, doing: "" })) }));
    state.textContent = "waiting for pipit";
    running.hidden = true;
  }

  /** @param {string} id @param {() => void} [began] @returns {Promise<void>} */
  async function follow(id, began) {
    following.abort();
    const { signal } = (following = new AbortController());
    /** @type {Job | undefined} */
    let last;
    const interrupted = () => last && isRunning(last) && showInterrupted(last);
    signal.addEventListener("abort", interrupted);
    await refreshing(jobProblem, async () => {
      for await (const job of id ? stream(`api/jobs/${id}`, undefined, signal) : []) {
        const isFirst = !last;
        showJob((last = job));
        if (isFirst) began?.();
      }
    });
    if (!signal.aborted) interrupted();
  }

  /** @param {string} id @returns {void} */
  function choose(id) {
    current = id;
    if (id) sessionStorage.setItem("job", id);
    else swarm.hidden = report.hidden = true;
    follow(id, () => swarm.scrollIntoView({ block: "start" }));
    listJobs();
  }

  /** @param {Job} job @returns {HTMLElement} */
  const jobRow = (job) =>
    el("button", { className: "row pick", ariaPressed: String(job.id === current), onclick: () => choose(job.id) },
      el("span", { className: "grow", dir: "auto" }, titleOf(job), el("small", { className: "muted" }, when(job.submitted))),
      el("span", { className: "badge" }, stateName(job)));

  /** @param {AbortSignal} [signal] @returns {Promise<void>} */
  const listJobs = (signal) =>
    refreshing(listProblem, async () => {
      const before = current;
      /** @type {Job[]} */
      const all = (await get("api/jobs", signal)).jobs;
      const isGone = current === before && current !== "" && !all.some(({ id }) => id === current);
      if (isGone) current = all[0]?.id ?? null;
      if (signal && current && (isGone || following.signal.aborted)) follow(current);
      draw(jobs, [current, all.map(({ id, state }) => [id, state])], () => all.map(jobRow));
      recent.hidden = !all.length;
    });

  return {
    show(signal) {
      following.abort();
      signal.addEventListener("abort", () => following.abort());
      whenever(/^(WORKER DONE|JOB END)$/, signal, () => listJobs(signal));
    },
  };
}
