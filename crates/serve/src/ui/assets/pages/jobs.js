// Scheduled runs: each job's timeline, and all that is recorded of one run.

/** @import { Page } from "../main.js" */
/** @import { Job, Run } from "../types.js" */
import { api } from "../api.js";
import { TONES, timelineChart } from "../charts/timeline.js";
import { fill, h } from "../dom.js";
import { ago, clock, moment, sentence, took, words } from "../format.js";
import {
  badge,
  empty,
  figures,
  heading,
  meta,
  note,
  paged,
  quote,
  route,
  section,
  split,
  verbatim,
} from "../widgets.js";

export const noJobs = () =>
  empty(
    "No runs yet",
    "Start a scheduled agent with `throughline run --job NAME -- COMMAND`, and each run is briefed on the last.",
  );

/** @param {Job} job */
export function lane(job) {
  const { name, every, status, runs } = job;
  const [last] = runs;
  return h(
    "div",
    { class: "lane" },
    h(
      "div",
      {},
      h("a", { href: route("jobs", name) }, quote(name)),
      meta(
        status !== "healthy" && badge(words(status), status === "retired" ? "plain" : "bad"),
        every && `every ${every}`,
        last && ago(last.started_at),
      ),
    ),
    timelineChart(job),
  );
}

/** @returns {Promise<Page>} */
export async function jobsPage() {
  const title = heading("Jobs", "Each bar is a run, and its height is how long it took.");
  const jobs = await api.jobs();
  const [first] = jobs;
  if (!first) return { content: [title, h("div", { class: "card" }, noJobs())] };

  const listed = h("h2");
  const list = h("div", { class: "scroll" });
  const panes = split(route("jobs"), h("div", { class: "tools" }, listed), list);
  panes.element.classList.add("slim");
  /** @type {{ name: string, runs: Run[] } | undefined} */
  let job;
  /** @param {string[]} parts */
  const open = async ([name = job?.name ?? first.name, id]) => {
    if (job?.name !== name) {
      job = { name, runs: await api.runs(name) };
      fill(listed, "Runs of ", quote(name));
      fill(list, paged(job.runs, row));
    }
    // Under a frequent schedule the latest is mostly a skipped one, which has nothing to show.
    const run = id
      ? job.runs.find((run) => run.id === id)
      : (job.runs.find((run) => run.outcome !== "skipped") ?? job.runs[0]);
    const gone = () =>
      h("div", { class: "card" }, empty("No such run", "`throughline runs` reaches further back."));
    await panes.open(route("jobs", name, id ?? run?.id ?? ""), async () =>
      run ? detail(run) : gone(),
    );
    if (id) panes.element.querySelector(".head")?.scrollIntoView({ block: "nearest" });
  };
  return {
    content: [title, h("div", { class: "card lanes" }, jobs.map(lane)), panes.element],
    open,
  };
}

/** @param {Run} run */
const outcome = (run) => badge(words(run.outcome), TONES[run.outcome]);

/** @param {Run} run */
const row = (run) =>
  h(
    "a",
    { class: "row", href: route("jobs", run.job, run.id) },
    moment(run.started_at),
    meta(outcome(run), took(run), run.attempt > 1 && `attempt ${run.attempt}`),
  );

/** @param {Run} run */
function detail(run) {
  const headline = run.reason
    ? sentence(run.reason)
    : `${words(run.outcome)}, ${moment(run.started_at)}`;
  return h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "head" },
      meta(outcome(run), h("code", {}, run.id)),
      h("h2", { class: "statement" }, quote(headline)),
    ),
    figures([
      ["Started", moment(run.started_at)],
      ["Took", took(run)],
      ["Slot", run.slot],
      ["Exit code", run.exit_code?.toString()],
      ["Signal", run.signal?.toString()],
      ["Fault", run.fault && words(run.fault)],
      ["Cost", run.cost_usd !== null && `$${run.cost_usd.toFixed(2)}`],
    ]),
    section("Command", verbatim("Command", run.command)),
    run.outcome !== "skipped" && traces(run),
  );
}

/** What a run was told, and what it left. @param {Run} run */
function traces({ checkpoints, last_step, broken_rules, brief, output_tail }) {
  /** @param {Run["checkpoints"][number]} checkpoint */
  const checkpoint = ({ at, text }) =>
    h("li", {}, h("div", { class: "entry" }, h("time", {}, clock(at)), quote(text)));
  return [
    section(
      "Checkpoints",
      checkpoints.length > 0
        ? h("ol", { class: "thread" }, checkpoints.map(checkpoint))
        : note("It left none. An agent leaves one with `throughline checkpoint TEXT`."),
    ),
    last_step && section("Last step", verbatim("Last step", last_step)),
    broken_rules.length > 0 &&
      section(
        "Rules that its output broke",
        broken_rules.map((line) => h("p", {}, quote(line))),
      ),
    section("The brief it was given", brief ? verbatim("Brief", brief) : note("None is stored.")),
    section(
      "End of its output",
      output_tail ? verbatim("Output", output_tail) : note("None is stored."),
    ),
  ];
}
