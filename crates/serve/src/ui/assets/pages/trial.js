// What an agent would be told for a task, what it would not, and why.

/** @import { Page } from "../main.js" */
/** @import { Judged, Trial } from "../types.js" */
import { api } from "../api.js";
import { submitOnEnter } from "../changes.js";
import { h } from "../dom.js";
import { number, sentence } from "../format.js";
import {
  card,
  empty,
  heading,
  meta,
  note,
  paged,
  quote,
  route,
  slot,
  verbatim,
} from "../widgets.js";

// The fields outlive the page, so that a task is still there after a look at one of its rules.
const task = h("textarea", {
  rows: 2,
  required: true,
  placeholder: "Add an endpoint that lists orders",
});
const paths = h("input", { placeholder: "src/api/orders.ts" });
const branch = h("input", { placeholder: "The current one" });
const job = h("input", { placeholder: "None" });
submitOnEnter(task);

/** @returns {Promise<Page>} */
export async function trialPage() {
  const results = h("div", { class: "columns" });
  const show = slot(results);
  const run = () =>
    show(async () => {
      const trial = await api.trial({
        task: task.value,
        paths: paths.value
          .split(",")
          .map((path) => path.trim())
          .filter(Boolean),
        branch: branch.value.trim() || null,
        job: job.value.trim() || null,
      });
      return [delivered(trial), h("div", { class: "stack" }, withheld(trial), brief(trial))];
    });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    return run();
  };
  const form = h(
    "form",
    { class: "card trial", submit },
    h("label", { class: "wide" }, "Task", task),
    h("label", {}, "Files, separated by commas", paths),
    h("label", {}, "Branch", branch),
    h("label", {}, "Job", job),
    h("button", { class: "primary" }, "Show the rules"),
  );
  if (task.value) await run();
  const lead = "See which rules a new conversation would be given, and why. Nothing is recorded.";
  return { content: [heading("Try a task", lead), form, results] };
}

/** @param {Judged} rule */
const row = ({ id, text, why }) =>
  h("a", { class: "row", href: route("rules", id) }, quote(text), meta(sentence(why)));

/** @param {string} title @param {Judged[]} rules @param {HTMLElement} otherwise */
const verdicts = (title, rules, otherwise) =>
  card(title, meta(number(rules.length)), rules.length > 0 ? paged(rules, row, 12) : otherwise);

/** @param {Trial} trial */
const delivered = (trial) =>
  verdicts(
    "Delivered",
    trial.delivered,
    empty("No rule bears on this task", "The agent would get no brief."),
  );

/** @param {Trial} trial */
const withheld = (trial) => verdicts("Withheld", trial.withheld, note("No rule was held back."));

/** @param {Trial} trial */
const brief = ({ brief, tokens, budget }) =>
  brief &&
  card(
    "The brief",
    meta(`about ${number(tokens)} of ${number(budget)} tokens`),
    verbatim("The brief", brief),
  );
