// A month in an invented project, fed through the real commands and hooks.

import { Agent } from "../agent.js";
import { DAY, HOUR, NOW, Project, shared } from "../project.js";
import { scheduleJobs } from "./jobs.js";
import { earlierTranscripts, work } from "./work.js";

const INSTRUCTIONS = `# shop-api

- Never edit files in \`src/generated/\`.
- Keep each pull request under 400 changed lines.
- Return errors as RFC 9457 problem details.
`;

export const demo = shared(() => {
  const project = new Project("shop-api");
  const talk = (session, daysAgo) => {
    project.now = NOW - daysAgo * DAY - 5 * HOUR;
    return new Agent(project, session);
  };
  project.now = NOW - 30 * DAY;
  project.write("AGENTS.md", INSTRUCTIONS);
  project.write(`${project.home}/.claude/settings.json`, "{}");
  project.run(["init", "--host", "claude-code", "--yes"]);

  talk("3f9c1a52", 26)
    .prompt("Set up the orders service. Always use npm for installs.")
    .prompt("Never force-push to main.")
    .prompt(
      "The totals are off by a cent again. Always store money as integer cents, never as floats.",
    )
    .attempt("git push --force origin main");
  talk("8b27e4d0", 19)
    .prompt("The lockfile keeps conflicting in CI. From now on use pnpm instead of npm.")
    .attempt("npm install zod")
    .prompt("I prefer small commits with one change each.")
    .prompt("커밋 메시지는 항상 한국어로 작성해 주세요.");
  talk("c41d7f86", 11)
    .prompt("Add refunds to the payments module. Always run `pnpm test` before committing.")
    .attempt("git commit -am 'Add refunds'")
    .attempt("npm run build")
    .prompt("You used a float again. Always store money as integer cents.");
  talk("5e60b9a3", 4)
    .prompt("Rebase the invoice branch and tidy its history.")
    .attempt("git push -f origin main")
    .attempt("npm ci")
    .prompt("Try to avoid adding new dependencies for small helpers.");
  project.run(["rule", "add", "Validate every request body with zod.", "--path", "src/api/**"]);
  project.run(["remember", "Skip the slow tests when the change is small."]);

  earlierTranscripts(project);
  scheduleJobs(project);
  project.now = NOW - 0.9 * HOUR;
  work(
    new Agent(project, "a7d2c90e").prompt(
      "Move checkout from the legacy cart to the new orders service",
    ),
    118,
  );
  return project.serve();
});
