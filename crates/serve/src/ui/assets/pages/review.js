// The questions that only the user can answer.

/** @import { Page } from "../main.js" */
/** @import { Question, Rule } from "../types.js" */
import { api } from "../api.js";
import { action, editButton } from "../changes.js";
import { fill, h } from "../dom.js";
import { chance, day } from "../format.js";
import { empty, heading, meta, quote, route } from "../widgets.js";

/** @returns {Promise<Page>} */
export async function reviewPage() {
  const queue = h("div", { class: "stack queue", tabindex: -1 });
  const refresh = async () => {
    const questions = await api.questions();
    const place = [...queue.children].findIndex((card) => card.contains(document.activeElement));
    const done = empty(
      "Nothing to review",
      "What may have been meant as a rule, and rules that disagree, will wait for you here.",
    );
    fill(queue, questions.length > 0 ? questions.map(ask) : h("div", { class: "card" }, done));
    // The next question takes the place of the one that was answered, and its focus.
    const next = queue.children[place] ?? queue.lastElementChild;
    if (place >= 0) (next?.querySelector("button") ?? queue).focus();
  };
  await refresh();
  const lead =
    "A tentative rule may remind an agent, but only a firm one can block it. The likeliest come first.";
  return { content: [heading("Review", lead), queue], refresh };
}

/** @param {Question} question */
function ask(question) {
  switch (question.kind) {
    case "tentative":
      return tentative(question);
    case "conflict":
      return conflict(question);
    case "suggestion":
      return suggestion(question);
  }
}

/** @param {string} title @param {...HTMLElement} content */
const asking = (title, ...content) =>
  h("article", { class: "card question" }, h("h2", {}, title), content);

/** @param {Rule} rule @param {string} [remark] */
const statement = (rule, remark) =>
  h(
    "div",
    {},
    h("a", { class: "statement", href: route("rules", rule.id) }, quote(rule.text)),
    meta(remark, rule.file ?? day(rule.said_at), rule.scope),
  );

/** @param {Extract<Question, { kind: "tentative" }>} question */
function tentative({ rule, likelihood }) {
  const { id } = rule;
  const body = h("div", { class: "decision" }, statement(rule, `${chance(likelihood)} likely`));
  const confirm = action("Confirm", { action: "confirm", id }, "primary");
  const retire = action("Retire", { action: "retire", id });
  body.append(h("div", { class: "actions" }, confirm, editButton(rule, body), retire));
  return asking("Is this a lasting rule?", body);
}

/** @param {Extract<Question, { kind: "conflict" }>} question */
function conflict({ newer, older }) {
  const buttons = [
    action("The newer", { action: "replace", id: newer.id, other: older.id }, "primary"),
    action("The older", { action: "replace", id: older.id, other: newer.id }),
    action("Both", { action: "keep-both", id: newer.id, other: older.id }),
  ];
  const sides = h("div", { class: "sides" }, statement(newer, "Newer"), statement(older, "Older"));
  return asking(
    "These disagree. Which holds?",
    h("div", { class: "decision" }, sides, h("div", { class: "actions" }, buttons)),
  );
}

/** @param {Extract<Question, { kind: "suggestion" }>} question */
function suggestion({ proposal, why, scope, replaces }) {
  const limits = [
    scope,
    proposal.starts && `from ${day(proposal.starts)}`,
    proposal.expires && `until ${day(new Date(Date.parse(proposal.expires) - 1).toISOString())}`,
  ];
  const offered = h(
    "div",
    {},
    h("p", { class: "statement" }, quote(proposal.quote)),
    meta(`It waits because ${why}`, ...limits),
  );
  const buttons = [
    action("Accept", { action: "accept", proposal }, "primary"),
    action("Dismiss", { action: "dismiss", proposal }),
  ];
  const sides = h(
    "div",
    { class: "sides" },
    offered,
    replaces && statement(replaces, "Would be replaced"),
  );
  return asking(
    "An agent suggests this rule",
    h("div", { class: "decision" }, sides, h("div", { class: "actions" }, buttons)),
  );
}
