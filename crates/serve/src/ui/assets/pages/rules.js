// The registry: a list to search, beside one rule's detail.

/** @import { Page } from "../main.js" */
/** @import { Rule } from "../types.js" */
import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { empty, heading, paged, route, split } from "../widgets.js";
import { isActive, ruleDetail, ruleRow } from "./rule.js";

/** @type {[string, (rule: Rule) => boolean][]} */
const FILTERS = [
  ["Active", isActive],
  ["Enforced", (rule) => rule.enforced],
  ["Tentative", (rule) => isActive(rule) && !rule.firm],
  ["Ended", (rule) => !isActive(rule)],
];

export const noRules = () =>
  empty(
    "No rules yet",
    "`throughline learn` finds them in this project's history, and `throughline rule add TEXT` adds one.",
  );

/** Spellings that look alike must match. @param {string} text */
const fold = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

async function load() {
  const rules = await api.rules();
  return rules.map((rule) => ({
    rule,
    words: fold([rule.text, rule.id, rule.scope, rule.file].join(" ")),
  }));
}

/** @returns {Promise<Page>} */
export async function rulesPage() {
  const title = heading("Rules", "Your own words, and whether they still hold.");
  let entries = await load();
  if (entries.length === 0) return { content: [title, h("div", { class: "card" }, noRules())] };

  const search = h("input", {
    type: "search",
    "aria-label": "Search the rules",
    "aria-keyshortcuts": "/",
    placeholder: "Search text, scope or id",
    input: () => narrow(),
  });
  const filters = FILTERS.map(([name, admits], index) => {
    const radio = h("input", {
      type: "radio",
      name: "filter",
      checked: index === 0,
      change: () => narrow(),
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
  const panes = split(route("rules"), tools, results);

  const list = () => {
    const terms = fold(search.value).split(/\s+/);
    const found = entries.filter(({ words }) => terms.every((term) => words.includes(term)));
    for (const { admits, radio, count } of filters) {
      const rules = found.map(({ rule }) => rule).filter(admits);
      fill(count, number(rules.length));
      if (!radio.checked) continue;
      const nothing = () => empty("No rule matches", "Try fewer words, or another filter.");
      fill(results, rules.length > 0 ? paged(rules, ruleRow) : nothing());
    }
    panes.mark();
  };
  const narrow = () => {
    list();
    results.scrollTop = 0;
  };
  list();

  let shown = "";
  /** @param {string[]} parts */
  const open = ([id]) => {
    const first = entries.find(({ rule }) => isActive(rule)) ?? entries[0];
    shown = id ?? first?.rule.id ?? "";
    return panes.open(route("rules", shown), async () => ruleDetail(await api.rule(shown)));
  };
  const refresh = async () => {
    [entries] = await Promise.all([load(), open([shown])]);
    list();
  };
  return { content: [title, panes.element], open, refresh };
}
