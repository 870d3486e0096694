// A conversation's occupancy by step, with the gate, the handoffs and the failed steps.

/** @import { ConversationDetail, Handoff, Step } from "../types.js" */
/** @import { Plane } from "./frame.js" */
import { svg } from "../dom.js";
import { compact, counted, number, percent, words } from "../format.js";
import { note } from "../widgets.js";
import { chart, gridLine, label, level, scale, through, ticks } from "./frame.js";

const HEIGHT = 236;
const LEAST_STEPS = 10;
/** The chart reaches this far above the gate, so that a low gate still fills it. */
const HEADROOM = 1.45;
/** The room that the name of a handoff takes. */
const NAME_WIDTH = 84;
const NARROW = 500;

/** @param {Step} step */
const describe = ({ number: ordinal, tokens, window, faults }) =>
  [
    `Step ${number(ordinal)}`,
    `${compact(tokens)} tokens`,
    percent(tokens / window),
    ...faults.map(words),
  ].join(" · ");

/** @param {Step} step */
const share = (step) => step.tokens / step.window;

/** @param {ConversationDetail} conversation */
export function occupancyChart({ course: { steps, unread }, cuts, gate: trigger }) {
  const last = steps.at(-1);
  if (!last) return note("No step has been metered yet.");
  const peak = steps.reduce((most, step) => Math.max(most, share(step)), 0);
  const ceiling = Math.max(peak, Math.min(1, Math.max(peak, trigger) * HEADROOM));
  const length = Math.max(last.number, LEAST_STEPS);

  /** @param {number} width */
  const draw = (width) => {
    const box = { left: 42, right: width - 10, top: 10, bottom: HEIGHT - 24 };
    const [x, y] = [scale(length, box.left, box.right), scale(ceiling, box.bottom, box.top)];
    const plane = { box, x, y };
    const stops = steps.map((step) => ({
      x: x(step.number),
      y: y(share(step)),
      text: describe(step),
    }));
    const failed = stops.filter((_, index) => steps[index]?.faults.length);
    const marks = [
      ...backdrop(plane, { length, ceiling, trigger }),
      ...trace(plane, steps, cuts),
      svg("circle", { class: "point", cx: x(last.number), cy: y(share(last)), r: 3.5 }),
      ...failed.map(({ x, y }) =>
        svg("path", { class: "fault", d: `M${x} ${y - 5}l5 5l-5 5l-5 -5z` }),
      ),
    ];
    return { marks, stops, box };
  };
  return chart({
    label: `Occupancy over ${counted(steps.length, "step")} and ${counted(cuts.length, "handoff")}, at most ${percent(peak)}`,
    height: HEIGHT,
    draw,
    legend: {
      line: "Share of the window in use",
      handoff: "Handoff",
      ...(!unread && { fault: "Failed step" }),
    },
  });
}

/** The axes and the gate. @param {Plane} plane @param {Record<"length" | "ceiling" | "trigger", number>} extent */
function backdrop({ box, x, y }, { length, ceiling, trigger }) {
  const { left, right, top } = box;
  const numbers = ticks(length, right / 80).filter((value) => value > 0 && Number.isInteger(value));
  // In a narrow chart the line has no room for both its name and those of the handoffs.
  const nameAt = right < NARROW ? Math.min(top + 14, y(trigger) - 7) : y(trigger) - 7;
  return [
    ...ticks(ceiling, 5).flatMap((value) => gridLine(box, y(value), percent(value))),
    ...numbers.map((value) => label(x(value), HEIGHT - 6, number(value), "middle")),
    label(left, HEIGHT - 6, "step", "start"),
    svg("rect", {
      class: "beyond",
      x: left,
      y: top - 1,
      width: right - left,
      height: y(trigger) - top + 1,
    }),
    level(box, y(trigger), "gate"),
    label(left + 8, nameAt, `next handoff at ${percent(trigger)}`, "start", "gate-name"),
  ];
}

/** The line, which drops at each handoff. @param {Plane} plane @param {Step[]} steps @param {Handoff[]} handoffs */
function trace({ box, x, y }, steps, handoffs) {
  const byStep = new Map(handoffs.map((handoff) => [handoff.after_step, handoff]));
  /** @type {[number, number][][]} */
  const stretches = [[]];
  const drops = [];
  let named = box.left;
  for (const step of steps) {
    const [place, top] = [x(step.number), y(share(step))];
    stretches.at(-1)?.push([place, top]);
    const handoff = byStep.get(step.number);
    if (!handoff) continue;
    const bottom = y(handoff.tokens_after / step.window);
    stretches.push([[place, bottom]]);
    drops.push(
      svg("path", { class: "drop", d: `M${place} ${top}V${bottom}` }),
      svg("circle", { class: "handoff", cx: place, cy: bottom, r: 4.5 }),
    );
    if (place - named < NAME_WIDTH) continue;
    named = place;
    const anchor = place > box.right - NAME_WIDTH / 2 ? "end" : "middle";
    const change = `${compact(handoff.tokens_before)} → ${compact(handoff.tokens_after)}`;
    drops.push(label(place, Math.max(top - 10, box.top + 10), change, anchor, "strong"));
  }
  const area = `${through(stretches.flat())}V${box.bottom}H${x(steps[0]?.number ?? 0)}Z`;
  const lines = stretches.map((points) => svg("path", { class: "line", d: through(points) }));
  return [svg("path", { class: "area", d: area }), ...lines, ...drops];
}
