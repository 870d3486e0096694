// Jobs under a frequent schedule, many jobs, and effects whose outcome is unknown.

import assert from "node:assert/strict";
import { test } from "node:test";
import { figures, go, inspect, isInView, open, press, settled, shows } from "../browser.js";
import { DAY, NOW, Project } from "../project.js";

test("among many jobs and skipped starts, a run opens in view and at its error", async (t) => {
  const project = new Project("hourly");
  const start = (job, script, code = 0) =>
    project.run(["run", "--job", job, "--every", "1d", "--", "sh", "-c", script], { code });
  project.now = NOW - 3 * DAY;
  start("backup", "true");
  project.now = NOW;
  for (let job = 0; job < 15; job++) start(`job-${job}`, "true");
  start("weekly", "seq 400; echo 'Error: no route to the wiki'; exit 1", 1);
  const result = {
    type: "result",
    is_error: false,
    num_turns: 2,
    total_cost_usd: 0.004,
    result: "Sent.",
  };
  // More are skipped than the page lists of either kind.
  for (let again = 0; again < 102; again++) start("weekly", `echo '${JSON.stringify(result)}'`);
  const page = await open(t, await project.serve(), "jobs");
  const lane = (hasText) => page.locator(".lane", { hasText });

  assert.match(await lane("backup").innerText(), /Overdue.*missed 2026-03-26, 2026-03-25/s);
  assert.equal(await lane("weekly").locator(".bar:not(.vacant)").count(), 2);
  await inspect(page, "many-jobs");
  await lane("weekly").getByRole("link").click();
  await shows(page, ".detail .badge", "Succeeded");
  await settled(page);
  assert.ok(await isInView(page.locator(".detail h2")));
  assert.equal((await figures(page)).Cost, "$0.004");

  await page.getByRole("link", { name: "Failed" }).press("Enter");
  await shows(page, "pre.tail", "no route to the wiki");
  await settled(page);
  assert.ok(await isInView(page.locator("pre.tail"), "end"));

  await page.locator("summary", { hasText: "100 skipped starts" }).press("Enter");
  await page.getByRole("link", { name: "Skipped" }).first().press("Enter");
  await shows(page, ".detail h2", "already done by the run of");
  await inspect(page, "skipped");
  await page.locator(".detail h2 a").press("Enter");
  await shows(page, ".detail .badge", "Succeeded");

  await page.getByRole("link", { name: "The next run" }).press("Enter");
  await press(page, "Give feedback");
  await page.getByRole("textbox").fill("Leave out the weather.");
  await page.keyboard.press("Enter");
  await shows(page, ".detail pre", "Leave out the weather.");
  assert.equal(
    (await page.textContent(".detail pre")).trimEnd(),
    project.json("brief", "--job", "weekly").text,
  );
  await inspect(page, "next-run");

  await go(page, "jobs/backup");
  await press(page, "Retire the job");
  await press(page, "Retire it");
  await shows(page, ".lane .badge", "Retired");
});

test("an unknown effect is announced, and settled for the attempt that was looked into", async (t) => {
  const project = new Project("payments");
  const pay = (key) => project.run(["once", key, "--", "sh", "-c", "exit 3"], { code: 3 });
  const state = (key) => project.json("effects").find((effect) => effect.key === key).state;
  project.run(["once", "invoice-1", "--", "true"]);
  ["invoice-2", "invoice-3"].forEach(pay);
  const page = await open(t, await project.serve(), "overview");
  await shows(page, ".banner.bad", "2 effects may or may not have happened");
  await inspect(page, "unknown-overview");
  await page.getByRole("link", { name: "Look into it" }).click();
  await shows(page, ".row", "invoice-1");
  await inspect(page, "effects");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "narrow-effects");
  const card = (hasText) => page.locator(".question", { hasText });

  await press(card("invoice-2"), "It happened");
  await press(page, "Settle it");
  await card("invoice-2").first().waitFor({ state: "detached" });
  assert.equal(state("invoice-2"), "done");

  await press(card("invoice-3"), "It did not happen");
  project.run(["settle", "invoice-3", "--not-done"]);
  pay("invoice-3");
  await inspect(page, "narrow-settle");
  await press(page, "Settle it");
  await shows(page, "dialog [role=alert]", "tried again");
  assert.equal(state("invoice-3"), "unknown");
});
