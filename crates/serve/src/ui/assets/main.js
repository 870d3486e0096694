// Shows the page that the address names: `#/rules/ID` is the page `rules`, opened at `ID`.

import { api } from "./api.js";
import { CHANGED } from "./changes.js";
import { byId, fill, h } from "./dom.js";
import { number, setClock } from "./format.js";
import { conversationsPage } from "./pages/conversations.js";
import { jobsPage } from "./pages/jobs.js";
import { overviewPage } from "./pages/overview.js";
import { reviewPage } from "./pages/review.js";
import { rulesPage } from "./pages/rules.js";
import { trialPage } from "./pages/trial.js";
import { failure, route, slot } from "./widgets.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement[]} content
 * @property {(parts: string[]) => Promise<void>} [open] Follows the rest of the address.
 * @property {() => Promise<void>} [refresh] Reads its data again, after a change.
 */

/** @type {Map<string, () => Promise<Page>>} */
const PAGES = new Map(
  Object.entries({
    overview: overviewPage,
    rules: rulesPage,
    review: reviewPage,
    try: trialPage,
    conversations: conversationsPage,
    jobs: jobsPage,
  }),
);

const main = byId("page");
const show = slot(main);

/** @type {{ name: string, page: Promise<Page> } | undefined} */
let current;

function address() {
  const [, name = "", ...parts] = location.hash.split("/");
  return { name: PAGES.has(name) ? name : "overview", parts: parts.map(decodeURIComponent) };
}

async function showProject() {
  const { name, branch, now, to_review } = await api.project();
  setClock(now);
  document.title = `${name} · throughline`;
  fill(byId("project"), name, branch && h("code", {}, branch));
  fill(byId("waiting"), to_review > 0 && number(to_review));
}

async function navigate() {
  const { name, parts } = address();
  if (current?.name === name) return (await current.page).open?.(parts);

  fill(byId("toast"));
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === route(name) ? "page" : null;
  }
  const page = showProject().then(PAGES.get(name) ?? overviewPage);
  current = { name, page };
  await show(async () => {
    const { content, open } = await page;
    await open?.(parts);
    return content;
  });
  scrollTo(0, 0);
  if (document.activeElement === document.body && location.hash)
    main.focus({ preventScroll: true });
}

async function refresh() {
  await Promise.all([showProject(), (await current?.page)?.refresh?.()]);
}

/** @param {() => Promise<void>} work */
const reporting = (work) => () =>
  work().catch((error) => {
    current = undefined;
    fill(main, failure(error));
  });

addEventListener("hashchange", reporting(navigate));
addEventListener(CHANGED, reporting(refresh));
byId("skip").addEventListener("click", () => main.focus());
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  if (target instanceof HTMLButtonElement) target.click();
  else target.focus();
});
await reporting(navigate)();
