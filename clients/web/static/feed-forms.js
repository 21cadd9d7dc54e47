// The forms that add a feed or its readings, and an alert.

import { attempt, draw, el, post, readable } from "./kit.js";

/** @typedef {{added: number, corrected: number, repeated: number, rejected: number, layout: string, rejections: {line: number, reason: string}[]}} Imported */

/** @param {string} label @param {HTMLElement} control @returns {HTMLElement} */
const labelled = (label, control) => el("label", {}, el("small", { className: "muted" }, label), control);

/** @param {string} name @param {string} [placeholder] @returns {HTMLInputElement} */
const field = (name, placeholder = "") => el("input", { name, placeholder, className: "field", autocapitalize: "none", autocomplete: "off" });

/** @param {Record<string, string>} names by value @returns {HTMLElement[]} */
const optionsOf = (names) => Object.entries(names).map(([value, name]) => el("option", { value }, name));

/** @param {string} name @param {Record<string, string>} names by value @returns {HTMLSelectElement} */
const menu = (name, names) => el("select", { name, className: "field" }, ...optionsOf(names));

/** @param {HTMLElement[]} children @returns {HTMLFieldSetElement} */
const group = (...children) => el("fieldset", { className: "form" }, ...children);

/** Hidden fields are not sent. @param {HTMLFieldSetElement} fields @param {boolean} shown @returns {void} */
const reveal = (fields, shown) => void (fields.hidden = fields.disabled = !shown);

/**
 * @param {string} id
 * @param {HTMLElement[]} fields
 * @param {string} verb
 * @param {(values: Record<string, string>) => Promise<string>} send takes what is filled in, and says what came of it
 * @returns {HTMLFormElement}
 */
function formOf(id, fields, verb, send) {
  const [submit, outcome] = [el("button", { className: "button primary" }, verb), el("div")];
  const form = el("form", { id, className: "form" }, ...fields, submit, outcome);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const filled = [...new FormData(form)].flatMap(([name, value]) => (typeof value === "string" && value.trim() ? [[name, value.trim()]] : []));
    submit.disabled = true;
    await attempt(outcome, () => send(Object.fromEntries(filled)));
    submit.disabled = false;
    outcome.scrollIntoView({ block: "nearest" });
  };
  return form;
}

/** @param {Imported} imported @returns {string} */
function importedText({ added, corrected, repeated, rejected, layout, rejections }) {
  const counts = `${added} added, ${corrected} corrected, ${repeated} repeated, ${rejected} rejected.`;
  return [counts, `Read as ${layout}.`, ...rejections.map(({ line, reason }) => `Line ${line}: ${reason}.`)].join("\n");
}

// They are named after the flags of `pipit feeds import`, which a refusal may ask for.
/** @returns {HTMLElement} */
const readingOptions = () =>
  el("details", {}, el("summary", {}, "How to read the file"),
    group(
      labelled("Column of values (--column)", field("column")),
      labelled("Column of times (--time)", field("time")),
      labelled("Dates (--dates)", menu("dates", { "": "As the file shows", "day-first": "Day first", "month-first": "Month first" })),
      labelled("Decimal mark (--decimal)", menu("decimal", { "": "As the file shows", point: "Point", comma: "Comma" })),
      labelled("Only some rows (--where)", field("where", "COLUMN=TEXT")),
      labelled("Time zone (--zone)", field("zone", "UTC")),
      labelled("Amounts marked CR (--credit)", menu("credit", { "": "As the file shows", positive: "Positive", negative: "Negative" })),
      labelled("SQLite table (--table)", field("table"))));

/**
 * @param {(name: string) => Promise<void>} added
 * @returns {{element: HTMLElement, offer: (presets: string[]) => void}}
 */
export function feedForm(added) {
  const kind = menu("kind", { file: "A file", value: "A value that I type", url: "A web address", preset: "A ready-made feed" });
  const [name, preset] = [Object.assign(field("name", "room"), { required: true }), menu("name", {})];
  const file = el("input", { type: "file", required: true, ariaLabel: "A CSV, JSON Lines or SQLite file" });
  file.onchange = () => (name.value ||= file.files?.[0]?.name.replace(/\.[^.]*$/, "") ?? "");
  const naming = group(labelled("Name, new or of a feed that you have", name));
  /** @type {Record<string, HTMLFieldSetElement>} */
  const groups = {
    file: group(labelled("CSV, JSON Lines or SQLite", file), labelled("Unit", field("unit", "°C")), readingOptions()),
    value: group(labelled("Value, as of now", Object.assign(field("value", "21.5"), { required: true }))),
    url: group(
      labelled("Address", Object.assign(field("url", "https://"), { type: "url", required: true })),
      labelled("In JSON, the value's path (--path)", field("path", "data.amount")),
      labelled("On a page, its CSS selector (--selector)", field("selector", "#price")),
      labelled("Unit", field("unit")),
      labelled("Read it every", menu("every", { "900s": "15 minutes", "60s": "Minute", "3600s": "Hour", "86400s": "Day" }))),
    preset: group(labelled("Feed", preset)),
  };
  kind.onchange = () => {
    for (const [value, fields] of Object.entries(groups)) reveal(fields, value === kind.value);
    reveal(naming, kind.value !== "preset");
  };
  kind.dispatchEvent(new Event("change"));

  /** @param {Record<string, string>} values @returns {Promise<string>} */
  async function send({ kind, name = "", ...rest }) {
    let told = `Added ${rest.value} to ${name}.`;
    if (kind === "file" && file.files) {
      told = importedText(await post(`api/feeds/import?${new URLSearchParams({ name, ...rest })}`, await readable(file.files[0])));
      file.value = "";
    } else if (kind === "value") {
      await post("api/feeds/push", { name, ...rest });
    } else {
      const { extracted, feed } = await post("api/feeds", { name, source: rest });
      told = `Found “${extracted}”. Following ${feed.name} from ${feed.source}.`;
    }
    await added(name);
    return told;
  }

  return {
    element: formOf("feed-form", [labelled("Readings come from", kind), naming, ...Object.values(groups)], "Add", send),
    offer: (presets) => draw(preset, presets, () => presets.map((value) => el("option", { value }, value))),
  };
}

/** @param {() => string} feed gives the chosen feed's name @param {() => Promise<void>} added @returns {HTMLElement} */
export function ruleForm(feed, added) {
  const kind = menu("kind", { above: "Goes above", below: "Goes below", move: "Moves by a percentage", anomaly: "Jumps unusually", silent: "Gives no reading" });
  const level = group(labelled("Number", Object.assign(field("level"), { type: "number", step: "any", required: true })));
  const period = group(labelled("Within", menu("period", { "86400s": "A day", "3600s": "An hour", "604800s": "A week" })));
  kind.onchange = () => {
    reveal(level, ["above", "below", "move"].includes(kind.value));
    reveal(period, ["move", "silent"].includes(kind.value));
  };
  reveal(period, false);
  return formOf("rule-form", [labelled("Alert when it", kind), level, period], "Set alert", async (values) => {
    const { rule } = await post("api/feeds/rules", { ...values, level: Number(values.level ?? 0), feed: feed() });
    await added();
    return `You will be told when ${rule.text}.${rule.tripped ? " That is so already, so it waits for the next time." : ""}`;
  });
}
