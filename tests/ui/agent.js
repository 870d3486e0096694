// Plays Claude Code: it writes a transcript and calls the hooks, as the real one does.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "./project.js";

export const WINDOW = 200_000;
const MODEL = "claude-sonnet-4-5";
/** The system prompt and the tools. */
const PREFIX = 17_000;
const AFTER_HANDOFF = 59_000;
const BYTES_PER_TOKEN = 4;

export class Agent {
  tokens = PREFIX;
  /** What the last prompt was given. */
  brief = "";
  #stem;
  #records = 0;
  #held = [];

  /** Without `hooks`, it leaves only a transcript, as before `init`. */
  constructor(project, session, { hooks = true, subagent } = {}) {
    Object.assign(this, { project, session, hooks, subagent });
    const folder = project.folder.replaceAll(/[^a-z0-9]/gi, "-");
    this.#stem = join(project.home, ".claude/projects", folder, session);
    const part = subagent ? `/subagents/agent-${subagent}` : "";
    this.transcript = project.write(`${this.#stem}${part}.jsonl`, "");
  }

  #hook(event, fields) {
    if (!this.hooks) return {};
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: this.session,
      cwd: this.project.folder,
      agent_id: this.subagent,
      transcript_path: `${this.#stem}.jsonl`,
      model: MODEL,
      ...fields,
    });
    return JSON.parse(this.project.run(["hook", "claude-code"], { input }) || "{}");
  }

  #record(type, fields) {
    const parentUuid = this.#records > 0 ? `${this.session}-${this.#records}` : null;
    const record = {
      type,
      uuid: `${this.session}-${++this.#records}`,
      parentUuid,
      sessionId: this.session,
      cwd: this.project.folder,
      timestamp: new Date(this.project.now).toISOString(),
      ...fields,
    };
    appendFileSync(this.transcript, `${JSON.stringify(record)}\n`);
  }

  #fromUser(content, fields) {
    this.#record("user", { message: { role: "user", content }, ...fields });
  }

  prompt(text) {
    this.project.now += MINUTE;
    if (this.#records === 0)
      this.#hook("turn.start", { context_window: { context_window_size: WINDOW } });
    const { hookSpecificOutput } = this.#hook("UserPromptSubmit", { prompt: text });
    this.brief = hookSpecificOutput?.additionalContext ?? "";
    this.#fromUser(text);
    this.#held.push({ role: "user", text, toolUses: [] });
    return this;
  }

  /** One reply with one tool call. A call that a hook denies fails. */
  step(tool, input, { output = "ok", failed = false, guarded = false, tokens } = {}) {
    this.project.now += MINUTE / 3;
    const id = `toolu_${this.#records}`;
    const usage = { input_tokens: this.tokens, output_tokens: 180 };
    const content = [{ type: "tool_use", id, name: tool, input }];
    this.#record("assistant", {
      message: { id: `msg_${id}`, role: "assistant", model: MODEL, content, usage },
    });

    const call = { tool_name: tool, tool_input: input };
    const denial =
      guarded && this.#hook("PreToolUse", call).hookSpecificOutput?.permissionDecisionReason;
    const [text, isError] = denial ? [denial, true] : [output, failed];
    this.#fromUser([{ type: "tool_result", tool_use_id: id, content: text, is_error: isError }]);
    this.#hook(isError ? "PostToolUseFailure" : "PostToolUse", call);
    this.#held.push(
      { role: "assistant", text: "", toolUses: [{ tool_use_id: id, tool, input }] },
      { role: "user", text: "", toolUses: [], toolResults: [{ tool_use_id: id, text, isError }] },
    );
    this.tokens += usage.output_tokens + (tokens ?? Math.round(text.length / BYTES_PER_TOKEN));
    return this;
  }

  /** A shell command that the checks see first. */
  attempt(command) {
    return this.step("Bash", { command }, { guarded: true });
  }

  compact(tokensLeft = AFTER_HANDOFF) {
    const context_window = { context_window_size: WINDOW, total_input_tokens: this.tokens };
    const { handoff, keep } = this.#hook("session.compact", {
      trigger: "auto",
      context_window,
      messages: this.#held,
    });
    this.#record("system", { subtype: "compact_boundary" });
    this.#fromUser(handoff, { isCompactSummary: true });
    this.#held = [
      { role: "user", text: handoff, toolUses: [] },
      ...this.#held.slice(this.#held.length - keep),
    ];
    this.tokens = tokensLeft;
  }
}
