// Changes made in the page, checked through the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "../agent.js";
import { comeBack, focused, inspect, open, press, settled, shows } from "../browser.js";
import { Project } from "../project.js";

const TENTATIVE = [
  "I prefer small commits with one change each.",
  "Try to avoid adding new dependencies for small helpers.",
];

test("the review queue is worked through by keyboard alone", async (t) => {
  const project = new Project("queue");
  const agent = new Agent(project, "one");
  for (const text of TENTATIVE) agent.prompt(text);
  const page = await open(t, await project.serve(), "review");
  const [first, second] = await page.locator(".question .quote").allInnerTexts();
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };

  await keys("Tab", "Tab", "Enter");
  await page.getByRole("link", { name: first }).first().waitFor({ state: "detached" });
  assert.equal(project.rule(first).firm, true);
  assert.equal(await focused(page), "Confirm");
  await keys("Tab", "Enter", "Escape");
  assert.equal(await focused(page), "Edit");
  await keys("Tab", "Enter");
  await shows(page, ".empty", "Nothing to review");
  assert.equal(project.rule(second).status, "retired");
});

test("a double click answers one card, and an open edit outlives all that happens around it", async (t) => {
  const project = new Project("slips");
  for (const name of ["one", "two", "three"])
    project.run(["remember", `Ship build ${name} first.`]);
  new Agent(project, "one").prompt(TENTATIVE[0]);
  const page = await open(t, await project.serve(), "review");
  const cards = page.locator(".question");
  const field = page.getByLabel("Text of the rule");
  await press(page, "Edit");
  await field.fill("Keep commits small.");

  // The second half comes once the next card's button is under the pointer.
  await page.getByRole("button", { name: "Dismiss" }).first().hover();
  await page.mouse.down();
  await page.mouse.up();
  await shows(page, "#waiting", "3");
  await settled(page);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  // So does a key that is held.
  await page.locator("main").focus();
  await page.keyboard.down("Enter");
  await page.getByRole("button", { name: "Dismiss" }).first().focus();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await field.focus();
  project.run(["remember", "Ship the last build never."]);
  await comeBack(page);
  await shows(page, ".question:last-child", "the last build");
  assert.equal(await cards.count(), 4);
  await inspect(page, "open-edit");
  await page.keyboard.press("Enter");
  await field.first().waitFor({ state: "detached" });
  assert.equal(project.rule("Keep commits small.").firm, true);
  assert.equal(project.json("status").rules.to_review, 3);
});

test("a rule is edited, retired and brought back, and a refused edit loses nothing", async (t) => {
  const project = new Project("edits");
  const [before, after] = ["Use tabs.", "들여쓰기는 탭으로 하세요."];
  project.run(["rule", "add", before]);
  const page = await open(t, await project.serve(), "rules");
  const field = page.getByLabel("Text of the rule");
  const agent = new Agent(project, "under-way");
  assert.ok(agent.prompt("Indent the parser.").brief.includes(before));

  await press(page, "Edit");
  await field.fill("x".repeat(2001));
  await field.press("Enter");
  await shows(page, "[role=alert]", "limited to 2000 characters");
  assert.equal((await field.inputValue()).length, 2001);
  await field.fill(after);
  await field.press("Enter");
  await shows(page, ".list .row", after);
  assert.equal(project.rule(before), undefined);
  assert.ok(agent.prompt("Now the lexer.").brief.includes(after));
  assert.equal(agent.prompt("Now the printer.").brief, "");

  await press(page, "Retire");
  await shows(page, ".detail .badge", "Retired");
  assert.equal(project.rule(after).status, "retired");
  await inspect(page, "retired");
  await page.keyboard.press("u");
  await shows(page, ".toast", "Undone");
  assert.equal(project.rule(after).status, "active");

  // Undo is for the page's own change, and never takes back a later one.
  await press(page, "Retire");
  await shows(page, ".detail .badge", "Retired");
  project.run(["rule", "restore", project.rule(after).id]);
  project.run(["rule", "edit", project.rule(after).id, before]);
  await press(page, "Undo");
  await shows(page, ".toast", "cannot be undone");
  assert.equal(project.rule(before).status, "active");
});

test("a conflict and an agent's suggestion are settled", async (t) => {
  const project = new Project("doubts");
  const [older, newer, suggested] = [
    "Always use npm.",
    "Always use pnpm instead of npm.",
    "Always sign commits.",
  ];
  new Agent(project, "one").prompt(older).prompt(newer);
  project.run(["rule", "restore", project.rule(older).id]);
  project.run(["remember", suggested]);
  const page = await open(t, await project.serve(), "review");
  await inspect(page, "conflict");

  for (const answer of ["Dismiss", "Accept"]) {
    await press(page, answer);
    await page.locator(".question", { hasText: suggested }).first().waitFor({ state: "detached" });
    await press(page, "Undo");
    await shows(page, ".question", suggested);
    assert.notEqual(project.rule(suggested)?.status, "active");
  }
  await press(page, "Accept");
  await page.locator(".question", { hasText: suggested }).first().waitFor({ state: "detached" });
  const loser = await page.locator(".sides .quote").first().innerText();
  await press(page, "The older");
  await shows(page, ".empty", "Nothing to review");
  for (const text of [older, newer, suggested]) {
    const holds = project.json("rules").some((rule) => rule.text === text);
    assert.equal(holds, text !== loser, text);
  }
});

test("the page says so when its server has stopped", async (t) => {
  const project = await new Project("stopped").serve();
  const page = await open(t, project, "rules");
  project.server.ref();
  await new Promise((done) => project.server.once("exit", done).kill());
  await page.getByRole("link", { name: "Jobs" }).click();
  await shows(page, "[role=alert]", "The server has stopped");
});
