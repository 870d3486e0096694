// Long conversations, the same on every run.

import { Agent, WINDOW } from "../agent.js";
import { DAY, NOW } from "../project.js";

const GATE = 0.7 * WINDOW;
const MODULES = ["cart", "checkout", "orders", "payments", "shipping", "tax", "coupons", "stock"];

/** The steps of the long conversation that fail. */
export const FAILED_STEPS = [23, 49, 54, 57, 88, 99];

/** Park and Miller's generator. */
let seed = 70;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

const source = (name, lines) =>
  Array.from(
    { length: lines },
    (_, line) => `  const total = await ${name}.sum(order.lines, ${line}, rounding);`,
  ).join("\n");

/** Works through the modules, and compacts at the gate. */
export function work(agent, steps) {
  for (let step = 1; step <= steps; step++) {
    const name = MODULES[Math.floor(step / 6) % MODULES.length];
    const file_path = `${agent.project.folder}/src/${name}/part${step}.ts`;
    if (FAILED_STEPS.includes(step)) {
      const output = `FAIL src/${name}/total.test.ts\nAssertionError: expected 1299 to be 1300`;
      agent.step("Bash", { command: `pnpm test ${name} --seed ${step}` }, { output, failed: true });
    } else if (step % 3 === 0) {
      agent.step("Edit", {
        file_path,
        old_string: "legacyCart.total()",
        new_string: "orders.total()",
      });
    } else {
      agent.step(
        "Read",
        { file_path },
        { output: source(name, Math.round(50 + 480 * random() ** 2)) },
      );
    }
    if (agent.tokens >= GATE) agent.step("Glob", { pattern: `src/${name}/**` }).compact();
  }
}

/** Conversations from before `init`, whose calls fail more often past 55% of the window. */
export function earlierTranscripts(project) {
  for (let number = 0; number < 24; number++) {
    project.now = NOW - (60 - number) * DAY;
    const agent = new Agent(project, `earlier-${number}`, { hooks: false }).prompt(
      "Continue with the migration.",
    );
    for (let step = 0; agent.tokens < 0.9 * WINDOW; step++) {
      const failed = random() < 0.05 + Math.max(0, agent.tokens / WINDOW - 0.55);
      agent.step(
        "Bash",
        { command: `pnpm test --shard ${step}` },
        { failed, tokens: Math.round(3000 * random()) },
      );
    }
  }
}
