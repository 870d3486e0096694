// One headless Chromium for all cases, and what every page must satisfy.

import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { shared } from "./project.js";

/** Nothing here is timed, so this only has to outlast a busy machine. */
const PATIENCE = 90_000;

let launched;
const browser = shared(async () => {
  launched = await chromium.launch({
    executablePath: process.env.UI_CHROMIUM,
    // Chromium does not start as root with its sandbox.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-lcd-text",
      "--font-render-hinting=none",
    ],
    timeout: PATIENCE,
  });
  return launched;
});

export const closeBrowser = () => launched?.close();

/** Opens the dashboard. The case fails on a script error, a breach of the policy or an outside request. */
export async function open(test, project, route, options = {}) {
  const viewport = { width: 1280, height: 860 };
  const context = await (await browser()).newContext({ viewport, timezoneId: "UTC", ...options });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // The page itself reports a refusal by the API, and a server that has stopped.
    const isReported = message.location().url.includes("/api/") || project.server.killed;
    if (message.type() === "error" && !isReported) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(project.url).origin) faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${project.url}#/${route}`);
  await page.locator("main > :not(noscript)").first().waitFor({ state: "attached" });
  await settled(page);
  return page;
}

/** Waits until nothing is loading and every chart is drawn. */
export async function settled(page) {
  await page.locator("html:not(:has([aria-busy]))").waitFor();
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

export async function go(page, route) {
  await page.evaluate(
    (hash) =>
      location.hash === hash ||
      new Promise((done) => {
        addEventListener("hashchange", done, { once: true });
        location.hash = hash;
      }),
    `#/${route}`,
  );
  await settled(page);
}

/** Waits until an element that `selector` matches shows `text`. */
export const shows = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();

/** Presses a button by keyboard, which the page never takes for half of a double click. */
export const press = (place, name) =>
  place.getByRole("button", { name, exact: true }).first().press("Enter");

/** The user comes back from the terminal. */
export const comeBack = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

/** Each of the named figures of the detail. */
export const figures = (page, within = ".detail") =>
  page
    .locator(`${within} .figures > div`)
    .evaluateAll((all) =>
      Object.fromEntries(all.map((it) => [it.firstChild.textContent, it.lastChild.textContent])),
    );

/** Whether the top of an element, or the end of its text, can be seen without scrolling. */
export const isInView = (locator, edge = "top") =>
  locator.evaluate((element, edge) => {
    const range = new Range();
    range.selectNodeContents(element);
    const { left, top, bottom } = range.getBoundingClientRect();
    return element.contains(
      document.elementFromPoint(left + 2, edge === "top" ? top + 4 : bottom - 4),
    );
  }, edge);

export const focused = (page) => page.evaluate(() => document.activeElement.textContent);

export const screenshot = (page, name, fullPage = true) =>
  page.screenshot({ path: join(process.env.UI_SCREENSHOTS, `${name}.png`), fullPage });

/** Checks contrast, names and structure, and that nothing is wider than the window. Keeps a screenshot. */
export async function inspect(page, name) {
  await settled(page);
  await screenshot(page, name);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ resultTypes: ["violations"], preload: false }),
  );
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target }) => `${name}: ${id} at ${target}`),
  );
  assert.deepEqual(found, []);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${name} is ${overflow} pixels too wide`);
}
