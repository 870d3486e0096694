// Where things stand, on one screen.

/** @import { Page } from "../main.js" */
/** @import { ConversationDetail, Rule, Status } from "../types.js" */
import { api } from "../api.js";
import { occupancyChart } from "../charts/occupancy.js";
import { h } from "../dom.js";
import { ago, compact, counted, number, percent, sentence } from "../format.js";
import { card, failure, meta, paged, prose, route } from "../widgets.js";
import { noConversations, titleOf } from "./conversations.js";
import { lane, noJobs } from "./jobs.js";
import { isActive, ruleRow } from "./rule.js";
import { noRules } from "./rules.js";

const RULES_SHOWN = 8;
const JOBS_SHOWN = 4;
const WARNINGS_SHOWN = 3;

/** @returns {Promise<Page>} */
export async function overviewPage() {
  // A shared ledger may be out of reach, and the rest is still worth showing.
  const [status, rules, jobs] = await Promise.all([
    api.status(),
    api.rules(),
    lanes().catch(failure),
  ]);
  const latest = status.conversation
    ? conversation(await api.conversation(status.conversation.id))
    : noConversations();
  const wide = [
    card("Latest conversation", more("conversations"), latest),
    card("Jobs", more("jobs"), jobs),
  ];
  const columns = [
    h("div", { class: "stack" }, wide),
    card("Rules at work", more("rules"), busiest(rules)),
  ];
  return {
    content: [
      h("h1", { class: "unseen" }, "Overview"),
      ...banners(status),
      h(
        "div",
        { class: "tiles" },
        rulesTile(status),
        contextTile(status),
        jobsTile(status),
        tokensTile(status),
      ),
      h("div", { class: "columns overview" }, columns),
    ],
  };
}

/** @param {string} page */
const more = (page) => h("a", { href: route(page) }, `All ${page}`);

/** @param {Status} status */
function banners({ hosts, problems }) {
  const warnings = problems.map(({ message, fix }) => `${sentence(message)}; ${fix}.`);
  if (hosts.length === 0) warnings.unshift("No agent is connected yet; run `throughline init`.");
  return warnings.slice(0, WARNINGS_SHOWN).map((text) => h("p", { class: "banner" }, prose(text)));
}

/** @param {string} page @param {string} name @param {...HTMLElement} readings */
const tile = (page, name, ...readings) =>
  h("a", { class: "card tile", href: route(page) }, name, h("div", {}, readings));

/** @param {string} value @param {string} remark @param {string} [tone] */
const reading = (value, remark, tone) =>
  h("div", {}, h("strong", { class: tone }, value), h("p", { class: "note clamped" }, remark));

/** @param {Status} status */
function rulesTile({ rules: { firm, enforced, to_review } }) {
  const remark = `${number(enforced)} enforced, ${number(to_review)} to review`;
  return tile("rules", "Firm rules", reading(number(firm), remark));
}

/** @param {Status} status */
function contextTile({ conversation }) {
  const figure = conversation
    ? reading(percent(conversation.occupancy), `hands off at ${percent(conversation.gate)}`)
    : reading("–", "no conversation yet");
  return tile("conversations", "Context in use", figure);
}

/** @param {Status} status */
function jobsTile({ jobs }) {
  const names = jobs?.failing.map(({ name }) => name) ?? [];
  const calm = jobs ? reading("0", `of ${counted(jobs.total, "job")}`) : reading("–", "unknown");
  return tile(
    "jobs",
    "Failing jobs",
    names.length > 0 ? reading(number(names.length), names.join(", "), "bad") : calm,
  );
}

/** @param {Status} status */
function tokensTile({ tokens: { added, removed } }) {
  const figures = [
    reading(`+${compact(added)}`, "by briefs"),
    reading(`−${compact(removed)}`, "by handoffs"),
  ];
  return tile("conversations", "Tokens, estimated", ...figures);
}

async function lanes() {
  const jobs = await api.jobs();
  return jobs.length > 0 ? jobs.slice(0, JOBS_SHOWN).map(lane) : noJobs();
}

/** @param {ConversationDetail} latest */
const conversation = (latest) => [
  h("p", { class: "clamped" }, titleOf(latest)),
  meta(latest.host, latest.model, counted(latest.steps, "step"), ago(latest.updated_at)),
  occupancyChart(latest),
];

/** Those that blocked most, then those said most often, then firm ones. @param {Rule[]} rules */
function busiest(rules) {
  const active = rules
    .filter(isActive)
    .sort(
      (one, other) =>
        other.blocked - one.blocked ||
        other.said - one.said ||
        Number(other.firm) - Number(one.firm),
    );
  return active.length > 0 ? paged(active.slice(0, RULES_SHOWN), ruleRow) : noRules();
}
