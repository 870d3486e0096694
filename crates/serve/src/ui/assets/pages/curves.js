// The user's own curve: how steps fare as the context fills, for each model.

/** @import { Curve } from "../types.js" */
import { api } from "../api.js";
import { curveChart } from "../charts/curve.js";
import { h } from "../dom.js";
import { counted, percent } from "../format.js";
import { card, empty, meta, note, view } from "../widgets.js";

const TITLE = "Your curve";

/** Fitting reads every transcript, so it is done once, and the rest of the page does not wait. */
export function curves() {
  const element = h(
    "div",
    { class: "stack" },
    card(TITLE, null, note("Reading your conversations…")),
  );
  view(element)("", api.curves, ({ models, assumed_windows, skipped }) => {
    const advice =
      "It is fitted to this project's transcripts. `throughline curve DIR` reads others.";
    const assumed = `The window of ${counted(assumed_windows, "conversation")} is assumed. \`throughline curve --window N\` sets it.`;
    return [
      ...(models.length > 0
        ? models.map(curve)
        : [card(TITLE, null, empty("No steps to fit yet", advice))]),
      assumed_windows > 0 && note(assumed),
      skipped.length > 0 &&
        note(
          `${counted(skipped.length, "transcript")} could not be read. \`throughline curve\` says why.`,
        ),
    ];
  });
  return element;
}

/** @param {Curve} fitted */
function curve(fitted) {
  const { model, conversations, steps } = fitted;
  return card(
    TITLE,
    meta(model, counted(conversations, "conversation"), counted(steps, "step")),
    h("div", { class: "curve" }, h("div", {}, finding(fitted)), curveChart(fitted.by_occupancy)),
  );
}

/** @param {Curve} curve */
function finding({ by_occupancy: { finding, knee }, model, suggested_trigger }) {
  /** @param {string} headline @param {...(string | null)} lines */
  const say = (headline, ...lines) => [
    h("p", { class: "statement" }, headline),
    ...lines.map((line) => line && note(line)),
  ];
  if (knee) {
    const [low, high] = knee.interval.map(percent);
    const trigger = suggested_trigger;
    return say(
      `Faults start to rise at ${percent(knee.at)} of the window.`,
      `They go from ${knee.before.toFixed(2)} to ${knee.worst.toFixed(2)} a step. The knee's 90% interval is ${low} to ${high}.`,
      trigger
        ? `To hand off before it, set \`trigger = ${trigger}\` under \`[context.models.${JSON.stringify(model)}]\` in \`throughline.toml\`.`
        : null,
    );
  }
  switch (finding) {
    case "steady-rise":
      return say(
        "Faults rise from the start, with no knee.",
        "Shorter conversations are likely to go better.",
      );
    case "no-rise":
      return say(
        "No rise in faults was found.",
        "These conversations give no reason to move the gate.",
      );
    default:
      return say(
        "There is too little to fit yet.",
        "It takes several long conversations with this model.",
      );
  }
}
