// How full each conversation's context became, and what its handoffs kept.

/** @import { Page } from "../main.js" */
/** @import { Conversation, ConversationDetail, Handoff } from "../types.js" */
import { api } from "../api.js";
import { occupancyChart } from "../charts/occupancy.js";
import { h } from "../dom.js";
import { ago, compact, counted, moment, number, percent } from "../format.js";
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
  slot,
  split,
  verbatim,
} from "../widgets.js";
import { curves } from "./curves.js";

export const noConversations = () =>
  empty(
    "No conversations yet",
    "Connect an agent with `throughline init`, and each of its conversations will appear here.",
  );

/** @param {Conversation} conversation */
export const titleOf = ({ opening, id }) => quote(opening ?? id);

/** @returns {Promise<Page>} */
export async function conversationsPage() {
  const title = heading(
    "Conversations",
    "Steps get worse as the context fills, so it is handed off at the gate.",
  );
  const conversations = await api.conversations();
  const [latest] = conversations;
  if (!latest)
    return { content: [title, h("div", { class: "card" }, noConversations()), curves()] };

  const panes = split(
    route("conversations"),
    h("div", { class: "scroll" }, paged(conversations, row)),
  );
  panes.element.classList.add("slim");
  /** @param {string[]} parts */
  const open = ([id = latest.id]) =>
    panes.open(route("conversations", id), async () => detail(await api.conversation(id)));
  return { content: [title, panes.element, curves()], open };
}

/** @param {Conversation} conversation */
function row(conversation) {
  const { id, updated_at, steps, tokens, window } = conversation;
  return h(
    "a",
    { class: "row", href: route("conversations", id) },
    titleOf(conversation),
    meta(ago(updated_at), counted(steps, "step"), `${percent(tokens / window)} full`),
  );
}

/** @param {ConversationDetail} conversation */
function detail(conversation) {
  const { host, model, started_at, tokens, window, window_source, gate, course, cuts } =
    conversation;
  return h(
    "article",
    { class: "card" },
    h(
      "div",
      { class: "head" },
      meta(host, model, moment(started_at)),
      h("h2", { class: "statement clamped" }, titleOf(conversation)),
    ),
    figures([
      ["In context", `${compact(tokens)} tokens, ${percent(tokens / window)}`],
      ["Window", compact(window) + (window_source === "assumed" ? ", assumed" : "")],
      ["Gate", `${compact(gate.trigger)}, down to ${compact(gate.target)}`],
      [
        "Failed steps",
        `${number(course.steps.filter((step) => step.faults.length > 0).length)} of ${number(course.steps.length)}`,
      ],
    ]),
    occupancyChart(conversation),
    course.unread && note(`Failed steps are not marked: ${course.unread}`),
    cuts.length > 0 && section("What each handoff kept", paged(cuts, handoff, 10)),
  );
}

/** @param {Handoff} handoff */
function handoff({ number: ordinal, after_step, tokens_before, tokens_after, kept, reference }) {
  const text = h("div");
  const toggle = () =>
    slot(text)(async () => verbatim(`Handoff ${ordinal}`, await api.handoff(reference)));
  const change = `${compact(tokens_before)} → about ${compact(tokens_after)} tokens`;
  const summary = h(
    "summary",
    {},
    h("strong", {}, `After step ${number(after_step)}`),
    meta(change, `${counted(kept.steps_dropped, "step")} set aside`),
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
