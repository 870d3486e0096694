// Faults per step against occupancy: what was seen in each band, and the fitted knee.

/** @import { Axis, Band, Knee } from "../types.js" */
/** @import { Plane } from "./frame.js" */
import { svg } from "../dom.js";
import { counted, percent } from "../format.js";
import { chart, gridLine, label, scale, through, ticks } from "./frame.js";

const HEIGHT = 220;

/** @param {Band} band */
const describe = ({ from, to, rate, steps }) =>
  `${percent(from)} to ${percent(to)} · ${rate.toFixed(2)} faults a step · ${counted(steps, "step")}`;

/** @param {Axis} axis */
export function curveChart({ bands, knee }) {
  const end = bands.at(-1)?.to ?? 1;
  const highest = Math.max(0.1, knee?.worst ?? 0, ...bands.map((band) => band.rate));
  const reach = Math.max(highest, ...bands.map((band) => band.interval?.[1] ?? 0));
  // One thin band's interval should not squeeze all the others to the floor.
  const ceiling = 1.1 * Math.min(reach, 2 * highest);

  /** @param {number} width */
  const draw = (width) => {
    const box = { left: 42, right: width - 16, top: 10, bottom: HEIGHT - 24 };
    const [x, y] = [scale(end, box.left, box.right), scale(ceiling, box.bottom, box.top)];
    /** @param {Band} band */
    const middle = (band) => x((band.from + band.to) / 2);
    const marks = [
      ...ticks(ceiling, 5).flatMap((value) => gridLine(box, y(value), value.toFixed(2))),
      ...ticks(end, width / 70).map((value) =>
        label(x(value), HEIGHT - 6, percent(value), "middle"),
      ),
      ...(knee ? fit({ box, x, y }, knee) : []),
      ...bands.flatMap((band) => [
        band.interval &&
          svg("path", {
            class: "interval",
            d: through(band.interval.map((rate) => [middle(band), y(Math.min(rate, ceiling))])),
          }),
        svg("circle", { class: "seen", cx: middle(band), cy: y(band.rate), r: 3.5 }),
      ]),
    ];
    return {
      marks,
      box,
      stops: bands.map((band) => ({ x: middle(band), y: y(band.rate), text: describe(band) })),
    };
  };
  const legend = {
    seen: "Faults a step by occupancy, with 95% intervals",
    ...(knee && { line: "Fitted curve" }),
  };
  return chart({ label: "Faults per step by occupancy", height: HEIGHT, draw, legend });
}

/** @param {Plane} plane @param {Knee} knee */
function fit({ box, x, y }, { at, interval: [low, high], before, worst, worst_at }) {
  const d = through([
    [box.left, y(before)],
    [x(at), y(before)],
    [x(worst_at), y(worst)],
    [box.right, y(worst)],
  ]);
  return [
    svg("rect", {
      class: "beyond",
      x: x(low),
      y: box.top,
      width: x(high) - x(low),
      height: box.bottom - box.top,
    }),
    svg("line", { class: "gate", x1: x(at), x2: x(at), y1: box.top, y2: box.bottom }),
    label(x(at) - 7, box.top + 14, `knee ${percent(at)}`, "end", "gate-name"),
    svg("path", { class: "line", d }),
  ];
}
