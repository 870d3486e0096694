// What each page shows of the demo project. None of these changes it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { focused, isInView, open, shows } from "../browser.js";
import { demo } from "../demo/index.js";
import { FAILED_STEPS } from "../demo/work.js";

const PNPM = "From now on use pnpm instead of npm.";
const NPM = "Always use npm for installs.";

/** The section or card under a heading. */
const under = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
const quotes = (place) => place.locator(".quote").allInnerTexts();

test("the overview agrees with `status`", async (t) => {
  const project = await demo();
  const { rules, conversation, jobs } = JSON.parse(project.run(["status", "--json"]));
  const page = await open(t, project, "overview");
  const [firm, occupancy, failing] = await page.locator(".tile strong").allInnerTexts();
  assert.deepEqual(
    [firm, occupancy, failing],
    [`${rules.firm}`, `${Math.round(conversation.occupancy * 100)}%`, "1"],
  );
  assert.deepEqual(
    jobs.failing.map(({ name }) => name),
    ["release-notes"],
  );
  assert.equal(await page.innerText("#waiting"), `${rules.to_review}`);
});

test("a rule is found by keyboard, with its lineage, its source and what it blocked", async (t) => {
  const page = await open(t, await demo(), "rules");
  await page.keyboard.press("/");
  await page.keyboard.type("INSTEAD pnpm");
  assert.deepEqual(await quotes(page.locator(".list")), [PNPM]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  assert.equal(
    await page.locator(":focus").evaluate((link) => getComputedStyle(link).outlineStyle),
    "solid",
  );
  await page.keyboard.press("Enter");
  await shows(page, ".detail h2", PNPM);

  assert.deepEqual(await quotes(under(page, "Lineage")), [PNPM, NPM]);
  assert.match(await under(page, "History").innerText(), /The lockfile keeps conflicting in CI/);
  assert.equal(await page.innerText("mark"), PNPM);
  const blocked = await under(page, "Its check").locator(".entry code").allInnerTexts();
  assert.deepEqual(blocked, ["npm ci", "npm run build", "npm install zod"]);
  await page.keyboard.press("Escape");
  assert.match(await focused(page), /pnpm instead of npm.*stopped 3 calls/);
});

test("Korean is found however its syllables are composed", async (t) => {
  const page = await open(t, await demo(), "rules");
  await page.getByRole("searchbox").fill("한국어".normalize("NFD"));
  assert.deepEqual(await quotes(page.locator(".list")), [
    "커밋 메시지는 항상 한국어로 작성해 주세요.",
  ]);
});

test("a task shows what `recall` delivers, and why the rest is withheld", async (t) => {
  const project = await demo();
  const [task, path] = ["Install a date library", "docs/guide.md"];
  const recalled = JSON.parse(project.run(["recall", task, "--path", path, "--json"]));
  const page = await open(t, project, "try");
  await page.getByLabel("Task").fill(task);
  await page.getByLabel("Files").fill(path);
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("pre").textContent(), recalled.text);
  assert.ok(await isInView(page.locator("pre")));
  assert.deepEqual(
    await quotes(under(page, "Delivered")),
    recalled.rules.map(({ text }) => text.replaceAll("`", "")).slice(0, 12),
  );
  const withheld = await under(page, "Withheld").innerText();
  assert.match(withheld, /use npm for installs\.\s+Replaced on .* by "From now on use pnpm/);
  assert.match(withheld, /with zod\.\s+It is only for .*src\/api/);
});

test("a conversation marks its gate, handoffs and failed steps, and shows what was kept", async (t) => {
  const page = await open(t, await demo(), "conversations");
  const plot = page.locator(".detail .plot");
  assert.equal(await plot.locator(".gate-name").textContent(), "next handoff at 70%");
  assert.equal(await plot.locator(".handoff").count(), 2);
  assert.equal(await plot.locator(".fault").count(), FAILED_STEPS.length);
  await plot.press("Home");
  for (let step = 1; step < FAILED_STEPS[0]; step++) await page.keyboard.press("ArrowRight");
  assert.match(
    await plot.locator(".tip").innerText(),
    new RegExp(`^Step ${FAILED_STEPS[0]} .* Failed call$`),
  );
  const after = await page.locator("summary strong").allInnerTexts();
  const [latest, earliest] = after.map((text) => Number(text.split(" ").at(-1)));
  assert.ok(latest > earliest, `${after}`);
  await page.locator("summary").last().press("Enter");
  await shows(page, "details pre", "Move checkout from the legacy cart");
});

test("the curve shows the knee that `curve` finds", async (t) => {
  const project = await demo();
  const { knee } = JSON.parse(project.run(["curve", "--json"])).models[0].by_occupancy;
  const page = await open(t, project, "conversations");
  assert.equal(
    await page.locator(".curve .gate-name").textContent(),
    `knee ${Math.round(knee.at * 100)}%`,
  );
});

test("a run is opened from the timeline, with its checkpoints, output and brief", async (t) => {
  const project = await demo();
  const [run] = JSON.parse(project.run(["runs", "--job", "release-notes", "--json"]));
  const page = await open(t, project, "jobs");
  const timeline = page.getByRole("group", { name: "runs of release-notes" });
  assert.equal(await timeline.locator(".bar.bad").count(), 3);
  await timeline.press("End");
  await page.keyboard.press("Enter");
  await shows(page, ".detail .badge", "Failed");
  assert.ok(page.url().endsWith(`/jobs/release-notes/${run.id}`));
  assert.deepEqual(await quotes(under(page, "Checkpoints")), [
    "Collected 14 merged pull requests",
    "Drafted the notes in docs/releases/draft.md",
  ]);
  assert.match(await under(page, "End of its output").innerText(), /ECONNREFUSED/);
  assert.match(await under(page, "The brief it was given").innerText(), /Drafted the notes/);
});
