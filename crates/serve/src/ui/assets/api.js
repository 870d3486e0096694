// The server's API. It is private to this page, and types.js describes it.

/** @import * as Api from "./types.js" */

const token = new URLSearchParams(location.search).get("token") ?? "";

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 * @param {object} [body]
 */
async function call(path, parameters = {}, body) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const query = new URLSearchParams({ ...parameters, token });
  const response = await fetch(`api/${path}?${query}`, request).catch(() => {
    throw new Error("the server has stopped; run `throughline ui` and open the URL that it prints");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const api = {
  /** @type {() => Promise<Api.Project>} */
  project: () => call("project"),
  /** @type {() => Promise<Api.Status>} */
  status: () => call("status"),
  /** @type {() => Promise<Api.Rule[]>} */
  rules: () => call("rules"),
  /** @type {(id: string) => Promise<Api.RuleDetail>} */
  rule: (id) => call("rule", { id }),
  /** @type {() => Promise<Api.Queue>} */
  questions: () => call("questions"),
  /** @type {(change: Api.Change) => Promise<Api.Done>} */
  change: (change) => call("change", {}, change),
  /** @type {(filter: Api.LogFilter) => Promise<Api.Log>} */
  log: (filter) => call("log", {}, filter),
  /** @type {() => Promise<Api.Judging>} */
  judge: () => call("judge"),
  /** @type {(task: Api.Task) => Promise<Api.Trial>} */
  trial: (task) => call("trial", {}, task),
  /** @type {() => Promise<Api.Conversation[]>} */
  conversations: () => call("conversations"),
  /** @type {(id: string) => Promise<Api.ConversationDetail>} */
  conversation: (id) => call("conversation", { id }),
  /** @type {(id: string) => Promise<string>} */
  handoff: (id) => call("handoff", { id }),
  /** @type {() => Promise<Api.Curves>} */
  curves: () => call("curves"),
  /** @type {() => Promise<Api.Job[]>} */
  jobs: () => call("jobs"),
  /** @type {(id: string) => Promise<Api.Job>} */
  job: (id) => call("job", { id }),
  /** @type {(id: string) => Promise<Api.Run>} */
  run: (id) => call("run", { id }),
  /** @type {(id: string) => Promise<string>} */
  nextBrief: (id) => call("next-brief", { id }),
  /** @type {() => Promise<Api.Effect[]>} */
  effects: () => call("effects"),
  /** @type {() => Promise<Api.Effect[]>} */
  unknownEffects: () => call("unknown-effects"),
};
