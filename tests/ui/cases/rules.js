// A rule's whole life on the page, and the word that each rule is shown with.

import assert from "node:assert/strict";
import { test } from "node:test";
import { figures, go, inspect, open, press, settled, shows } from "../browser.js";
import { Project } from "../project.js";

test("a rule is added, given a scope and dates in the terminal's zone, waived and erased", async (t) => {
  const project = new Project("life");
  project.zone = "Asia/Seoul";
  const text = "Never force-push.";
  const page = await open(t, await project.serve(), "rules");
  const field = (name) => page.getByLabel(name, { exact: true });

  await page.getByRole("link", { name: "Add a rule" }).click();
  await field("Text of the rule").fill(text);
  await field("Until").fill("soonish");
  await press(page, "Add");
  await shows(page, "[role=alert]", "soonish");
  await inspect(page, "add");
  await field("Until").fill("2026-04-03");
  await press(page, "Add");
  await shows(page, ".detail .badge", "Blocks");
  assert.equal(project.rule(text).expires, "2026-04-03T15:00:00Z");
  assert.equal((await figures(page)).Until, "3 Apr");
  assert.equal(await page.innerText(".detail time"), "28 Mar, 01:00 GMT+9");

  await press(page, "Waive for a while");
  await press(page, "Waive");
  await shows(page, ".detail .badge", "Waived");
  assert.equal(project.json("status").waivers[0].until, "2026-03-27T17:00:00Z");
  await press(page, "End the waiver");
  await shows(page, ".detail .badge", "Blocks");

  await press(page, "Edit");
  assert.equal(await field("Until").inputValue(), "2026-04-03");
  await field("Paths").fill("src/**/*.{ts,js}, docs/**");
  await field("Languages").fill("TypeScript");
  await field("From").fill("2026-04-01 09:30");
  await field("Until").fill("");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "narrow-edit");
  await press(page, "Save");
  await shows(page, ".detail .badge", "Not yet");
  const { scope, starts, expires } = project.rule(text);
  assert.deepEqual(
    [scope, starts, expires],
    [
      { paths: ["src/**/*.{ts,js}", "docs/**"], languages: ["typescript"] },
      "2026-04-01T00:30:00Z",
      null,
    ],
  );

  // Enter alone, after the question, erases nothing.
  await press(page, "Erase");
  await inspect(page, "erase");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").first().waitFor({ state: "detached" });
  assert.ok(project.rule(text));
  await press(page, "Erase");
  await press(page, "Erase for good");
  await shows(page, ".empty", "No rules yet");
  assert.equal(project.rule(text), undefined);
});

test("each rule has its true standing, search finds ended ones, and a long list stays long", async (t) => {
  const project = new Project("standings");
  const filler = Array.from(
    { length: 60 },
    (_, index) => `- Always tag service ${index} with its owner.\n`,
  );
  const team = ["Always use npm.", "Write commit messages in English."];
  project.write("AGENTS.md", [...team.map((line) => `- ${line}\n`), ...filler].join(""));
  const add = (...words) => project.run(["rule", "add", ...words]);
  project.run(["rule", "replace", "npm", "Always use pnpm, never npm."]);
  project.run(["rule", "replace", "English", "Write commit messages in French."]);
  add("Ask before running `terraform apply`.");
  add("Never force-push.", "--starts", "2026-05-01");
  add("Keep the notes short.", "--branch", "release");
  add("Sign each tag.");
  project.run(["rule", "retire", "Sign"]);
  const page = await open(t, await project.serve(), "rules");
  const rows = page.locator(".list .row");

  await press(page, "Show more (18 left)");
  const standings = {
    "use npm.": "Overridden",
    "in English": "Overridden",
    "use pnpm": "Blocks",
    "in French": "Reminder only",
    terraform: "Asks",
    "force-push": "Not yet",
    "notes short": "Elsewhere",
    "each tag": "Retired",
  };
  for (const [hasText, standing] of Object.entries(standings)) {
    assert.equal(await rows.filter({ hasText }).locator(".badge").innerText(), standing, hasText);
  }
  await rows.filter({ hasText: "terraform" }).press("Enter");
  await shows(page, ".detail .note", "It asks before");
  assert.doesNotMatch(await page.innerText(".detail"), /block/i);

  await rows.last().press("Enter");
  await shows(page, ".detail h2", "Sign each tag.");
  const scrolled = () => page.locator(".scroll").evaluate((list) => list.scrollTop);
  const before = await scrolled();
  await press(page, "Restore");
  await shows(page, ".detail .badge", "Reminder only");
  await settled(page);
  assert.equal(await rows.count(), 68);
  assert.ok(before > 0 && Math.abs((await scrolled()) - before) < 100);

  await press(page, "Retire");
  await shows(page, ".list .ended", "Sign each tag.");
  await page.getByRole("searchbox").fill("sign");
  assert.equal(await rows.count(), 1);
  await page.getByLabel("In force").check();
  await press(page, "Show 1 rule that this filter hides");
  assert.equal(await rows.count(), 1);

  await go(page, "overview");
  assert.match(await page.innerText(".tile"), /63\s+1 blocks, 1 asks/);
});
