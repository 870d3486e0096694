// throughline's plugin for OpenCode, written by `throughline init`.
// It passes each event to `throughline hook opencode`. Only a denial may throw, since any error blocks the tool.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const PROGRAM = "throughline";
const LIMITS = { timeout: 15000, maxBuffer: 64 << 20 };
const CHECKED_TOOLS = new Set(["bash", "read", "grep", "write", "edit", "apply_patch"]);

/**
 * @typedef {{id: string, parentID?: string, directory: string, permission?: unknown}} Session
 * @typedef {{id: string, sessionID: string, messageID: string, type: string, text?: string, synthetic?: boolean, metadata?: object}} Part
 * @typedef {{input: number, cache: {read: number}}} Tokens
 * @typedef {{id: string, sessionID: string, role: string, tokens?: Tokens}} Info
 * @typedef {{info: Info, parts: Part[]}} Message
 * @typedef {{id: string, limit: {context: number, input?: number}}} Model
 * @typedef {{text: string, through: string}} Cut
 * @typedef {{brief?: string, notice?: string, deny?: string, cut?: Cut}} Answer
 * @typedef {{sessionID: string}} InSession
 *
 * @typedef {object} Client
 * @property {{get(request: {path: {id: string}}): Promise<{data: Session}>}} session
 * @property {{showToast(request: {body: {message: string, variant: string}}): Promise<unknown>}} tui
 *
 * @typedef {object} State What is known of one session.
 * @property {Session} session
 * @property {string} root_session
 * @property {Model} [model]
 * @property {Cut} [cut]
 * @property {boolean} [isSummarising]
 */

/**
 * @param {object} payload
 * @returns {Promise<Answer>}
 */
async function run(payload) {
  /** @type {string} */
  const output = await new Promise((resolve) => {
    const child = execFile(PROGRAM, ["hook", "opencode"], LIMITS, (_error, stdout) => resolve(stdout));
    child.stdin?.on("error", () => resolve("")).end(JSON.stringify(payload));
  });
  return JSON.parse(output);
}

/**
 * The messages from the last reply that reported usage.
 * @param {Message[]} messages
 */
function sinceUsage(messages) {
  const start = messages.findLastIndex(({ info }) => info.tokens && info.tokens.input + info.tokens.cache.read > 0);
  return start < 0 ? [] : messages.slice(start);
}

/**
 * Puts the handoff in place of the messages that it covers. OpenCode's own record stays whole.
 * @param {Message[]} messages
 * @param {Cut} cut
 */
function applyCut(messages, { text, through }) {
  const covered = messages.findIndex(({ info }) => info.id === through) + 1;
  const prompt = messages.slice(0, covered).findLast(({ info }) => info.role === "user");
  if (!prompt) return;
  messages.splice(0, covered, { info: prompt.info, parts: [textPart(prompt, text)] });
}

/**
 * A part that sorts after the message's own.
 * @param {Message} message
 * @param {string} text
 * @returns {Part}
 */
function textPart({ info, parts }, text) {
  const id = `${parts.at(-1)?.id ?? `prt_${info.id}`}t`;
  return { id, sessionID: info.sessionID, messageID: info.id, type: "text", synthetic: true, text };
}

