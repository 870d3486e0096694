// The small parts that every page is made of.

/** @import { Child } from "./dom.js" */
import { fill, h } from "./dom.js";
import { number, sentence } from "./format.js";
import { kept, liveView } from "./live.js";

/** @typedef {"good" | "doubt" | "bad" | "plain"} Tone */

/** @param {string} page @param {...string} parts */
export const route = (page, ...parts) => ["#", page, ...parts.map(encodeURIComponent)].join("/");

/** @param {string} text @param {Tone} tone */
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);

/** The user's or an agent's own words. @param {string} text */
export const quote = (text) => h("span", { class: "quote", dir: "auto" }, prose(text));

/**
 * Text shown exactly as it was stored.
 * @param {string} label
 * @param {string} text
 * @param {"whole" | "tail"} [kind] A long text scrolls, unless it is whole. A tail opens at its end.
 */
export const verbatim = (label, text, kind) =>
  h("pre", { class: kind, tabindex: 0, role: "group", "aria-label": label }, text);

/** A part of a prompt, with a rule's words marked in it. @param {string} text @param {string} part */
export function passage(text, part) {
  const start = text.indexOf(part);
  const marked = [text.slice(0, start), h("mark", {}, part), text.slice(start + part.length)];
  return h(
    "blockquote",
    { class: "source", dir: "auto" },
    start < 0 || text.trim() === part ? text : marked,
  );
}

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

/** @param {string} title @param {string} lead @param {Child} [aside] */
export const heading = (title, lead, aside) =>
  h("div", { class: "heading" }, h("div", {}, h("h1", {}, title), note(lead)), aside);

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

/** A part of the page that follows its data, or says why it cannot. @param {HTMLElement} element */
export const view = (element) => liveView(element, failure);

/**
 * A list that builds its rows a page at a time, so that its length costs nothing.
 * @template Item
 * @param {string} key Under which the page remembers how far it was extended.
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} row
 */
export function paged(key, items, row, pageSize = 50) {
  const extent = kept(`extent of ${key}`, () => ({ length: pageSize }));
  const list = h("ul", { class: "rows" });
  const showMore = () => {
    extent.length += pageSize;
    extend()?.querySelector("a")?.focus();
  };
  const more = button("", showMore, "more");
  const extend = () => {
    const rows = items
      .slice(list.childElementCount, extent.length)
      .map((item) => h("li", {}, row(item)));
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
  const detailView = view(detail);
  let current = "";
  /** Marks the row whose detail is shown. Call it again when the rows change. */
  const mark = () => {
    for (const link of list.querySelectorAll("a")) {
      link.ariaCurrent = link.getAttribute("href") === current ? "true" : null;
    }
  };
  /** Its subject is the address of the row. @type {import("./live.js").View} */
  const open = async (href, load, draw) => {
    const hadFocus = element.matches(":focus-within");
    const isChosen = location.hash === href;
    const isNew = href !== current || isChosen !== element.classList.contains("chosen");
    current = href;
    mark();
    element.classList.toggle("chosen", isChosen);
    await detailView(href, load, draw);
    if (!isNew || !isChosen) return;
    const field = detail.querySelector("textarea");
    if (hadFocus || field) (field ?? detail).focus({ preventScroll: true });
    const { top } = element.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
  };
  detail.addEventListener("keydown", ({ key }) => {
    const row = list.querySelector("a[aria-current]");
    if (key === "Escape" && row instanceof HTMLElement) row.focus();
  });
  return { element, open, mark };
}
