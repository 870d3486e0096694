// A job's latest runs in order, one bar each. Runs take equal room, so that an hourly job and a
// monthly one read alike and a retry does not hide the run before it.

/** @import { Job, Outcome, Outline } from "../types.js" */
/** @import { Tone } from "../widgets.js" */
import { svg } from "../dom.js";
import { counted, day, elapsed, moment, took, words } from "../format.js";
import { route } from "../widgets.js";
import { chart, label, scale } from "./frame.js";

const HEIGHT = 54;
const FOOT = HEIGHT - 16;
const PITCH = 16;
const BAR = 11;
const LEAST_HEIGHT = 8;

/** @type {Record<Outcome, Tone>} */
export const TONES = {
  succeeded: "good",
  failed: "bad",
  "timed-out": "bad",
  interrupted: "doubt",
  unconfirmed: "doubt",
  running: "plain",
  skipped: "plain",
};

/** @param {Outline} run */
const describe = (run) => [moment(run.started_at), words(run.outcome), took(run)].join(" · ");

/** @param {Job} job */
export function timelineChart({ job: name, runs }) {
  /** @param {number} width */
  const draw = (width) => {
    const box = { left: 0, right: width, top: 10, bottom: FOOT };
    const places = Math.floor(width / PITCH);
    const shown = runs.slice(0, places).reverse();
    const longest = Math.max(...shown.map(elapsed));
    const top = scale(longest, box.top, FOOT - LEAST_HEIGHT);
    /** The middle of a run's bar. Vacant places lie before the first. @param {number} index */
    const x = (index) => width - (shown.length - index - 1) * PITCH - BAR / 2;
    const [first, last] = [shown.length > 7 && shown[0], shown.at(-1)];
    const marks = [
      ...Array.from({ length: places - shown.length }, (_, back) =>
        bar(x(-1 - back), box.top, "vacant"),
      ),
      ...shown.flatMap((run, index) => runMarks(run, x(index), top(longest - elapsed(run)))),
      first && label(x(0) - BAR / 2, HEIGHT - 2, day(first.started_at), "start"),
      last && label(width, HEIGHT - 2, day(last.started_at), "end"),
    ];
    const stops = shown.map((run, index) => ({
      x: x(index),
      text: describe(run),
      href: route("jobs", name, run.id),
    }));
    return { marks, stops, box };
  };
  return chart({
    label: `The latest ${counted(runs.length, "run")} of ${name}`,
    height: HEIGHT,
    draw,
  });
}

/** @param {number} x @param {number} y @param {string} kind */
const bar = (x, y, kind) =>
  svg("rect", { class: `bar ${kind}`, x: x - BAR / 2, y, width: BAR, height: FOOT - y, rx: 2 });

/** Colour alone would not tell everyone, so trouble also has a sign. @param {Outline} run @param {number} x @param {number} y */
function runMarks({ outcome }, x, y) {
  const tone = TONES[outcome];
  return [
    bar(x, y, tone),
    tone === "bad" && svg("path", { class: "cross", d: `M${x - 2.5} ${y - 8.5}l5 5m0 -5l-5 5` }),
    tone === "doubt" && svg("circle", { class: "query", cx: x, cy: y - 6, r: 2.5 }),
  ];
}
