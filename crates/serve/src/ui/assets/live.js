// Drawing a part of the page anew when its data has changed, without losing the user's place.

/** @import { Child } from "./dom.js" */
import { fill } from "./dom.js";
import { thisMinute } from "./format.js";
import { bequeathFocus } from "./slips.js";

const CONTROLS = "a, button, summary, [tabindex]";

/** @type {Map<string, unknown>} */
const memory = new Map();

/**
 * What `build` gave when `key` was first asked for on this page.
 * @template Value
 * @param {string} key
 * @param {() => Value} build
 */
export function kept(key, build) {
  if (!memory.has(key)) memory.set(key, build());
  return /** @type {Value} */ (memory.get(key));
}

export const forgetKept = () => memory.clear();

/**
 * @typedef {<Data>(
 *   subject: string,
 *   load: () => Promise<Data>,
 *   draw: (data: Data) => Child | Child[],
 * ) => Promise<void>} View
 */

/**
 * Shows what was last asked for, once it has arrived. Asking again for the same subject draws
 * nothing unless its data differs, or its times such as "5 min ago" have aged.
 * @param {HTMLElement} element
 * @param {(error: unknown) => Child} failure
 * @returns {View}
 */
export function liveView(element, failure) {
  let latest = 0;
  /** @type {{ subject: string, state: string } | undefined} */
  let shown;
  return async (subject, load, draw) => {
    const ticket = ++latest;
    if (subject !== shown?.subject) element.ariaBusy = "true";
    const { state, build } = await load().then(
      (data) => ({ state: JSON.stringify([thisMinute(), data]), build: () => draw(data) }),
      (error) => ({ state: String(error), build: () => failure(error) }),
    );
    if (ticket !== latest) return;
    element.ariaBusy = null;
    if (subject !== shown?.subject) fill(element, build());
    else if (state !== shown.state) redraw(element, build);
    shown = { subject, state };
  };
}

/** @param {Element} element */
const identity = (element) =>
  JSON.stringify([
    element.closest("[data-key]")?.getAttribute("data-key"),
    element.tagName,
    element.getAttribute("href") ?? element.ariaLabel ?? element.textContent,
  ]);

/** @param {HTMLElement} element @param {() => Child | Child[]} build */
function redraw(element, build) {
  /** @param {string} selector @returns {HTMLElement[]} */
  const all = (selector) =>
    [...element.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);
  const active = document.activeElement;
  const focused = active instanceof HTMLElement && element.contains(active) && active;
  const [name, place] = [
    focused && identity(focused),
    all("[data-key]").findIndex((card) => card.contains(active)),
  ];
  const scrolled = new Map(all("pre, textarea").map((it) => [identity(it), it.scrollTop]));
  const [inside, outside] = [element.scrollTop, scrollY];

  fill(element, build());

  for (const it of all("pre, textarea")) it.scrollTop = scrolled.get(identity(it)) ?? 0;
  element.scrollTop = inside;
  scrollTo(scrollX, outside);
  if (!focused) return;
  const same = focused.isConnected ? focused : all(CONTROLS).find((it) => identity(it) === name);
  if (same) return same.focus({ preventScroll: true });
  // Where a card has gone, the next one takes its place and its focus.
  const cards = place < 0 ? [] : all("[data-key]");
  const heir =
    (cards[place] ?? cards.at(-1))?.querySelector("button") ?? element.closest("[tabindex]");
  if (heir instanceof HTMLElement) bequeathFocus(heir);
}
