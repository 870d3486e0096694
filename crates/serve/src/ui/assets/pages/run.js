// All that is recorded of one run.

/** @import { Outline, Run } from "../types.js" */
import { TONES } from "../charts/timeline.js";
import { h } from "../dom.js";
import { clock, dollars, moment, sentence, took, words } from "../format.js";
import { badge, figures, meta, note, quote, route, section, verbatim } from "../widgets.js";

/** @param {Outline} run */
export const outcomeBadge = (run) => badge(words(run.outcome), TONES[run.outcome]);

/** @param {Run} run */
export function runDetail(run) {
  const ran = run.outcome !== "skipped";
  return h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "head" },
      meta(outcomeBadge(run), `on ${run.machine}`, h("code", {}, run.id)),
      h("h2", { class: "statement" }, headline(run)),
    ),
    figures([
      ["Started", moment(run.started_at)],
      ["Took", ran && took(run)],
      ["Slot", run.slot],
      ["Exit code", run.exit_code?.toString()],
      ["Signal", run.signal?.toString()],
      ["Fault", run.fault && words(run.fault)],
      ["Cost", run.cost_usd !== null && dollars(run.cost_usd)],
    ]),
    ran && traces(run),
    section("Command", verbatim("Command", run.command)),
    ran &&
      section(
        "The brief it was given",
        run.brief ? verbatim("Brief", run.brief) : note("None is stored."),
      ),
  );
}

/** The reason for a skip leads to the run that it names. @param {Run} run */
function headline({ job, outcome, reason, started_at, skipped_for }) {
  if (!reason) return `${words(outcome)}, ${moment(started_at)}`;
  if (!skipped_for) return quote(sentence(reason));
  const [before = "", after = ""] = reason.split(`run ${skipped_for}`);
  const link = h(
    "a",
    { href: route("jobs", job, skipped_for) },
    before ? "the run" : "Another run",
  );
  return [sentence(before), link, after];
}

/** What a run left, with the end of its output first, where an error would be. @param {Run} run */
function traces({ checkpoints, last_step, broken_rules, output_tail }) {
  /** @param {Run["checkpoints"][number]} checkpoint */
  const checkpoint = ({ at, text }) =>
    h("li", {}, h("div", { class: "entry" }, h("time", {}, clock(at)), quote(text)));
  return [
    section(
      "End of its output",
      output_tail ? verbatim("Output", output_tail, "tail") : note("None is stored."),
    ),
    broken_rules.length > 0 &&
      section(
        "Rules that its output broke",
        broken_rules.map((line) => h("p", {}, quote(line))),
      ),
    section(
      "Checkpoints",
      checkpoints.length > 0
        ? h("ol", { class: "thread" }, checkpoints.map(checkpoint))
        : note("It left none. An agent leaves one with `throughline checkpoint TEXT`."),
    ),
    last_step && section("Last step", verbatim("Last step", last_step)),
  ];
}
