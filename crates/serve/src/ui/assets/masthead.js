// What stands above every page: the project, what waits for the user, and the pause.

/** @import { Project } from "./types.js" */
import { api } from "./api.js";
import { action, ask, spanField } from "./changes.js";
import { byId, fill, h } from "./dom.js";
import { counted, moment, number, setClock, zoneName } from "./format.js";
import { liveView } from "./live.js";
import { note, route, view } from "./widgets.js";

const PAUSED =
  "No rule is learned, delivered or checked in this project, nor in its jobs, and the judge rests.";

const projectView = view(byId("pause-notice"));
// The pages of jobs and effects say why the ledger cannot be read.
const effectsView = liveView(byId("effects-notice"), () => null);

/** @type {Promise<void> | undefined} */
let counting;

byId("pause").addEventListener("click", () => {
  const { input, label } = spanField("1h");
  ask("Pause throughline", {
    fields: [note(PAUSED), label],
    label: "Pause",
    change: () => ({ action: "pause", span: input.value }),
  });
});

/** Gives whether the server answered. */
export async function showMasthead() {
  const loading = api.project().then(({ now, ...project }) => {
    setClock(now, project.zone);
    return project;
  });
  await projectView("", () => loading, draw);
  const hasAnswered = await loading.then(Boolean, () => false);
  // A shared ledger may be slow to answer, so nothing waits for it, and it is asked once at a time.
  if (hasAnswered) counting ??= showUnknownEffects().finally(() => (counting = undefined));
  return hasAnswered;
}

/** @param {Omit<Project, "now">} project */
function draw({ name, branch, to_review, paused_until }) {
  document.title = `${name} · throughline`;
  fill(byId("project"), h("span", {}, name), branch && h("code", {}, branch));
  fill(byId("waiting"), to_review > 0 && number(to_review));
  fill(byId("zone"), `Times are in ${zoneName()}, as in the terminal.`);
  byId("pause").hidden = paused_until !== null;
  if (!paused_until) return null;
  return h(
    "div",
    { class: "banner" },
    h("p", {}, h("strong", {}, `Paused until ${moment(paused_until)}. `), PAUSED),
    action("Resume", { action: "resume" }),
  );
}

const showUnknownEffects = () =>
  effectsView("", api.unknownEffects, ({ length }) => {
    fill(byId("unknown"), length > 0 && number(length));
    if (length === 0) return null;
    const news = `${counted(length, "effect")} may or may not have happened. `;
    return h(
      "div",
      { class: "banner bad" },
      h(
        "p",
        {},
        h("strong", {}, news),
        "An unknown effect is not tried again until it is settled.",
      ),
      h("a", { href: route("effects") }, "Look into it"),
    );
  });
