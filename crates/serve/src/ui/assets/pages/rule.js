// One rule, as a row and in full.

/** @import { Rule, RuleDetail } from "../types.js" */
import { action, editButton } from "../changes.js";
import { h } from "../dom.js";
import { chance, day, moment, sentence, times, words } from "../format.js";
import { badge, figures, meta, note, paged, quote, route, section } from "../widgets.js";

/** @type {Record<string, string>} */
const WHY_FIRM = {
  wording: "Its wording leaves no doubt",
  repeated: "You said it again",
  user: "You added or confirmed it",
  file: "It is in an instruction file",
  agent: "An agent confirmed it by quoting you",
  judge: "The judge confirmed it by quoting you",
};

/** @param {Rule} rule */
export const isActive = (rule) => rule.status === "active";

/** @param {Rule} rule */
function standing(rule) {
  if (!isActive(rule)) return badge(words(rule.status), "plain");
  if (!rule.firm) return badge("Tentative", "doubt");
  return badge(rule.enforced ? "Enforced" : "Advice", "good");
}

/** @param {Rule} rule */
export const ruleFacts = (rule) =>
  meta(
    standing(rule),
    rule.file ?? day(rule.said_at),
    rule.scope,
    rule.said > 1 && `said ${times(rule.said)}`,
    rule.blocked > 0 && `blocked ${times(rule.blocked)}`,
  );

/** @param {Rule} rule */
export const ruleRow = (rule) =>
  h(
    "a",
    { class: isActive(rule) ? "row" : "row ended", href: route("rules", rule.id) },
    quote(rule.text),
    ruleFacts(rule),
  );

/** @param {RuleDetail} rule */
export function ruleDetail(rule) {
  return h(
    "article",
    { class: "card" },
    head(rule),
    figures([
      rule.firm_by
        ? ["Firm because", WHY_FIRM[rule.firm_by]]
        : ["Likely to be a rule", chance(rule.likelihood)],
      ["Holds in", sentence(rule.scope ?? "the whole project")],
      ["From", rule.starts && moment(rule.starts)],
      ["Until", rule.expires && moment(rule.expires)],
      ["Waived until", rule.waived_until && moment(rule.waived_until)],
    ]),
    enforcement(rule),
    lineage(rule),
    related(rule),
    sources(rule),
    history(rule),
  );
}

/** @param {RuleDetail} rule */
function head(rule) {
  const { id, file } = rule;
  const element = h("div", {}, h("h2", { class: "statement" }, quote(rule.text)));
  const buttons = isActive(rule)
    ? [
        !rule.firm && action("Confirm", { action: "confirm", id }, "primary"),
        editButton(rule, element),
        action("Retire", { action: "retire", id }),
      ]
    : [action("Restore", { action: "restore", id })];
  element.append(
    file
      ? h(
          "p",
          { class: "note" },
          "A rule of the team. To change it, edit ",
          h("code", {}, file),
          ".",
        )
      : h("div", { class: "actions" }, buttons),
  );
  return h("div", { class: "head" }, meta(standing(rule), h("code", {}, id)), element);
}

/** @param {RuleDetail} rule */
function enforcement(rule) {
  if (rule.checks.length === 0 && rule.encounters.length === 0) return null;
  /** @param {RuleDetail["encounters"][number]} encounter */
  const row = ({ at, outcome, detail }) =>
    h(
      "div",
      { class: "entry" },
      h("time", {}, moment(at)),
      badge(words(outcome), outcome === "waived" ? "plain" : "bad"),
      detail && h("code", {}, detail),
    );
  return section(
    "What it has blocked",
    rule.checks.map((check) => note(`It ${rule.enforced ? "denies" : "would deny"} ${check}.`)),
    rule.encounters.length > 0
      ? paged(rule.encounters, row, 8)
      : note("Nothing has run into it so far."),
  );
}

/** Its versions on one line through time, the latest first. @param {RuleDetail} rule */
function lineage(rule) {
  if (rule.versions.length < 2) return null;
  /** @param {Rule} version */
  const item = (version) =>
    version.id === rule.id
      ? h(
          "li",
          { class: "here" },
          h("div", { class: "row" }, quote(version.text), ruleFacts(version)),
        )
      : h("li", {}, ruleRow(version));
  return section("Lineage", h("ol", { class: "thread" }, rule.versions.map(item)));
}

/** @param {RuleDetail} rule */
const related = (rule) =>
  rule.related.map(({ relation, rules }) => section(relation, paged(rules, ruleRow, 5)));

/** @param {RuleDetail} rule */
function sources(rule) {
  /** @param {RuleDetail["sources"][number]} source */
  const row = ({ at, origin, session, turn, text }) =>
    h(
      "div",
      { class: "source" },
      text && h("blockquote", { dir: "auto" }, highlighted(text, rule.text)),
      origin === "file"
        ? meta(h("code", {}, turn))
        : meta(moment(at), origin, h("code", {}, session)),
    );
  return section("Sources", paged(rule.sources, row, 5));
}

/** @param {string} text @param {string} part */
function highlighted(text, part) {
  const start = text.indexOf(part);
  if (start < 0 || text.trim() === part) return text;
  return [text.slice(0, start), h("mark", {}, part), text.slice(start + part.length)];
}

/** @param {RuleDetail} rule */
function history(rule) {
  /** @param {RuleDetail["history"][number]} event */
  const row = ({ at, kind, was }) =>
    h(
      "div",
      { class: "entry" },
      h("time", {}, moment(at)),
      words(kind),
      was && quote(`was “${was}”`),
    );
  return rule.history.length > 1 && section("History", paged(rule.history, row, 5));
}
