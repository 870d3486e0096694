// One job: its runs beside one of them, or beside what the next will be told.

/** @import { Page } from "../main.js" */
/** @import { Job, Outline } from "../types.js" */
import { api } from "../api.js";
import { ask } from "../changes.js";
import { timelineChart } from "../charts/timeline.js";
import { h } from "../dom.js";
import { counted, moment, took } from "../format.js";
import { kept } from "../live.js";
import { button, meta, note, paged, quote, route, split, verbatim, view } from "../widgets.js";
import { health } from "./jobs.js";
import { outcomeBadge, runDetail } from "./run.js";

/** Stands in the address for the run that has not started yet. */
const NEXT = "next";

/** @param {string} name @returns {Page} */
export function jobPage(name) {
  const top = h("div", { class: "card lanes" });
  const list = h("div", { class: "scroll" });
  const [topView, listView] = [view(top), view(list)];
  const panes = split(route("jobs", name), list);
  panes.element.classList.add("slim");

  /** @param {string[]} parts */
  const show = async ([, chosen]) => {
    const loading = api.job(name);
    await Promise.all([topView("", () => loading, summary), listView("", () => loading, starts)]);
    const job = await loading.catch(() => null);
    panes.element.hidden = !job;
    if (!job) return;
    const id = chosen ?? job.runs[0]?.id ?? NEXT;
    const href = route("jobs", name, id);
    if (id === NEXT)
      await panes.open(
        href,
        () => api.nextBrief(name),
        (brief) => next(name, brief),
      );
    else await panes.open(href, () => api.run(id), runDetail);
  };
  const back = h("a", { href: route("jobs") }, "← All jobs");
  const title = h("div", { class: "heading" }, h("h1", {}, quote(name)), back);
  return { content: [title, top, panes.element], show };
}

/** @param {Job} job */
function summary(job) {
  const retire = () =>
    ask("Retire this job?", {
      fields: [
        note("No run of it is expected until it is started again. Stop its schedule yourself."),
      ],
      label: "Retire it",
      change: () => ({ action: "retire-job", job: job.job }),
    });
  return h(
    "div",
    { class: "lane" },
    h(
      "div",
      { class: "head" },
      health(job),
      job.status === "overdue" && h("div", { class: "actions" }, button("Retire the job", retire)),
    ),
    timelineChart(job),
  );
}

/** Skipped starts are folded away, since under a frequent schedule they are nearly all. @param {Job} job */
function starts({ job, runs, skipped }) {
  /** @param {Outline} run */
  const row = (run) =>
    h(
      "a",
      { class: "row", href: route("jobs", job, run.id) },
      moment(run.started_at),
      meta(
        outcomeBadge(run),
        run.outcome !== "skipped" && took(run),
        run.attempt > 1 && `attempt ${run.attempt}`,
      ),
    );
  const fold = kept("skipped", () => h("details"));
  fold.replaceChildren(
    h("summary", {}, `The latest ${counted(skipped.length, "skipped start")}`),
    paged("skips", skipped, row, 5),
  );
  return [
    h(
      "a",
      { class: "row", href: route("jobs", job, NEXT) },
      "The next run",
      meta("What it will be told"),
    ),
    skipped.length > 0 && fold,
    paged("runs", runs, row),
  ];
}

/** @param {string} job @param {string} brief */
function next(job, brief) {
  const giveFeedback = () => {
    const text = h("textarea", { rows: 3, required: true, dir: "auto" });
    ask("Give this job feedback", {
      fields: [h("label", {}, "It becomes a firm rule of this job alone", text)],
      label: "Add",
      change: () => ({ action: "add", text: text.value, scope: { job } }),
    });
  };
  return h(
    "article",
    { class: "card head" },
    h("h2", { class: "statement" }, "What the next run will be told"),
    note("If it started now. Effects that its command line declares are added then."),
    verbatim("The next brief", brief, "whole"),
    h("div", { class: "actions" }, button("Give feedback", giveFeedback)),
  );
}
