// Nothing stored, very much stored, and text that looks like markup.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "../agent.js";
import { go, inspect, open, screenshot, shows } from "../browser.js";
import { Project } from "../project.js";

test("with nothing stored, each page says what to do next", async (t) => {
  const page = await open(t, await new Project("new-project").serve(), "overview");
  const advice = {
    overview: "throughline init",
    activity: "Nothing in that time",
    judge: "No verdicts",
    effects: "throughline once",
    rules: "throughline learn",
    review: "Nothing to review",
    conversations: "throughline init",
    jobs: "throughline run --job",
  };
  for (const [route, text] of Object.entries(advice)) {
    await go(page, route);
    await shows(page, ".empty", text);
    await inspect(page, `empty-${route}`);
  }
});

test("10,000 rules are searched whole and drawn a page at a time", async (t) => {
  const project = new Project("monorepo");
  for (let team = 0; team < 20; team++) {
    const rule = (_, index) =>
      `- Always tag metrics of service ${team * 500 + index} with its owner.\n`;
    project.write(`teams/${team}/AGENTS.md`, Array.from({ length: 500 }, rule).join(""));
  }
  // A debug build takes longer to read them the first time than a busy page may be waited for.
  project.run(["learn"]);
  const page = await open(t, await project.serve(), "rules");
  const rows = page.locator(".list .row");
  await shows(page, ".filters label", "In force 10,000");
  assert.equal(await rows.count(), 50);
  await screenshot(page, "10000-rules");
  await page.getByRole("button", { name: "Show more (9,950 left)" }).click();
  assert.equal(await rows.count(), 100);
  await page.getByRole("searchbox").fill("service 9999 teams/19");
  assert.deepEqual(await rows.locator(".quote").allInnerTexts(), [
    "Always tag metrics of service 9999 with its owner.",
  ]);
});

test("stored text stays text on every page", async (t) => {
  const markup = `<img src=x id=stray> </script> "&amp;" 한글 50% #?/`;
  const project = new Project("<b id=stray>프로젝트");
  const rule = `배포 전에 항상 확인하세요 ${markup} ${"x".repeat(300)}`;
  project.run(["rule", "add", rule]);
  project.run(["remember", `Never trust ${markup}`]);
  new Agent(project, "a/b#c%")
    .prompt(`결제 모듈을 고쳐 주세요 ${markup}`)
    .step("Bash", { command: "ls" });
  project.run([
    "run",
    "--job",
    markup,
    "--",
    "sh",
    "-c",
    'echo "$0"; throughline checkpoint "$0"; throughline once "$0" -- echo "$0"',
    markup,
  ]);
  const page = await open(t, await project.serve(), "overview");

  const links = await page
    .locator("main a.row, .lane a")
    .evaluateAll((all) => all.map(({ hash }) => hash.slice(2)));
  for (const route of [
    "overview",
    "review",
    "activity",
    "effects",
    `jobs/${encodeURIComponent(markup)}/next`,
    `conversations/${encodeURIComponent("a/b#c%")}`,
    ...links,
  ]) {
    await go(page, route);
    assert.ok((await page.innerText("main")).includes(markup), route);
    assert.equal(await page.locator("#stray, main [role=alert]").count(), 0, route);
    await inspect(page, `markup-${route.split("/")[0]}`);
  }
  assert.equal(await page.title(), "<b id=stray>프로젝트 · throughline");
});
