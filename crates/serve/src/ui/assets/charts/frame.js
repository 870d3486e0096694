// What all charts share: drawing at the true width, axes, and a cursor for pointer and keyboard.

/** @import { Child } from "../dom.js" */
import { fill, h, svg } from "../dom.js";

/**
 * A place at which the cursor can rest.
 * @typedef {object} Stop
 * @property {number} x
 * @property {number} [y]
 * @property {string} text
 * @property {string} [href] Where a click or Enter leads.
 */

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */
/** @typedef {{ box: Box, x: (value: number) => number, y: (value: number) => number }} Plane */

/**
 * @param {object} chart
 * @param {string} chart.label What it shows, for those who cannot see it.
 * @param {number} chart.height
 * @param {(width: number) => { marks: Child[], stops: Stop[], box: Box }} chart.draw
 * @param {Record<string, string>} [chart.legend] Each mark's name, by its class.
 */
export function chart({ label, height, draw, legend = {} }) {
  const canvas = svg("svg", { height, "aria-hidden": "true" });
  const cursor = svg("g", { class: "cursor" });
  const tip = h("div", { class: "tip", "aria-live": "polite" });
  const plot = h(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "group",
      "aria-label": `${label}. The arrow keys move through it.`,
    },
    canvas,
    tip,
  );
  /** @type {ReturnType<typeof draw> | undefined} */
  let drawn;
  let index = -1;

  /** @param {number} to */
  const rest = (to) => {
    index = to;
    const stop = drawn?.stops[index];
    fill(tip, stop?.text);
    fill(cursor);
    plot.classList.toggle("link", Boolean(stop?.href));
    if (!stop || !drawn) return;
    const { x, y } = stop;
    const line = svg("line", { x1: x, x2: x, y1: drawn.box.top, y2: drawn.box.bottom });
    fill(cursor, line, y !== undefined && svg("circle", { cx: x, cy: y, r: 4 }));
    tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, plot.clientWidth - tip.offsetWidth))}px`;
  };
  /** @param {MouseEvent} event */
  const point = (event) => {
    const pointer = event.clientX - plot.getBoundingClientRect().left;
    const distances = drawn?.stops.map(({ x }) => Math.abs(x - pointer)) ?? [];
    rest(
      distances.reduce(
        (best, distance, at) => (distance < (distances[best] ?? Infinity) ? at : best),
        -1,
      ),
    );
  };
  const follow = () => {
    const href = drawn?.stops[index]?.href;
    if (href) location.hash = href;
  };

  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerleave", () => rest(-1));
  plot.addEventListener("blur", () => rest(-1));
  plot.addEventListener("click", (event) => {
    point(event);
    follow();
  });
  plot.addEventListener("keydown", (event) => {
    const last = (drawn?.stops.length ?? 0) - 1;
    const from = index < 0 ? last + 1 : index;
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: last };
    const to = moves[event.key];
    if (event.key === "Enter") follow();
    if (to === undefined) return;
    event.preventDefault();
    rest(Math.max(0, Math.min(to, last)));
  });
  new ResizeObserver(() => {
    if (plot.clientWidth === 0) return;
    drawn = draw(plot.clientWidth);
    fill(canvas, drawn.marks, cursor);
  }).observe(plot);

  const keys = Object.entries(legend).map(([mark, name]) =>
    h("span", {}, h("i", { class: mark }), name),
  );
  return h("figure", {}, plot, keys.length > 0 && h("figcaption", {}, keys));
}

/**
 * Maps values from 0 to `most` onto pixels.
 * @param {number} most @param {number} start @param {number} end
 * @returns {(value: number) => number}
 */
export const scale = (most, start, end) => (value) => start + (end - start) * (value / (most || 1));

/** Round values from 0 to `most`, about `count` of them. @param {number} most @param {number} count */
export function ticks(most, count) {
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * ([1, 2, 5].find((factor) => factor * power * count >= most) ?? 10);
  return Array.from({ length: Math.floor(most / step + 1e-9) + 1 }, (_, index) => index * step);
}

/** @param {number} x @param {number} y @param {string} text @param {string} anchor @param {string} [kind] */
export const label = (x, y, text, anchor, kind) =>
  svg("text", { x, y, "text-anchor": anchor, class: kind }, text);

/** @param {Box} box @param {number} y @param {string} kind */
export const level = (box, y, kind) =>
  svg("line", { x1: box.left, x2: box.right, y1: y, y2: y, class: kind });

/** A line of the grid, with its value. @param {Box} box @param {number} y @param {string} text */
export const gridLine = (box, y, text) => [
  level(box, y, "grid"),
  label(box.left - 8, y + 4, text, "end"),
];

/** @param {[number, number][]} points */
export const through = (points) =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
