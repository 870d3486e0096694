// The questions that only the user can answer.

/** @import { Child } from "../dom.js" */
/** @import { Page } from "../main.js" */
/** @import { Question, Queue, Rule, Stakes } from "../types.js" */
import { api } from "../api.js";
import { action } from "../changes.js";
import { h } from "../dom.js";
import { editable } from "../editor.js";
import { chance, counted, day, period } from "../format.js";
import { empty, heading, meta, note, passage, prose, quote, route, view } from "../widgets.js";

/** @returns {Page} */
export function reviewPage() {
  const cards = h("div", { class: "stack queue", tabindex: -1 });
  const cardsView = view(cards);
  /** A question that comes while the page is open goes last, so that none moves under the pointer. @type {string[]} */
  const order = [];

  /** @param {Queue} queue */
  const draw = ({ questions, total }) => {
    const advice =
      "What may have been meant as a rule, and rules that disagree, will wait for you here.";
    if (total === 0) return h("div", { class: "card" }, empty("Nothing to review", advice));
    order.push(...questions.map(keyOf).filter((key) => !order.includes(key)));
    questions.sort((one, other) => order.indexOf(keyOf(one)) - order.indexOf(keyOf(other)));
    const left = total - questions.length;
    return [
      ...questions.map(card),
      left > 0 && note(`${counted(left, "more question")} will follow.`),
    ];
  };
  const lead =
    "A tentative rule may remind an agent, but only a firm one blocks or asks. The likeliest come first.";
  return {
    content: [heading("Review", lead), cards],
    show: () => cardsView("", api.questions, draw),
  };
}

/** @param {Question} question */
function keyOf(question) {
  if (question.kind === "suggestion") return JSON.stringify(question.proposal);
  if (question.kind === "conflict") return `${question.newer.id} ${question.older.id}`;
  return question.rule.id;
}

/** @param {Question} question */
function card(question) {
  /** @param {string} title @param {HTMLElement} body */
  const asking = (title, body) =>
    h("article", { class: "card question", "data-key": keyOf(question) }, h("h2", {}, title), body);
  switch (question.kind) {
    case "tentative":
      return asking("Is this a lasting rule?", tentative(question));
    case "conflict":
      return asking("These disagree. Which holds?", conflict(question));
    case "suggestion":
      return asking("An agent suggests this rule", suggestion(question));
    case "set-aside":
      return asking("The judge has ended or limited this rule. Is that right?", setAside(question));
  }
}

/** @param {Child[]} sides @param {HTMLElement[]} answers */
const decision = (sides, answers) =>
  h(
    "div",
    { class: "decision" },
    h("div", { class: "sides" }, sides),
    h("div", { class: "actions" }, answers),
  );

/** @param {Rule} rule @param {string} [remark] */
const statement = (rule, remark) =>
  h(
    "div",
    {},
    h("a", { class: "statement", href: route("rules", rule.id) }, quote(rule.text)),
    meta(remark, rule.file ?? day(rule.said_at), rule.limits, period(rule)),
  );

/** @param {Stakes} stakes @param {string} text @param {string} lead What its check is introduced by. */
function atStake({ prompt, replaces, conflicts, check }, text, lead) {
  /** @param {string} name @param {Child | Child[]} value */
  const line = (name, value) => h("p", { class: "note" }, `${name}: `, value);
  return h(
    "div",
    { class: "stakes" },
    prompt && prompt.trim() !== text && passage(prompt, text),
    check && line(lead, prose(check)),
    replaces.map((other) => line("It takes the place of", quote(other))),
    conflicts.map((other) => line("It conflicts with", quote(other))),
  );
}

/** @param {Extract<Question, { kind: "tentative" }>} question */
function tentative({ rule, likelihood, stakes }) {
  const { id } = rule;
  return editable(rule, (edit) =>
    decision(
      [statement(rule, `${chance(likelihood)} likely`), atStake(stakes, rule.text, "Once firm")],
      [
        action("Confirm", { action: "confirm", id }, "primary"),
        edit,
        action("Retire", { action: "retire", id }),
      ],
    ),
  );
}

/** @param {Extract<Question, { kind: "set-aside" }>} question */
const setAside = ({ rule, stakes }) =>
  decision(
    [
      statement(rule, "Its check asks until you answer"),
      atStake(stakes, rule.text, "If you keep it"),
      h(
        "p",
        { class: "note" },
        h(
          "a",
          { href: route("activity", "judged", rule.id) },
          "The verdict, and the prompt that it rests on",
        ),
      ),
    ],
    [
      action("Agree", { action: "accept-verdict", id: rule.id }, "primary"),
      action("Keep it as it was", { action: "restore", id: rule.id }),
    ],
  );

/** @param {Extract<Question, { kind: "conflict" }>} question */
const conflict = ({ newer, older }) =>
  decision(
    [statement(newer, "Newer"), statement(older, "Older")],
    [
      action("The newer", { action: "replace", id: newer.id, other: older.id }, "primary"),
      action("The older", { action: "replace", id: older.id, other: newer.id }),
      action("Both", { action: "keep-both", id: newer.id, other: older.id }),
    ],
  );

/** @param {Extract<Question, { kind: "suggestion" }>} question */
function suggestion({ proposal, why, limits, stakes }) {
  const offered = h(
    "div",
    {},
    h("p", { class: "statement" }, quote(proposal.quote)),
    meta(`It waits because ${why}`, limits, period(proposal)),
  );
  return decision(
    [offered, atStake(stakes, proposal.quote, "Once firm")],
    [
      action("Accept", { action: "accept", proposal }, "primary"),
      action("Dismiss", { action: "dismiss", proposal }),
    ],
  );
}
