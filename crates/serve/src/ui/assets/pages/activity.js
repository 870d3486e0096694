// What throughline did, with the prompt or call behind it.

/** @import { Page } from "../main.js" */
/** @import { Entry, Log } from "../types.js" */
/** @import { Tone } from "../widgets.js" */
import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { moment, number, sentence, words } from "../format.js";
import { badge, empty, heading, note, paged, quote, route, view } from "../widgets.js";

/** @type {Record<string, Tone>} */
const KINDS = {
  captured: "good",
  changed: "plain",
  judged: "good",
  delivered: "plain",
  blocked: "bad",
  asked: "doubt",
  lifted: "doubt",
  ended: "plain",
  "handed-off": "good",
  ran: "plain",
  paused: "doubt",
};

/** The address is `#/activity/KIND/RULE`, and this stands in it for every kind. */
export const ALL = "all";

/** @returns {Page} */
export function activityPage() {
  let rule = "";
  const follow = () => (location.hash = route("activity", kind.value, ...(rule ? [rule] : [])));
  /** @param {[string, string][]} choices */
  const options = (choices) => choices.map(([value, name]) => h("option", { value }, name));
  /** @type {HTMLSelectElement} */
  const kind = h(
    "select",
    { "aria-label": "Kind", change: follow },
    options([[ALL, "Every kind"]]),
    Object.keys(KINDS).map((value) => h("option", { value }, words(value))),
  );
  /** @type {HTMLSelectElement} */
  const since = h(
    "select",
    { "aria-label": "How far back", change: () => show([kind.value, rule]) },
    options([
      ["7d", "The last 7 days"],
      ["1d", "The last day"],
      ["30d", "The last 30 days"],
      ["", "All that is kept"],
    ]),
  );
  const only = h("p", { class: "note" });
  const results = h("div");
  const resultsView = view(results);

  /** @param {Log} log */
  const draw = (log) => {
    const all = h("a", { href: route("activity", kind.value) }, "Show every rule");
    fill(only, log.rule !== null && ["Only ", quote(`“${log.rule}” `), all]);
    return log.entries.length > 0
      ? entryList("activity", log)
      : empty("Nothing in that time", "Look further back, or at another kind.");
  };
  /** @param {string[]} parts */
  const show = ([chosen = ALL, id = ""]) => {
    if (kind.value !== chosen) kind.value = chosen;
    if (id && id !== rule) since.value = "";
    rule = id;
    const filter = {
      since: since.value || null,
      kind: chosen === ALL ? null : chosen,
      rule: id || null,
    };
    return resultsView(JSON.stringify(filter), () => api.log(filter), draw);
  };
  const lead = "What throughline did in this project, the latest first.";
  const tools = h("div", { class: "actions choices" }, kind, since, only);
  return {
    content: [heading("Activity", lead), h("div", { class: "card" }, tools, results)],
    show,
  };
}

/** @param {string} key @param {Log} log */
export const entryList = (key, { entries, is_cut }) => [
  paged(key, occasions(entries), occasion),
  is_cut &&
    note(`These are the latest ${number(entries.length)}. \`throughline log\` has them all.`),
];

/** Neighbours that one prompt or call led to belong together. @param {Entry[]} entries */
function occasions(entries) {
  /** @type {[Entry, ...Entry[]][]} */
  const groups = [];
  /** @param {Entry} entry */
  const grounds = ({ at, session, turn, cause }) =>
    JSON.stringify([moment(at), session, turn, cause]);
  for (const entry of entries) {
    const last = groups.at(-1);
    if (last && grounds(last[0]) === grounds(entry)) last.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

/** @param {[Entry, ...Entry[]]} entries */
function occasion(entries) {
  const [{ at, prompt, cause }] = entries;
  return h(
    "div",
    { class: "row occasion" },
    h("time", {}, moment(at)),
    h(
      "div",
      {},
      entries.map((entry) => h("div", { class: "entry" }, line(entry))),
      prompt && h("p", { class: "source clamped", title: prompt }, "Prompt: ", quote(prompt)),
      cause && h("p", { class: "source clamped" }, h("code", {}, cause)),
    ),
  );
}

/** It leads to the rule, run or conversation that it is about. @param {Entry} entry */
function line({ kind, summary, rule, session }) {
  const [, job, run, outcome] =
    (kind === "ran" && /^job (.+), run (\w+): (.+)$/.exec(summary)) || [];
  if (job && run) {
    const link = h("a", { href: route("jobs", job, run) }, quote(`Job ${job}: ${outcome}`));
    return [badge("Ran", outcome === "succeeded" ? "plain" : "bad"), link];
  }
  const href = rule
    ? route("rules", rule)
    : kind === "handed-off" && session && route("conversations", session);
  // Where the summary opens with its kind, the badge begins the sentence.
  const text = quote(
    summary.startsWith(`${kind} `) ? summary.slice(kind.length + 1) : sentence(summary),
  );
  return [badge(words(kind), KINDS[kind] ?? "plain"), href ? h("a", { href }, text) : text];
}
