// How full each conversation's context became, and what its handoffs kept.

/** @import { Page } from "../main.js" */
/** @import { Conversation, ConversationDetail, Handoff } from "../types.js" */
import { api } from "../api.js";
import { occupancyChart } from "../charts/occupancy.js";
import { h } from "../dom.js";
import { ago, compact, counted, moment, number, percent, thisMinute } from "../format.js";
import { kept } from "../live.js";
import {
  empty,
  figures,
  heading,
  meta,
  note,
  paged,
  quote,
  route,
  section,
  split,
  verbatim,
  view,
} from "../widgets.js";
import { curves } from "./curves.js";

export const noConversations = () =>
  empty(
    "No conversations yet",
    "Connect an agent with `throughline init`, and each of its conversations will appear here.",
  );

/** @param {Conversation} conversation */
export function titleOf({ opening, parent, started_at }) {
  const title = opening ?? `A conversation of ${moment(started_at)}`;
  return quote(parent ? `A subagent of: ${title}` : title);
}

/**
 * This reads a whole transcript, so it is asked for again only once the conversation has moved on.
 * @param {{ id: string, updated_at: string, tokens: number }} conversation
 */
export async function loadConversation({ id, updated_at, tokens }) {
  /** @type {{ stamp?: string, detail?: ConversationDetail }} */
  const last = kept("conversation", () => ({}));
  const stamp = JSON.stringify([id, updated_at, tokens, thisMinute()]);
  const detail = (last.stamp === stamp && last.detail) || (await api.conversation(id));
  Object.assign(last, { stamp, detail });
  return detail;
}

/** @returns {Page} */
export function conversationsPage() {
  const list = h("div", { class: "scroll" });
  const listView = view(list);
  const panes = split(route("conversations"), list);
  panes.element.classList.add("slim");
  /** @type {Conversation[]} */
  let all = [];
  let opened = "";

  /** @param {Conversation[]} conversations */
  const draw = (conversations) => {
    all = conversations;
    const own = all.filter(({ parent }) => !parent);
    panes.element.classList.toggle("alone", all.length === 0);
    return all.length > 0 ? paged("conversations", own, row) : noConversations();
  };
  /** @param {string[]} parts */
  const show = async ([chosen]) => {
    await listView("", api.conversations, draw);
    const id = (opened = chosen ?? (opened || (all[0]?.parent ?? all[0]?.id ?? "")));
    if (!id) return;
    const listed = all.find((conversation) => conversation.id === id);
    const load = async () => ({
      ...(await (listed ? loadConversation(listed) : api.conversation(id))),
      subagents: all.filter(({ parent }) => parent === id),
    });
    await panes.open(route("conversations", id), load, detail);
  };
  const title = heading(
    "Conversations",
    "Steps get worse as the context fills, so it is handed off at the gate.",
  );
  return { content: [title, panes.element, curves()], show };
}

/** @param {Conversation} conversation */
function row(conversation) {
  const { id, parent, started_at, updated_at, steps, tokens, window } = conversation;
  return h(
    "a",
    { class: "row", href: route("conversations", id) },
    parent ? `Started ${moment(started_at)}` : titleOf(conversation),
    meta(ago(updated_at), counted(steps, "step"), `${percent(tokens / window)} full`),
  );
}

/** @param {ConversationDetail & { subagents: Conversation[] }} conversation */
function detail(conversation) {
  const { id, parent, host, model, started_at, tokens, window, window_source } = conversation;
  const { gate, gate_reason, course, cuts, subagents } = conversation;
  const failed = course.steps.filter((step) => step.faults.length > 0);
  const back = parent && h("a", { href: route("conversations", parent) }, "Its conversation");
  return h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "head" },
      meta(host, model, moment(started_at), back),
      h("h2", { class: "statement clamped" }, titleOf(conversation)),
    ),
    figures([
      ["In context", `${percent(tokens / window)}, ${compact(tokens)} tokens`],
      ["Window", compact(window) + (window_source === "assumed" ? ", assumed" : "")],
      ["Next handoff", `${percent(gate)}, ${compact(gate * window)} tokens`],
      [
        "Failed steps",
        course.unread ? "Unknown" : `${number(failed.length)} of ${number(course.steps.length)}`,
      ],
    ]),
    gate_reason && note(`The next handoff is at ${percent(gate)}, ${gate_reason}.`),
    course.unread && note(`Which steps failed is unknown: ${course.unread}.`),
    occupancyChart(conversation),
    cuts.length > 0 &&
      section(
        "What each handoff kept",
        paged(
          `${id} handoffs`,
          cuts,
          (cut) => kept(`${id} handoff ${cut.number}`, () => handoff(cut)),
          10,
        ),
      ),
    subagents.length > 0 && section("Its subagents", paged(`${id} subagents`, subagents, row, 5)),
  );
}

/** @param {Handoff} handoff */
function handoff({
  number: ordinal,
  at,
  after_step,
  tokens_before,
  tokens_after,
  kept,
  reference,
}) {
  const text = h("div");
  const textView = view(text);
  const toggle = () =>
    textView(
      "",
      () => api.handoff(reference),
      (words) => verbatim(`Handoff ${ordinal}`, words),
    );
  const change = `${compact(tokens_before)} → about ${compact(tokens_after)} tokens`;
  const summary = h(
    "summary",
    {},
    h("strong", {}, `After step ${number(after_step)}`),
    meta(moment(at), change, `${counted(kept.steps_dropped, "step")} set aside`),
    meta(
      counted(kept.prompts, "prompt"),
      kept.files_changed > 0 && counted(kept.files_changed, "changed file"),
      kept.findings > 0 && counted(kept.findings, "finding"),
      kept.excerpts > 0 && counted(kept.excerpts, "excerpt"),
      kept.messages > 0 && `the last ${counted(kept.messages, "message")}`,
    ),
  );
  return h("details", { toggle }, summary, text);
}
