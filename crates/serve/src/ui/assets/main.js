// Shows the page that the address names: `#/rules/ID` is the page `rules`, opened at `ID`.

import { afterEachChange } from "./changes.js";
import { byId, fill } from "./dom.js";
import { forgetKept } from "./live.js";
import { showMasthead } from "./masthead.js";
import { activityPage } from "./pages/activity.js";
import { conversationsPage } from "./pages/conversations.js";
import { effectsPage } from "./pages/effects.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { judgePage } from "./pages/judge.js";
import { overviewPage } from "./pages/overview.js";
import { reviewPage } from "./pages/review.js";
import { rulesPage } from "./pages/rules.js";
import { trialPage } from "./pages/trial.js";
import { ignoreSlips } from "./slips.js";
import { route } from "./widgets.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement[]} content
 * @property {(parts: string[]) => Promise<unknown>} show Reads the data for the rest of the
 *   address. It is called again and again, to follow changes.
 */

/** In milliseconds. */
const LEAST_WAIT = 2000;
const LONGEST_WAIT = 30_000;
/** Where reading is slow, the wait is this many times as long, so that an open page costs little. */
const REST = 15;

/** @type {Map<string, () => Page>} */
const PAGES = new Map(
  Object.entries({
    overview: overviewPage,
    activity: activityPage,
    rules: rulesPage,
    review: reviewPage,
    judge: judgePage,
    try: trialPage,
    conversations: conversationsPage,
    jobs: jobsPage,
    effects: effectsPage,
  }),
);

const main = byId("page");

/** @type {{ key: string, page: Page } | undefined} */
let current;
let awaited = 0;
let timer = 0;
let isComposing = false;

function address() {
  const [, name = "", ...parts] = location.hash.split("/");
  return { name: PAGES.has(name) ? name : "overview", parts: parts.map(decodeURIComponent) };
}

async function refresh() {
  const start = performance.now();
  try {
    // With the server gone, the page stays as it is, and so does what was typed into it.
    if (await showMasthead()) await current?.page.show(address().parts);
  } finally {
    clearTimeout(timer);
    const wait = (performance.now() - start) * REST;
    timer = setTimeout(poll, Math.min(Math.max(wait, LEAST_WAIT), LONGEST_WAIT));
  }
}

function poll() {
  const isSelecting = document.hasFocus() && getSelection()?.isCollapsed === false;
  const wouldDisturb = isComposing || isSelecting || main.matches(":active");
  if (document.hidden || wouldDisturb) timer = setTimeout(poll, LEAST_WAIT);
  else refresh();
}

/** For a refresh that the user is waiting for. */
async function catchUp() {
  awaited++;
  main.ariaBusy = "true";
  await refresh().finally(() => {
    if (--awaited === 0) main.ariaBusy = null;
  });
}

function navigate() {
  const { name, parts } = address();
  const job = name === "jobs" && parts[0];
  const key = job ? route(name, job) : route(name);
  if (current?.key !== key) {
    forgetKept();
    fill(byId("toast"));
    document.body.dataset["page"] = name;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === route(name) ? "page" : null;
    }
    current = { key, page: job ? jobPage(job) : (PAGES.get(name) ?? overviewPage)() };
    fill(main, current.page.content);
    scrollTo(0, 0);
    if (document.activeElement === document.body && location.hash)
      main.focus({ preventScroll: true });
  }
  return catchUp();
}

/** @param {KeyboardEvent} event */
function followShortcut(event) {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  if (target instanceof HTMLButtonElement) target.click();
  else target.focus();
}

ignoreSlips();
addEventListener("hashchange", navigate);
afterEachChange(catchUp);
addEventListener("focus", refresh);
addEventListener("compositionstart", () => (isComposing = true));
addEventListener("compositionend", () => (isComposing = false));
addEventListener("keydown", followShortcut);
byId("skip").addEventListener("click", () => main.focus());
await navigate();
