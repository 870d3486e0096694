// The form for a rule's wording, scope and dates.

/** @import { Done, Fields, Rule, Scope } from "./types.js" */
import { changeForm } from "./changes.js";
import { fill, h } from "./dom.js";
import { listed, typedEnd, typedStart, zoneName } from "./format.js";
import { kept } from "./live.js";
import { button, note, route } from "./widgets.js";

/**
 * The edits that are open, by rule. They outlive any redrawing, and a visit to another page.
 * @type {Map<string, { form: HTMLFormElement, leave: () => void }>}
 */
const edits = new Map();

/**
 * Shows what `draw` gives, or the rule's form once its button has been pressed.
 * @param {Rule} rule
 * @param {(editButton: HTMLElement) => HTMLElement} draw
 */
export function editable(rule, draw) {
  const leave = () => {
    edits.delete(rule.id);
    fill(place, shown);
    opener.focus();
  };
  const open = () => {
    const { fields, changed } = ruleFields(rule);
    const form = changeForm({
      fields,
      label: "Save",
      change: () => ({ action: "edit", id: rule.id, ...changed() }),
      close: () => edits.get(rule.id)?.leave(),
    });
    edits.set(rule.id, { form, leave });
    fill(place, form).querySelector("textarea")?.focus();
  };
  const opener = button("Edit", open);
  const shown = draw(opener);
  const edit = edits.get(rule.id);
  if (edit) edit.leave = leave;
  const place = h("div", {}, edit?.form ?? shown);
  return place;
}

export function newRule() {
  return kept("new rule", () => {
    const { fields, changed } = ruleFields({ text: "", scope: {}, starts: null, expires: null });
    /** @param {Done} [done] */
    const close = (done) => {
      form.reset();
      location.hash = done?.rule ? route("rules", done.rule) : route("rules");
    };
    const form = changeForm({
      fields,
      label: "Add",
      change: () => ({ action: "add", ...changed() }),
      close,
    });
    return h(
      "article",
      { class: "card head" },
      h("h2", { class: "statement" }, "Add a firm rule"),
      form,
    );
  });
}

/**
 * Only what the user changes is sent, so that the rest still follows the wording, and so that a
 * change made elsewhere in the meantime stays.
 * @param {Pick<Rule, "text" | "scope" | "starts" | "expires">} rule
 */
function ruleFields({ text, scope, starts, expires }) {
  /** @param {string | null | undefined} value @param {string} placeholder */
  const line = (value, placeholder) => h("input", { value, placeholder });
  const wording = h(
    "textarea",
    { "aria-label": "Text of the rule", rows: 3, required: true, dir: "auto" },
    text,
  );
  const paths = line(scope.paths?.join(", "), "Any, or src/api/**, docs/**");
  const languages = line(scope.languages?.join(", "), "Any");
  const branch = line(scope.branch, "Any");
  const environment = line(scope.environment, "Any");
  const job = line(scope.job, "Any");
  const user = h("input", { type: "checkbox", checked: scope.user });
  const session = h("input", { type: "checkbox", checked: true });
  const from = line(starts && typedStart(starts), "Now, or monday");
  const until = line(expires && typedEnd(expires), "No end, or friday, 2w, 2026-06-05");

  /** @returns {Scope} */
  const readScope = () => ({
    user: user.checked,
    paths: listed(paths.value),
    languages: listed(languages.value),
    branch: branch.value.trim() || undefined,
    environment: environment.value.trim() || undefined,
    job: job.value.trim() || undefined,
    session: session.checked ? scope.session : undefined,
  });
  const scopeAtFirst = JSON.stringify(readScope());
  /** @param {HTMLInputElement | HTMLTextAreaElement} field */
  const ifChanged = (field) => (field.value === field.defaultValue ? undefined : field.value);
  /** @returns {Fields} */
  const changed = () => ({
    text: ifChanged(wording),
    scope: JSON.stringify(readScope()) === scopeAtFirst ? undefined : readScope(),
    starts: ifChanged(from),
    expires: ifChanged(until),
  });

  const named = {
    Paths: paths,
    Languages: languages,
    Branch: branch,
    Environment: environment,
    Job: job,
  };
  /** @param {Record<string, HTMLElement>} inputs */
  const labelled = (inputs) =>
    Object.entries(inputs).map(([name, input]) => h("label", {}, name, input));
  const limits = h(
    "div",
    { class: "limits" },
    labelled(named),
    labelled({ From: from, Until: until }),
    h("label", { class: "choice" }, user, "In all of my projects"),
    scope.session && h("label", { class: "choice" }, session, "Only in its conversation"),
  );
  const advice = note(`What you leave as it is follows the wording. Dates are in ${zoneName()}.`);
  return { fields: [wording, limits, advice], changed };
}
