// The small parts that every page is made of.

/** @import { Child } from "./dom.js" */
import { fill, h } from "./dom.js";
import { number, sentence } from "./format.js";

/** @typedef {"good" | "doubt" | "bad" | "plain"} Tone */

/** @param {string} page @param {...string} parts */
export const route = (page, ...parts) => ["#", page, ...parts.map(encodeURIComponent)].join("/");

/** @param {string} text @param {Tone} tone */
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);

/** The user's or an agent's own words. @param {string} text */
export const quote = (text) => h("span", { class: "quote", dir: "auto" }, prose(text));

/** Text shown exactly as it was stored. @param {string} label @param {string} text */
export const verbatim = (label, text) =>
  h("pre", { tabindex: 0, role: "group", "aria-label": label }, text);

/** Small facts on one line. @param {...Child} facts */
export const meta = (...facts) =>
  h(
    "span",
    { class: "meta" },
    facts.flatMap((fact) => (fact ? h("span", {}, fact) : [])),
  );

/** Text in which a pair of backticks marks code. @param {string} text */
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {string} text */
export const note = (text) => h("p", { class: "note" }, prose(text));

/** @param {string} title @param {string} lead */
export const heading = (title, lead) =>
  h("div", { class: "heading" }, h("h1", {}, title), note(lead));

/** @param {string} title @param {...(Child | Child[])} content */
export const section = (title, ...content) => h("section", {}, h("h3", {}, title), ...content);

/** @param {Child} title @param {Child} aside @param {...(Child | Child[])} content */
export const card = (title, aside, ...content) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title), aside), ...content);

/** @param {string} title @param {string} advice What to do next. */
export const empty = (title, advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), note(advice));

/** @param {unknown} error */
export const message = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const failure = (error) =>
  h("p", { class: "failure", role: "alert" }, prose(message(error)));

/** @param {string} label @param {() => unknown} click @param {string} [kind] */
export const button = (label, click, kind) =>
  h("button", { type: "button", class: kind, click }, label);

/** Named figures, side by side. @param {[string, Child][]} pairs */
export const figures = (pairs) =>
  h(
    "dl",
    { class: "figures" },
    pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/**
 * A place that shows what was last asked for, once it has arrived, or why it did not.
 * @param {HTMLElement} element
 * @returns {(load: () => Promise<Child | Child[]>) => Promise<void>}
 */
export function slot(element) {
  let latest = 0;
  return async (load) => {
    const ticket = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch(failure);
    if (ticket !== latest) return;
    fill(element, content).ariaBusy = null;
  };
}

/**
 * A list that builds its rows a page at a time, so that its length costs nothing.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} row
 */
export function paged(items, row, pageSize = 50) {
  const list = h("ul", { class: "rows" });
  const more = button("", () => extend()?.querySelector("a")?.focus(), "more");
  const extend = () => {
    const start = list.childElementCount;
    const rows = items.slice(start, start + pageSize).map((item) => h("li", {}, row(item)));
    list.append(...rows);
    const left = items.length - list.childElementCount;
    fill(more, `Show more (${number(left)} left)`).hidden = left === 0;
    return rows[0];
  };
  extend();
  list.addEventListener("keydown", (event) => {
    if (!(event.target instanceof HTMLAnchorElement)) return;
    const here = event.target.closest("li");
    /** @type {Record<string, Element | null | undefined>} */
    const next = { ArrowDown: here?.nextElementSibling, ArrowUp: here?.previousElementSibling };
    const link = next[event.key]?.querySelector("a");
    link?.focus();
    if (link) event.preventDefault();
  });
  return h("div", {}, list, more);
}

/**
 * A list beside the detail of one of its rows. A narrow window shows one or the other.
 * @param {string} page Where the way back leads.
 * @param {...Child} content The list.
 */
export function split(page, ...content) {
  const list = h("div", { class: "card list" }, content);
  const detail = h("div", { class: "detail", tabindex: -1 });
  const back = h("a", { class: "back", href: page }, "← Back to the list");
  const element = h("div", { class: "split" }, list, back, detail);
  const show = slot(detail);
  let current = "";
  /** Marks the row whose detail is shown. Call it again when the rows change. */
  const mark = () => {
    for (const link of list.querySelectorAll("a")) {
      link.ariaCurrent = link.getAttribute("href") === current ? "true" : null;
    }
  };
  /** @param {string} href @param {() => Promise<Child | Child[]>} load */
  const open = async (href, load) => {
    const [wasInList, wasInDetail] = [list, detail].map((pane) => pane.matches(":focus-within"));
    current = href;
    mark();
    const isChosen = element.classList.toggle("chosen", location.hash === href);
    await show(load);
    if (wasInDetail || (wasInList && isChosen))
      detail.focus({ preventScroll: list.checkVisibility() });
  };
  detail.addEventListener("keydown", ({ key }) => {
    const row = list.querySelector("a[aria-current]");
    if (key === "Escape" && row instanceof HTMLElement) row.focus();
  });
  return { element, open, mark };
}
