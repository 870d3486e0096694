// What the user's own model decided, and what that cost.

/** @import { Page } from "../main.js" */
/** @import { Judging } from "../types.js" */
import { api } from "../api.js";
import { h } from "../dom.js";
import { counted, moment, number, sentence } from "../format.js";
import { badge, card, empty, figures, heading, note, prose, view } from "../widgets.js";
import { entryList } from "./activity.js";

/** @returns {Page} */
export function judgePage() {
  const body = h("div", { class: "stack" });
  const bodyView = view(body);
  const lead =
    "Your own model settles which of your words are rules. It cannot make a check block, or take one away.";
  return { content: [heading("Judge", lead), body], show: () => bodyView("", api.judge, draw) };
}

/** @param {Judging} judging */
function draw({ enabled, tokens_today, daily_tokens, tokens_in_week, waiting, stopped, verdicts }) {
  /** @param {Judging["stopped"][number]} stoppage */
  const stoppage = ({ cause, retry_at }) => {
    const next = retry_at ? `It tries again after ${moment(retry_at)}.` : "It goes on tomorrow.";
    return h("p", { class: "banner" }, h("span", {}, prose(`${sentence(cause)}. ${next}`)));
  };
  const advice = enabled
    ? waiting > 0 && "`throughline review --judge` has the waiting prompts read now."
    : "`throughline init --judge` says what it sends where, and switches it on.";
  return [
    ...stopped.map(stoppage),
    card(
      "Spend, in all projects",
      badge(enabled ? "On" : "Off", enabled ? "good" : "plain"),
      h("meter", {
        max: daily_tokens,
        value: tokens_today,
        "aria-label": "Today's tokens against the cap",
      }),
      figures([
        ["Today", `${number(tokens_today)} of ${number(daily_tokens)} tokens`],
        ["The last 7 days", counted(tokens_in_week, "token")],
        ["Still to read here", counted(waiting, "prompt")],
      ]),
      advice && note(advice),
    ),
    card(
      "Verdicts",
      null,
      verdicts.entries.length > 0
        ? entryList("verdicts", verdicts)
        : empty("No verdicts yet", "Each will be listed here, with the prompt that it rests on."),
    ),
  ];
}
