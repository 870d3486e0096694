// Changes made in the page, checked through the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "../agent.js";
import { focused, inspect, open, shows } from "../browser.js";
import { Project } from "../project.js";

const TENTATIVE = [
  "I prefer small commits with one change each.",
  "Try to avoid adding new dependencies for small helpers.",
];

const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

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
  await page.getByRole("link", { name: first }).waitFor({ state: "detached" });
  assert.equal(project.rule(first).firm, true);
  assert.equal(await focused(page), "Confirm");
  await keys("Tab", "Enter", "Escape");
  assert.equal(await focused(page), "Edit");
  await keys("Tab", "Enter");
  await shows(page, ".empty", "Nothing to review");
  assert.equal(project.rule(second).status, "retired");
});

test("a rule is edited, retired and brought back, and a refused edit loses nothing", async (t) => {
  const project = new Project("edits");
  const [before, after] = ["Use tabs.", "들여쓰기는 탭으로 하세요."];
  project.run(["rule", "add", before]);
  const page = await open(t, await project.serve(), "rules");
  const field = page.getByLabel("Text of the rule");

  await press(page, "Edit");
  await field.fill("x".repeat(2001));
  await field.press("Enter");
  await shows(page, "[role=alert]", "limited to 2000 characters");
  assert.equal((await field.inputValue()).length, 2001);
  await field.fill(after);
  await field.press("Enter");
  await shows(page, ".list .row", after);
  assert.equal(project.rule(before), undefined);

  await press(page, "Retire");
  await shows(page, ".detail .badge", "Retired");
  assert.equal(project.rule(after).status, "retired");
  await inspect(page, "retired");
  await page.keyboard.press("u");
  await shows(page, ".list .row", after);
  assert.equal(project.rule(after).status, "active");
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

  await press(page, "Accept");
  await page.getByText(suggested).waitFor({ state: "detached" });
  const loser = await page.locator(".sides .quote").first().innerText();
  await press(page, "The older");
  await shows(page, ".empty", "Nothing to review");
  for (const text of [older, newer, suggested]) {
    assert.equal(project.rule(text).status, text === loser ? "superseded" : "active", text);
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
