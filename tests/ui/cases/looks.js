// Every page in light, in dark and in a narrow window.

import assert from "node:assert/strict";
import { test } from "node:test";
import { go, inspect, open, screenshot, settled } from "../browser.js";
import { demo } from "../demo/index.js";

const LOOKS = {
  light: {},
  dark: { colorScheme: "dark" },
  narrow: { viewport: { width: 390, height: 800 } },
};

for (const [look, options] of Object.entries(LOOKS)) {
  test(`every page is legible and fits its window: ${look}`, async (t) => {
    const project = await demo();
    const page = await open(t, project, "overview", options);
    const rule = project.rule("From now on use pnpm instead of npm.");
    for (const route of [
      "overview",
      `rules/${rule.id}`,
      "activity",
      "review",
      "try",
      "conversations/a7d2c90e",
      "jobs",
      "jobs/release-notes",
    ]) {
      await go(page, route);
      if (route === "try") {
        await page.getByLabel("Task").fill("Add an endpoint that refunds an order");
        await page.keyboard.press("Enter");
      }
      await inspect(page, `${look}-${route.replace(/^jobs\/.*/, "job").split("/")[0]}`);
    }
  });
}

test("a narrow window shows the list or one rule, with a way back", async (t) => {
  const page = await open(t, await demo(), "rules", LOOKS.narrow);
  const visible = () =>
    Promise.all([".list", ".detail"].map((pane) => page.locator(pane).isVisible()));
  assert.deepEqual(await visible(), [true, false]);
  await page.getByRole("link", { name: "Never force-push" }).click();
  await page.getByRole("heading", { name: "Never force-push" }).waitFor();
  assert.deepEqual(await visible(), [false, true]);
  await page.getByRole("link", { name: "Back to the list" }).click();
  await page.getByRole("searchbox").waitFor();
  assert.deepEqual(await visible(), [true, false]);
});

test("the README's screenshot is small, and shows no problem and no scratch path", async (t) => {
  const project = await demo();
  const page = await open(t, project, "overview", {
    viewport: { width: 1200, height: 600 },
    deviceScaleFactor: 1.5,
  });
  await settled(page);
  const image = await screenshot(page, "readme");
  assert.ok(image.length < 300_000, `it takes ${image.length} bytes`);
  assert.deepEqual(await page.locator(".banner").allInnerTexts(), []);
  assert.ok(!(await page.innerText("body")).includes(project.home));
});
