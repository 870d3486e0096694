// The registry: a list to search, beside one rule's detail.

/** @import { Page } from "../main.js" */
/** @import { Rule } from "../types.js" */
import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { newRule } from "../editor.js";
import { counted, number } from "../format.js";
import { button, empty, heading, paged, route, split, view } from "../widgets.js";
import { groupOf, hasEnded, ruleDetail, ruleRow, stopsCalls } from "./rule.js";

/** Stands in the address for the rule that is being added. */
const NEW = "new";

/** @type {[string, (rule: Rule) => boolean][]} */
const FILTERS = [
  ["All", () => true],
  ["In force", (rule) => groupOf(rule) === "in force"],
  ["Blocks or asks", stopsCalls],
  ["Tentative", (rule) => groupOf(rule) === "tentative"],
  ["Ended", hasEnded],
];

export const noRules = () =>
  empty("No rules yet", "`throughline learn` finds them in this project's history.");

/** Spellings that look alike must match. @param {string} text */
const fold = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** Those that have ended come last. @param {Rule[]} rules */
const indexed = (rules) =>
  rules
    .toSorted((one, other) => Number(hasEnded(one)) - Number(hasEnded(other)))
    .map((rule) => ({ rule, words: fold([rule.text, rule.id, rule.limits, rule.file].join(" ")) }));

/** @returns {Page} */
export function rulesPage() {
  /** @type {ReturnType<typeof indexed>} */
  let entries = [];
  const narrow = () => {
    fill(results, list()).scrollTop = 0;
    panes.mark();
  };
  const search = h("input", {
    type: "search",
    "aria-label": "Search the rules",
    "aria-keyshortcuts": "/",
    placeholder: "Search text, scope or id",
    input: narrow,
  });
  const filters = FILTERS.map(([name, admits], index) => {
    const radio = h("input", {
      type: "radio",
      name: "filter",
      checked: index === 0,
      change: narrow,
    });
    const count = h("span", { class: "tally" });
    return { admits, radio, count, label: h("label", {}, radio, `${name} `, count) };
  });
  const choices = filters.map(({ label }) => label);
  const tools = h(
    "div",
    { class: "tools" },
    search,
    h("div", { class: "filters", role: "radiogroup", "aria-label": "Show" }, choices),
  );
  const results = h("div", { class: "scroll" });
  const resultsView = view(results);
  const panes = split(route("rules"), tools, results);

  const list = () => {
    const terms = fold(search.value).split(/\s+/);
    const found = entries
      .filter(({ words }) => terms.every((term) => words.includes(term)))
      .map(({ rule }) => rule);
    let shown = found;
    for (const { admits, radio, count } of filters) {
      const rules = found.filter(admits);
      fill(count, number(rules.length));
      if (radio.checked) shown = rules;
    }
    if (entries.length === 0) return noRules();
    if (found.length === 0) return empty("No rule matches", "Try fewer words.");
    const others = found.length - shown.length;
    const showAll = () => filters[0]?.radio.click();
    return [
      paged("rules", shown, ruleRow),
      others > 0 &&
        button(`Show ${counted(others, "rule")} that this filter hides`, showAll, "more"),
    ];
  };

  let opened = NEW;
  /** @param {string[]} parts */
  const show = async ([chosen]) => {
    const listing = resultsView("", api.rules, (rules) => {
      entries = indexed(rules);
      return list();
    });
    if (!chosen) await listing;
    const stays = entries.some(({ rule }) => rule.id === opened);
    const id = (opened = chosen ?? (stays ? opened : (entries[0]?.rule.id ?? NEW)));
    const href = route("rules", id);
    await (id === NEW
      ? panes.open(href, async () => null, newRule)
      : panes.open(href, () => api.rule(id), ruleDetail));
    await listing;
    panes.mark();
  };
  const add = h("a", { class: "button", href: route("rules", NEW) }, "Add a rule");
  return {
    content: [heading("Rules", "Your own words, and whether they still hold.", add), panes.element],
    show,
  };
}
