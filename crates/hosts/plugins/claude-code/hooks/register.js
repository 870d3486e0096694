// throughline's mod for Claude Code.
// It moves compaction to the gate and supplies the handoff. On any failure the host's summary runs.
// It also makes the judge's calls, on this conversation's own login.

const PROGRAM = "throughline";
const TIMEOUT_MS = 15000;
const JUDGE = { model: "haiku", effort: "low", maxTokens: 8000, timeoutMs: 60000 };

/**
 * @typedef {object} Message
 * @property {"user" | "assistant"} role
 * @property {string} text
 * @property {{tool_use_id: string, tool: string, input: unknown}[]} toolUses
 * @property {{tool_use_id: string, text: string, isError: boolean}[]} [toolResults]
 *
 * @typedef {object} Compaction
 * @property {"manual" | "auto" | "plugin" | "precompute"} trigger
 * @property {string} [agentId]
 * @property {string} [instructions]
 * @property {Message[]} messages
 *
 * @typedef {{window?: string, percent?: string, chosen?: number}} Variables
 * @typedef {{tokens?: number, window: number, breakdown?: {autocompactSource: string, rawMaxTokens: number}}} Context
 *
 * @typedef {object} Answer
 * @property {string} [window]
 * @property {string} [percent]
 * @property {string} [handoff]
 * @property {number} [keep]
 * @property {boolean} [postpone]
 * @property {{call: number, system: string, prompt: string}} [question]
 * @property {string | null} [systemMessage]
 *
 * @typedef {object} Engine The part of the mod interface that is used here.
 * @property {{get(name: string): Promise<string | undefined>, set(name: string, value: string): Promise<unknown>}} env
 * @property {{run(argv: string[], init: {stdin: string, timeoutMs: number}): Promise<{stdout: string}>}} process
 * @property {{log(text: string): unknown}} ui
 * @property {{after(milliseconds: number, work: () => unknown): unknown}} clock
 * @property {{complete(request: object): Promise<object>}} model
 * @property {object} session
 * @property {() => Promise<string>} session.id
 * @property {() => Promise<string>} session.cwd
 * @property {() => Promise<string>} session.root
 * @property {() => Promise<string>} session.model
 * @property {() => Promise<{transcriptPath: string}>} session.info
 * @property {(options?: {breakdown: "summary"}) => Promise<{context: Context}>} session.usage
 *
 * @typedef {<E>(event: string, hook: ($: Engine, e: E, next: (e: E) => unknown) => unknown) => void} On
 */

/**
 * Where Claude Code would have compacted before this mod changed that.
 * @type {Variables | undefined}
 */
let variables;

/**
 * The window variable hides `--autocompact`, so it is emptied while Claude Code is asked.
 * @param {Engine} $
 * @returns {Promise<Variables>}
 */
async function ownChoice($) {
  const window = await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW");
  const percent = await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE");
  try {
    if (window) await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "");
    const { breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
    return { window, percent, chosen: breakdown?.autocompactSource === "settings" ? breakdown.rawMaxTokens : undefined };
  } catch {
    return { window, percent };
  } finally {
    if (window) await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window);
  }
}

/**
 * Asks throughline. No answer, for whatever reason, decides nothing.
 * @param {Engine} $
 * @param {string} event
 * @param {{agent_id?: string, trigger?: string, messages?: Message[], answered?: object}} fields
 * @returns {Promise<Answer>}
 */
async function ask($, event, fields) {
  try {
    variables ??= await ownChoice($);
    const { context } = await $.session.usage();
    const usage = { context_window_size: context.window, total_input_tokens: context.tokens };
    const stdin = JSON.stringify({
      hook_event_name: event,
      session_id: await $.session.id(),
      transcript_path: (await $.session.info()).transcriptPath,
      cwd: await $.session.cwd(),
      project_dir: await $.session.root(),
      // These describe the main conversation. A subagent may use another model.
      ...(fields.agent_id ? {} : { model: await $.session.model(), context_window: usage }),
      variables,
      ...fields,
    });
    const { stdout } = await $.process.run([PROGRAM, "hook", "claude-code"], { stdin, timeoutMs: TIMEOUT_MS });
    /** @type {Answer} */
    const answer = JSON.parse(stdout);
    if (answer.systemMessage) await $.ui.log(answer.systemMessage);
    return answer;
  } catch {
    return {};
  }
}

/**
 * A message without the host's own copies of each tool's output.
 * @param {Message} message
 * @returns {Message}
 */
function outline({ role, text, toolUses, toolResults }) {
  return {
    role,
    text,
    toolUses: toolUses.map(({ tool_use_id, tool, input }) => ({ tool_use_id, tool, input })),
    toolResults: toolResults?.map(({ tool_use_id, text, isError }) => ({ tool_use_id, text, isError })),
  };
}

/**
 * Reasoning is bound to the history before it, so none can follow a handoff.
 * @param {Message} message
 */
function isReasoning({ role, text, toolUses }) {
  return role === "assistant" && !text && toolUses.length === 0;
}

/**
 * Makes the judge's calls for as long as throughline has any.
 * @param {Engine} $
 */
async function judge($) {
  let { question } = await ask($, "model.offer", {});
  while (question) {
    const { call, system, prompt } = question;
    const result = await $.model.complete({ ...JUDGE, system, prompt }).catch((error) => ({ reason: String(error) }));
    ({ question } = await ask($, "model.offer", { answered: { call, result } }));
  }
}

/** @param {On} on */
export function register(on) {
  on("turn.start", async ($, e, next) => {
    const { window, percent } = await ask($, "turn.start", {});
    if (window && percent) {
      await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window);
      await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent);
    }
    $.clock.after(0, () => judge($));
    return next(e);
  });

  on("session.compact", async ($, /** @type {Compaction} */ e, next) => {
    // Instructions are for a summariser.
    if (e.instructions?.trim()) return next(e);
    const isAhead = e.trigger === "precompute";
    const messages = isAhead ? [] : e.messages.map(outline);
    const fields = { agent_id: e.agentId, trigger: e.trigger, messages };
    const { handoff, keep = 0, postpone } = await ask($, isAhead ? "session.precompute" : "session.compact", fields);
    if (postpone) return { skip: "throughline hands off at the gate" };
    if (!handoff) return next(e);
    const kept = e.messages.slice(e.messages.length - keep).filter((message) => !isReasoning(message));
    return { messages: [{ role: "user", text: handoff, toolUses: [] }, ...kept] };
  });
}
