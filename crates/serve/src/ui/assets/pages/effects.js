// The steps that must not happen twice, and above all those that nobody saw the end of.

/** @import { Page } from "../main.js" */
/** @import { Effect } from "../types.js" */
/** @import { Tone } from "../widgets.js" */
import { api } from "../api.js";
import { ask } from "../changes.js";
import { h } from "../dom.js";
import { moment, words } from "../format.js";
import {
  badge,
  button,
  card,
  empty,
  heading,
  meta,
  note,
  paged,
  quote,
  route,
  verbatim,
  view,
} from "../widgets.js";

/** @type {Record<Effect["state"], Tone>} */
const TONES = { running: "plain", done: "good", unknown: "bad", "not-done": "doubt" };

/** @type {Record<string, string>} */
const SETTLED_BY = {
  person: "settled by a person",
  verify: "settled by its --verify command",
  "retry-on": "settled by its exit code",
};

/** @returns {Page} */
export function effectsPage() {
  const body = h("div", { class: "stack", tabindex: -1 });
  const bodyView = view(body);
  const load = () => Promise.all([api.unknownEffects(), api.effects()]);
  const lead = "An effect is a step that must not happen twice, such as a payment.";
  return { content: [heading("Effects", lead), body], show: () => bodyView("", load, draw) };
}

/** @param {[Effect[], Effect[]]} effects */
function draw([unknown, latest]) {
  const known = latest.filter(({ state }) => state !== "unknown");
  if (unknown.length + known.length === 0) {
    const advice =
      "`throughline once KEY -- COMMAND` runs a command at most once, and records it here.";
    return h("div", { class: "card" }, empty("No effects yet", advice));
  }
  return [
    ...unknown.map(question),
    known.length > 0 && card("The latest", null, paged("effects", known, row)),
  ];
}

/** @param {Effect} effect */
const facts = ({ state, started_at, job, run, slot, exit_code, ended_at, settled_by }) =>
  meta(
    badge(words(state), TONES[state]),
    moment(started_at),
    job &&
      h("a", { href: run ? route("jobs", job, run) : route("jobs", job) }, quote(`job ${job}`)),
    slot && `slot ${slot}`,
    exit_code !== null && exit_code !== 0 && `exit code ${exit_code}`,
    !ended_at && state !== "running" && "end not seen",
    settled_by && SETTLED_BY[settled_by],
  );

/** @param {Effect} effect */
const row = (effect) =>
  h(
    "div",
    { class: "row" },
    quote(effect.key),
    h("code", { class: "clamped" }, effect.command),
    facts(effect),
  );

/** @param {Effect} effect */
function question(effect) {
  const { key, attempt, command } = effect;
  /** @param {string} label @param {boolean} happened @param {string} consequence */
  const answer = (label, happened, consequence) =>
    button(label, () =>
      ask(`${label}?`, {
        fields: [
          h("p", {}, quote(key)),
          facts(effect),
          note(`${consequence} This cannot be undone.`),
        ],
        label: "Settle it",
        change: () => ({ action: "settle", attempt, happened }),
      }),
    );
  return h(
    "article",
    { class: "card question alarming", "data-key": attempt },
    h("h2", {}, "Did this happen? Find out before you answer."),
    h(
      "div",
      { class: "decision" },
      h(
        "div",
        { class: "head" },
        h("p", { class: "statement" }, quote(key)),
        verbatim(`Command of ${key}`, command),
        facts(effect),
      ),
      h(
        "div",
        { class: "actions" },
        answer("It happened", true, "It will be skipped from now on."),
        answer("It did not happen", false, "It will run again when it is next asked for."),
      ),
    ),
  );
}
