// Scheduled jobs, with a few bad days.

import { DAY, HOUR, NOW } from "../project.js";

/** Stands in for an agent. A file tells it how today goes. */
const AGENT = `#!/bin/sh
case $(cat .today) in
  good) echo "Done: $1" ;;
  flaky) echo "Error: 529 overloaded" >&2; echo good > .today; exit 1 ;;
  bad)
    throughline checkpoint "Collected 14 merged pull requests"
    throughline checkpoint "Drafted the notes in docs/releases/draft.md"
    echo "Publishing the draft"
    echo "Error: connect ECONNREFUSED wiki.internal:443" >&2
    exit 1 ;;
esac
`;

const JOBS = [
  { name: "release-notes", days: 29, task: "write the release notes", bad: [0, 1], flaky: [13] },
  { name: "triage-issues", days: 28, task: "triage new issues", bad: [], flaky: [6, 17] },
  { name: "update-deps", days: 17, task: "update dependencies", bad: [], flaky: [] },
];

export function scheduleJobs(project) {
  project.write("agent", AGENT, 0o755);
  for (const [index, { name, days, task, bad, flaky }] of JOBS.entries()) {
    for (let daysAgo = days - 1; daysAgo >= 0; daysAgo--) {
      project.now = NOW - daysAgo * DAY - (7 + index) * HOUR;
      const today =
        (bad.includes(daysAgo) && "bad") || (flaky.includes(daysAgo) && "flaky") || "good";
      const start = (code) =>
        project.run(["run", "--job", name, "--every", "1d", "--", "./agent", task], { code });
      project.write(".today", today);
      start(today === "good" ? 0 : 1);
      if (today === "flaky") start(0);
    }
  }
}
