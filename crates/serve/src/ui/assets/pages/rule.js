// One rule, as a row and in full.

/** @import { Rule, RuleDetail, Standing } from "../types.js" */
/** @import { Tone } from "../widgets.js" */
import { action, ask, spanField } from "../changes.js";
import { h } from "../dom.js";
import { editable } from "../editor.js";
import { chance, day, ending, moment, period, sentence, times, words } from "../format.js";
import {
  badge,
  button,
  figures,
  meta,
  note,
  paged,
  passage,
  prose,
  quote,
  route,
  section,
} from "../widgets.js";
import { ALL } from "./activity.js";

/** @typedef {"in force" | "tentative" | "not in force" | "ended"} Group */

/** @type {Record<Standing, [Group, Tone]>} */
const STANDINGS = {
  blocks: ["in force", "good"],
  asks: ["in force", "good"],
  "reminder only": ["in force", "good"],
  waived: ["in force", "doubt"],
  paused: ["in force", "doubt"],
  tentative: ["tentative", "doubt"],
  overridden: ["not in force", "plain"],
  "not yet": ["not in force", "plain"],
  elsewhere: ["not in force", "plain"],
  replaced: ["ended", "plain"],
  retired: ["ended", "plain"],
  expired: ["ended", "plain"],
};

/** @param {Rule} rule */
export const groupOf = (rule) => STANDINGS[rule.standing][0];

/** @param {Rule} rule */
export const hasEnded = (rule) => groupOf(rule) === "ended";

/** @param {{ standing: string }} subject A rule or one of its checks. */
export const stopsCalls = ({ standing }) => standing === "blocks" || standing === "asks";

/** @param {Rule} rule */
const standing = (rule) => badge(sentence(rule.standing), STANDINGS[rule.standing][1]);

/** @param {Rule} rule */
const facts = (rule) =>
  meta(
    standing(rule),
    rule.file ?? day(rule.said_at),
    rule.limits,
    period(rule),
    rule.said > 1 && `said ${times(rule.said)}`,
    rule.blocked > 0 && `stopped ${rule.blocked === 1 ? "a call" : `${rule.blocked} calls`}`,
  );

/** @param {Rule} rule */
export const ruleRow = (rule) =>
  h(
    "a",
    { class: hasEnded(rule) ? "row ended" : "row", href: route("rules", rule.id) },
    quote(rule.text),
    facts(rule),
  );

/** @param {RuleDetail} rule */
export function ruleDetail(rule) {
  const activity = h("a", { href: route("activity", ALL, rule.id) }, "Its activity");
  return h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "head" },
      meta(standing(rule), h("code", {}, rule.id), activity),
      h("h2", { class: "statement" }, quote(rule.text)),
      controls(rule),
    ),
    figures([
      rule.why_firm
        ? ["Firm because", sentence(rule.why_firm)]
        : ["Likely to be a rule", chance(rule.likelihood)],
      ["Holds in", sentence(rule.limits ?? "the whole project")],
      ["From", rule.starts && moment(rule.starts)],
      ["Until", rule.expires && ending(rule.expires)],
      ["Waived until", rule.waived_until && moment(rule.waived_until)],
      ["The judge reads it as", rule.gloss && quote(rule.gloss)],
    ]),
    checks(rule),
    lineage(rule),
    rule.related.map(({ relation, rules }) =>
      section(relation, paged(`${rule.id} ${relation}`, rules, ruleRow, 5)),
    ),
    story(rule),
  );
}

/** @param {RuleDetail} rule */
function controls(rule) {
  const { id, file } = rule;
  if (file)
    return h(
      "p",
      { class: "note" },
      "A rule of the team. To change it, edit ",
      h("code", {}, file),
      ".",
    );
  return editable(rule, (edit) =>
    h(
      "div",
      { class: "actions" },
      rule.standing === "tentative" && action("Confirm", { action: "confirm", id }, "primary"),
      hasEnded(rule) && action("Restore", { action: "restore", id }),
      (!hasEnded(rule) || rule.standing === "expired") && edit,
      !hasEnded(rule) && action("Retire", { action: "retire", id }),
      button("Erase", () => erase(rule), "danger"),
    ),
  );
}

/** @param {Rule} rule */
function erase({ id, text }) {
  const warning =
    "Its history and the prompts that stated it go too. This cannot be undone; retiring a rule can.";
  ask(
    "Erase this rule for good?",
    {
      fields: [h("p", {}, quote(text)), note(warning)],
      label: "Erase for good",
      kind: "danger",
      change: () => ({ action: "erase", id }),
    },
    () => location.replace(route("rules")),
  );
}

/** @param {RuleDetail} rule */
function checks(rule) {
  if (rule.checks.length === 0 && rule.encounters.length === 0) return null;
  /** @param {RuleDetail["checks"][number]} check */
  const effect = (check) => {
    const [does, would] = check.asks ? ["asks before", "ask before"] : ["blocks", "block"];
    return note(
      stopsCalls(check)
        ? `It ${does} ${check.what}.`
        : `It stops nothing now, but would ${would} ${check.what}.`,
    );
  };
  /** @param {RuleDetail["encounters"][number]} encounter */
  const row = ({ at, outcome, detail }) =>
    h(
      "div",
      { class: "entry" },
      h("time", {}, moment(at)),
      badge(
        outcome === "blocked" ? "Stopped" : words(outcome),
        outcome === "waived" ? "plain" : "bad",
      ),
      detail && h("code", {}, detail),
    );
  return section(
    "Its check",
    rule.checks.map(effect),
    rule.encounters.length > 0 && paged(`${rule.id} encounters`, rule.encounters, row, 8),
    waiver(rule),
  );
}

/** @param {RuleDetail} rule */
function waiver(rule) {
  const { id } = rule;
  const waive = () => {
    const { input, label } = spanField("1h");
    ask("Waive this rule", {
      fields: [
        h("p", {}, quote(rule.text)),
        note("It is still delivered, but stops no call."),
        label,
      ],
      label: "Waive",
      change: () => ({ action: "waive", id, span: input.value }),
    });
  };
  const control = rule.waived_until
    ? action("End the waiver", { action: "end-waiver", id })
    : stopsCalls(rule) && button("Waive for a while", waive);
  return control && h("div", { class: "actions" }, control);
}

/** Its versions on one line through time, the latest first. @param {RuleDetail} rule */
function lineage(rule) {
  if (rule.versions.length < 2) return null;
  /** @param {Rule} version */
  const item = (version) =>
    version.id === rule.id
      ? h("li", { class: "here" }, h("div", { class: "row" }, quote(version.text), facts(version)))
      : h("li", {}, ruleRow(version));
  return section("Lineage", h("ol", { class: "thread" }, rule.versions.map(item)));
}

/** @param {RuleDetail} rule */
function story(rule) {
  /** @param {RuleDetail["story"][number]} step */
  const row = ({ at, what, detail, prompt }) =>
    h(
      "div",
      { class: "entry" },
      h("time", {}, moment(at)),
      h(
        "div",
        {},
        sentence(what),
        " ",
        h("span", { class: "note" }, prose(detail)),
        prompt && passage(prompt, rule.text),
      ),
    );
  return section("History", paged(`${rule.id} story`, rule.story, row, 8));
}
