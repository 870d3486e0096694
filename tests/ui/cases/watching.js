// Seeing what throughline did and where a conversation stands, and pausing it.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { Agent } from "../agent.js";
import { comeBack, figures, go, inspect, open, press, settled, shows } from "../browser.js";
import { HOUR, NOW, Project } from "../project.js";

test("the log, the judge and a pause are shown, and follow the terminal", async (t) => {
  const project = new Project("week");
  const [rule, remark] = ["From now on never force-push.", "An issue is five stories."];
  project.now -= HOUR;
  const agent = new Agent(project, "one")
    .prompt(`The history was lost again. ${rule}`)
    .prompt(remark);
  const judge = (verdicts) => {
    const file = project.write("verdicts.json", JSON.stringify(verdicts));
    project.run(["review", "--with", `cat '${file}'`]);
  };
  judge({ remember: [{ quote: remark, topics: ["issue"] }] });
  const page = await open(t, await project.serve(), "activity");
  await shows(page, ".occasion", /Captured.*never force-push.*The history was lost/);

  // Nothing but the page's own timer brings this in.
  agent.attempt("git push --force");
  await shows(page, "li:first-child .occasion", /UTC.*Blocked.*git push --force/);
  await page.getByLabel("Kind").selectOption("blocked");
  await page.locator(".occasion", { hasText: "Captured" }).first().waitFor({ state: "detached" });
  await page.locator(".occasion a").press("Enter");
  await shows(page, ".detail h2", rule);
  await page.getByRole("link", { name: "Its activity" }).press("Enter");
  await shows(page, ".choices", `Only “${rule}”`);
  assert.equal(
    await page.locator(".entry").count(),
    project.json("log", "--rule", "force-push").length,
  );

  await go(page, "judge");
  const spent = project.json("status").judge.tokens_today;
  assert.ok(spent > 0);
  assert.equal((await figures(page, "main")).Today.split(" ")[0], spent.toLocaleString("en"));
  await shows(page, ".occasion", /Judged.*five stories/);
  await inspect(page, "judge");

  const withdrawal = "The history can take a rewrite these days.";
  agent.prompt(withdrawal);
  judge({ end: [{ quote: withdrawal, rule: project.rule(rule).id }] });
  project.now = NOW;
  await go(page, "review");
  await shows(page, ".question", /The judge has ended.*force-push/);
  await inspect(page, "set-aside");
  await page.getByRole("link", { name: "The verdict" }).press("Enter");
  await shows(page, ".occasion", withdrawal);
  await go(page, "review");
  await press(page, "Keep it as it was");
  await shows(page, ".empty", "Nothing to review");
  assert.equal(project.rule(rule).enforcement, "blocks");

  await press(page, "Pause");
  await page.getByLabel("For how long").fill("2h");
  await page.keyboard.press("Enter");
  await shows(page, ".banner", "Paused until 27 Mar, 18:00 UTC");
  assert.equal(project.json("status").paused_until, "2026-03-27T18:00:00Z");
  await go(page, "overview");
  await shows(page, ".week", "1 blocked");
  await inspect(page, "paused");
  await press(page, "Resume");
  await page.getByRole("button", { name: "Pause" }).waitFor();
  assert.equal(project.json("status").paused_until, null);
  project.run(["pause"]);
  await comeBack(page);
  await shows(page, ".banner", "Paused until");
});

test("the user's conversation has one handoff point, whatever its subagents and its transcript do", async (t) => {
  const project = new Project("crowded");
  const agent = new Agent(project, "main").prompt("Port the parser.");
  // The system prompt and the tools alone take this much.
  agent.tokens = 128_000;
  for (let step = 0; step < 8; step++) {
    agent.step(
      "Bash",
      { command: `make part${step}` },
      { output: "word ".repeat(1600), failed: step === 2 },
    );
  }
  agent.compact(132_000);
  agent.step("Bash", { command: "make" });
  const subagent = new Agent(project, "main", { subagent: "helper" });
  subagent.tokens = 10_000;
  subagent.step("Bash", { command: "ls" });
  const { conversation } = project.json("status");
  const point = `${Math.round(conversation.gate * 100)}%`;
  assert.equal(conversation.id, "main");
  assert.notEqual(point, "70%");

  const page = await open(t, await project.serve(), "overview");
  assert.match(
    await page.innerText(".tile:nth-child(2)"),
    new RegExp(`66%\\s+next handoff at ${point}`),
  );
  assert.equal(await page.textContent(".gate-name"), `next handoff at ${point}`);
  await go(page, "conversations");
  assert.equal(await page.locator(".list .row").count(), 1);
  const shown = await figures(page);
  assert.deepEqual([shown["Next handoff"].split(",")[0], shown["Failed steps"]], [point, "1 of 9"]);
  await inspect(page, "crowded");
  await page.locator(".detail .row", { hasText: "5% full" }).press("Enter");
  await shows(page, ".detail h2", "A subagent of: Port the parser.");

  rmSync(agent.transcript);
  await go(page, "conversations/main");
  await settled(page);
  assert.equal((await figures(page))["Failed steps"], "Unknown");
});