/** @param {{client: Client}} context */
export const Throughline = async ({ client }) => {
  /** @type {Map<string, State>} */
  const states = new Map();

  /**
   * @param {string} id
   * @returns {Promise<State>}
   */
  async function stateOf(id) {
    const known = states.get(id);
    if (known) return known;
    const { data: session } = await client.session.get({ path: { id } });
    const state = { session, root_session: session.parentID ? (await stateOf(session.parentID)).root_session : id };
    states.set(id, state);
    return state;
  }

  /**
   * Asks throughline. No answer, for whatever reason, decides nothing.
   * @param {string} event
   * @param {InSession} input
   * @param {object} [fields]
   * @returns {Promise<Answer>}
   */
  async function ask(event, { sessionID }, fields) {
    try {
      const { session, root_session, model } = await stateOf(sessionID);
      const window = model?.limit.input || model?.limit.context;
      const answer = await run({ hook_event_name: event, session, root_session, model: model?.id, window, ...fields });
      if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
      return answer;
    } catch {
      return {};
    }
  }

  return {
    /** @param {{mcp?: Record<string, unknown>}} config */
    async config(config) {
      if (!existsSync(PROGRAM)) return;
      config.mcp = { throughline: { type: "local", command: [PROGRAM, "mcp"] }, ...config.mcp };
    },

    /** @type {(input: {event: {type: string, properties: {info?: Session}}}) => Promise<void>} */
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info) await ask(type, { sessionID: properties.info.id });
    },

    async dispose() {
      const last = [...states.values()].at(-1);
      if (last) await ask("dispose", { sessionID: last.root_session });
    },

    /** @type {(input: {command: string, arguments: string}, output: {parts: Part[]}) => Promise<void>} */
    async "command.execute.before"({ command, arguments: given }, { parts }) {
      // Nothing else tells a command's template from a prompt, now or in the stored history.
      const typed = `/${command} ${given}`.trim();
      for (const part of parts) if (part.type === "text") part.metadata = { ...part.metadata, typed };
    },

    /** @type {(input: InSession, output: {message: Info, parts: Part[]}) => Promise<void>} */
    async "chat.message"(input, { message: info, parts }) {
      const { brief } = await ask("chat.message", input, { messages: [{ info, parts }] });
      if (brief) parts.push(textPart({ info, parts }, brief));
    },

    /** @type {(input: InSession & {agent: string, model: Model}) => Promise<void>} */
    async "chat.params"({ sessionID, agent, model }) {
      const state = states.get(sessionID);
      // Titles and summaries may be written by a smaller model.
      if (state && agent !== "title" && agent !== "compaction") state.model = model;
    },

    /** @type {(input: InSession & {tool: string}, output: {args: unknown}) => Promise<void>} */
    async "tool.execute.before"(input, { args }) {
      if (!CHECKED_TOOLS.has(input.tool)) return;
      const { deny } = await ask("tool.execute.before", input, { tool: input.tool, args });
      if (deny) throw new Error(deny);
    },

    /** @type {(input: InSession & {tool: string, args: unknown}, output: {output: string, metadata?: {exit?: number}}) => Promise<void>} */
    async "tool.execute.after"(input, output) {
      if (!CHECKED_TOOLS.has(input.tool)) return;
      const { tool, args } = input;
      const { brief } = await ask("tool.execute.after", input, { tool, args, exit: output.metadata?.exit });
      if (brief) output.output += `\n\n${brief}`;
    },

    /** @type {(input: unknown, output: {messages: Message[]}) => Promise<void>} */
    async "experimental.chat.messages.transform"(_input, { messages }) {
      const info = messages.at(-1)?.info;
      if (!info) return;
      const isSummarising = states.get(info.sessionID)?.isSummarising;
      const { cut } = await ask("chat.messages.transform", info, { messages: isSummarising ? [] : sinceUsage(messages) });
      const state = states.get(info.sessionID);
      if (!state) return;
      // If throughline cannot answer, the last cut still holds.
      state.cut = cut ?? state.cut;
      if (state.cut) applyCut(messages, state.cut);
    },

    /** @type {(input: InSession) => Promise<void>} */
    async "experimental.session.compacting"(input) {
      await ask("session.compacting", input);
      const state = states.get(input.sessionID);
      if (state) state.isSummarising = true;
    },

    /** @type {(input: InSession, output: {text: string}) => Promise<void>} */
    async "experimental.text.complete"(input, output) {
      const state = states.get(input.sessionID);
      if (!state?.isSummarising) return void (await ask("text.complete", input, { text: output.text }));
      state.isSummarising = false;
      const { brief } = await ask("summary.complete", input);
      if (brief) output.text += `\n\n${brief}`;
    },
  };
};
