// Every job on a line of its own, with those in trouble first.

/** @import { Page } from "../main.js" */
/** @import { Job } from "../types.js" */
import { api } from "../api.js";
import { timelineChart } from "../charts/timeline.js";
import { h } from "../dom.js";
import { ago, counted, words } from "../format.js";
import { badge, empty, heading, meta, quote, route, view } from "../widgets.js";

const SLOTS_NAMED = 3;

/** @returns {Page} */
export function jobsPage() {
  const body = h("div", { class: "card lanes" });
  const bodyView = view(body);
  const title = heading("Jobs", "Each bar is a run, and its height is how long it took.");
  return { content: [title, body], show: () => bodyView("", api.jobs, lanes) };
}

/** @param {Job[]} jobs */
export function lanes(jobs) {
  const advice =
    "Start a scheduled agent with `throughline run --job NAME -- COMMAND`, and each run is briefed on the last.";
  return jobs.length > 0 ? jobs.map(lane) : empty("No runs yet", advice);
}

/** @param {Job} job */
const lane = (job) =>
  h(
    "div",
    { class: "lane" },
    h("div", {}, h("a", { href: route("jobs", job.job) }, quote(job.job)), health(job)),
    timelineChart(job),
  );

/** @param {Job} job */
export function health({ status, every, runs: [last], running, missed_slots, unknown_effects }) {
  const more = missed_slots.length - SLOTS_NAMED;
  const missed = `missed ${missed_slots.slice(0, SLOTS_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
  return meta(
    status !== "healthy" && badge(words(status), status === "retired" ? "plain" : "bad"),
    every && `every ${every}`,
    running ? "running now" : last && `ran ${ago(last.started_at)}`,
    missed_slots.length > 0 && missed,
    unknown_effects.length > 0 &&
      h("a", { href: route("effects") }, counted(unknown_effects.length, "unknown effect")),
  );
}
