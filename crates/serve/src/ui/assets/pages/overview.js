// Where things stand, on one screen.

/** @import { Page } from "../main.js" */
/** @import { ConversationDetail, Rule, Status } from "../types.js" */
import { api } from "../api.js";
import { occupancyChart } from "../charts/occupancy.js";
import { h } from "../dom.js";
import { ago, compact, counted, moment, number, percent, sentence } from "../format.js";
import { card, meta, note, paged, prose, quote, route, view } from "../widgets.js";
import { loadConversation, noConversations, titleOf } from "./conversations.js";
import { lanes } from "./jobs.js";
import { groupOf, ruleRow } from "./rule.js";
import { noRules } from "./rules.js";

const RULES_SHOWN = 8;
const JOBS_SHOWN = 4;
const WARNINGS_SHOWN = 3;

/** @returns {Page} */
export function overviewPage() {
  const [top, latest, jobs, rules] = [h("div", { class: "stack" }), h("div"), h("div"), h("div")];
  const [topView, latestView, jobsView, rulesView] = [
    view(top),
    view(latest),
    view(jobs),
    view(rules),
  ];
  // Each part is read by itself: a shared ledger may be out of reach, and the rest still worth showing.
  const show = () => {
    const [status, all] = [api.status(), api.rules()];
    const loadLatest = async () => {
      const { conversation } = await status;
      return conversation && loadConversation(conversation);
    };
    return Promise.all([
      topView("", () => Promise.all([status, all]), standing),
      latestView("", loadLatest, (detail) => (detail ? conversation(detail) : noConversations())),
      jobsView("", async () => (await api.jobs()).slice(0, JOBS_SHOWN), lanes),
      rulesView("", () => all, busiest),
    ]);
  };
  const wide = [
    card("Latest conversation", more("conversations"), latest),
    card("Jobs", more("jobs"), jobs),
  ];
  const columns = [h("div", { class: "stack" }, wide), card("Rules at work", more("rules"), rules)];
  return {
    content: [
      h("h1", { class: "unseen" }, "Overview"),
      top,
      h("div", { class: "columns overview" }, columns),
    ],
    show,
  };
}

/** @param {string} page */
const more = (page) => h("a", { href: route(page) }, `All ${page}`);

/** @param {[Status, Rule[]]} data */
const standing = ([status, rules]) => [
  ...banners(status),
  h(
    "div",
    { class: "tiles" },
    rulesTile(status, rules),
    contextTile(status),
    jobsTile(status),
    tokensTile(status),
  ),
  week(status, rules),
];

/** @param {Status} status */
function banners({ hosts, problems }) {
  const warnings = problems.map(({ message, fix }) => `${sentence(message)}; ${fix}.`);
  if (hosts.length === 0) warnings.unshift("No agent is connected yet; run `throughline init`.");
  return warnings
    .slice(0, WARNINGS_SHOWN)
    .map((text) => h("div", { class: "banner" }, h("p", {}, prose(text))));
}

/** @param {string} page @param {string} name @param {...HTMLElement} readings */
const tile = (page, name, ...readings) =>
  h("a", { class: "card tile", href: route(page) }, name, h("div", {}, readings));

/** @param {string} value @param {string} remark @param {string} [tone] */
const reading = (value, remark, tone) =>
  h("div", {}, h("strong", { class: tone }, value), h("p", { class: "note clamped" }, remark));

/** @param {Status} status @param {Rule[]} rules */
function rulesTile({ rules: { to_review } }, rules) {
  const inForce = rules.filter((rule) => groupOf(rule) === "in force");
  /** @param {string} verb */
  const doing = (verb) => {
    const { length } = inForce.filter(({ standing }) => standing === `${verb}s`);
    return length > 0 && `${number(length)} ${verb}${length === 1 ? "s" : ""}`;
  };
  const remarks = [doing("block"), doing("ask"), `${number(to_review)} to review`];
  return tile(
    "rules",
    "Rules in force",
    reading(number(inForce.length), remarks.filter(Boolean).join(", ")),
  );
}

/** @param {Status} status */
function contextTile({ conversation }) {
  const figure = conversation
    ? reading(percent(conversation.occupancy), `next handoff at ${percent(conversation.gate)}`)
    : reading("–", "no conversation yet");
  return tile("conversations", "Context in use", figure);
}

/** @param {Status} status */
function jobsTile({ jobs }) {
  const names = jobs?.failing.map(({ name }) => name) ?? [];
  const calm = jobs ? reading("0", `of ${counted(jobs.total, "job")}`) : reading("–", "unknown");
  return tile(
    "jobs",
    "Jobs in trouble",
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

/** The log in figures, and what the user has waived or put a hold on. @param {Status} status @param {Rule[]} rules */
function week({ week, judge, waivers, holds }, rules) {
  const counts = Object.entries(week).map(([kind, count]) =>
    h(
      "a",
      { href: route("activity", kind) },
      h("strong", {}, number(count)),
      ` ${kind.replace("-", " ")}`,
    ),
  );
  const spend = `Judge: ${compact(judge.tokens_today)} of ${compact(judge.daily_tokens)} tokens today`;
  /** @param {Status["waivers"][number]} waiver */
  const waived = ({ rule, until }) => {
    const text = rules.find(({ id }) => id === rule)?.text ?? "a rule";
    return h(
      "p",
      { class: "note" },
      `Waived until ${moment(until)}: `,
      h("a", { href: route("rules", rule) }, quote(text)),
    );
  };
  return h(
    "section",
    { class: "card week" },
    h(
      "div",
      {},
      h("h2", {}, "This week"),
      counts.length > 0 ? counts : note("Nothing so far."),
      h("a", { href: route("judge") }, judge.enabled ? spend : "The judge is off"),
    ),
    waivers.map(waived),
    holds.map(({ text }) => h("p", { class: "note" }, "A hold in one conversation: ", quote(text))),
  );
}

/** @param {ConversationDetail} latest */
const conversation = (latest) => [
  h("p", { class: "clamped" }, titleOf(latest)),
  meta(latest.host, latest.model, counted(latest.steps, "step"), ago(latest.updated_at)),
  occupancyChart(latest),
];

/** Those that stopped most calls, then those said most often. @param {Rule[]} rules */
function busiest(rules) {
  if (rules.length === 0) return noRules();
  const inForce = rules
    .filter((rule) => groupOf(rule) === "in force")
    .sort((one, other) => other.blocked - one.blocked || other.said - one.said);
  return inForce.length > 0
    ? paged("busiest", inForce.slice(0, RULES_SHOWN), ruleRow)
    : note("No firm rule is in force.");
}
