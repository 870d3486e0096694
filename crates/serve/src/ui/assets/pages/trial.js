// What an agent would be told for a task, what it would not, and why.

/** @import { Page } from "../main.js" */
/** @import { Explanation, Task, Trial } from "../types.js" */
import { api } from "../api.js";
import { submitOnEnter } from "../changes.js";
import { h } from "../dom.js";
import { listed, number, sentence } from "../format.js";
import {
  card,
  empty,
  heading,
  meta,
  note,
  paged,
  prose,
  quote,
  route,
  verbatim,
  view,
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

/** The one that was last sent. @type {Task | undefined} */
let tried;

/** @returns {Page} */
export function trialPage() {
  const results = h("div", { class: "columns" });
  const resultsView = view(results);
  const show = async () => {
    const sent = tried;
    if (sent) await resultsView(JSON.stringify(sent), () => api.trial(sent), draw);
  };
  /** @param {Event} event */
  const submit = async (event) => {
    event.preventDefault();
    tried = {
      task: task.value,
      paths: listed(paths.value),
      branch: branch.value.trim() || null,
      job: job.value.trim() || null,
    };
    await show();
    if (results.getBoundingClientRect().top > innerHeight / 2) results.scrollIntoView();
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
  const lead = "See which rules a new conversation would be given, and why. Nothing is recorded.";
  return { content: [heading("Try a task", lead), form, results], show };
}

/** @param {Trial} trial */
function draw({ brief, tokens, budget, rules }) {
  const told = brief
    ? card(
        "The brief",
        meta(`about ${number(tokens)} of ${number(budget)} tokens`),
        verbatim("The brief", brief, "whole"),
      )
    : card("The brief", null, empty("No rule bears on this task", "The agent would get no brief."));
  const delivered = rules.filter((rule) => rule.delivered);
  const withheld = rules.filter((rule) => !rule.delivered);
  return [
    h("div", { class: "stack" }, told, reasons("Withheld", withheld)),
    reasons("Delivered", delivered),
  ];
}

/** @param {string} title @param {Explanation[]} rules */
const reasons = (title, rules) =>
  card(
    title,
    meta(number(rules.length)),
    rules.length > 0 ? paged(title, rules, row, 12) : note("None."),
  );

/** @param {Explanation} rule */
const row = ({ id, text, why }) =>
  h(
    "a",
    { class: "row", href: route("rules", id) },
    quote(text),
    meta(h("span", {}, prose(sentence(why)))),
  );
