// A project in a scratch home, and the real binary run in it with a cleared environment.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.UI_THROUGHLINE;

/** The time at which the dashboard is looked at. */
export const NOW = Date.parse("2026-03-27T16:00:00Z");
export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const projects = [];
process.on("exit", () => {
  for (const { server, home } of projects) {
    server?.kill("SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
});

export class Project {
  now = NOW;
  zone = "UTC";

  constructor(name) {
    this.home = realpathSync(mkdtempSync(join(tmpdir(), "ui-")));
    this.folder = join(this.home, name);
    mkdirSync(this.folder);
    projects.push(this);
    assert.equal(spawnSync("git", ["init", "-q", "-b", "main"], this.#options()).status, 0);
  }

  #options() {
    const env = {
      PATH: `${dirname(BINARY)}:/usr/bin:/bin`,
      HOME: this.home,
      THROUGHLINE_HOME: join(this.home, "state"),
      THROUGHLINE_NOW: new Date(this.now).toISOString(),
      TZ: this.zone,
    };
    return { cwd: this.folder, env, encoding: "utf8", maxBuffer: 1 << 28 };
  }

  /** Relative to the project. */
  write(name, text, mode) {
    const path = resolve(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
    return path;
  }

  /** Gives the output of a command that must exit with `code`. */
  run(words, { input, code = 0 } = {}) {
    const { status, stdout, stderr } = spawnSync(BINARY, words, { ...this.#options(), input });
    assert.equal(status, code, `throughline ${words.join(" ")}\n${stderr}`);
    return stdout;
  }

  json(...words) {
    return JSON.parse(this.run([...words, "--json"]));
  }

  /** What the command line knows of the rule with this text. */
  rule(text) {
    return this.json("rules", "--all").find((rule) => rule.text === text);
  }

  async serve() {
    this.now = NOW;
    this.server = spawn(BINARY, ["ui"], {
      ...this.#options(),
      stdio: ["ignore", "pipe", "ignore"],
    });
    const lines = createInterface(this.server.stdout);
    [this.url] = await Promise.race([once(lines, "line"), once(lines, "close")]);
    assert.ok(this.url, "`throughline ui` printed no URL");
    this.server.stdout.unref();
    this.server.unref();
    return this;
  }
}

/** Builds a fixture when a case first asks for it. */
export function shared(build) {
  let built;
  return () => (built ??= build());
}
