// Changing a rule, and telling the user how that went.

/** @import { Change, Rule } from "./types.js" */
import { api } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { button, failure, message, prose } from "./widgets.js";

/** Sent on `window` after a change. */
export const CHANGED = "throughline:changed";

/** @type {Record<Change["action"], string>} */
const DONE = {
  confirm: "Confirmed. The rule is firm.",
  edit: "Saved.",
  retire: "Retired. The rule is no longer delivered.",
  restore: "Restored.",
  replace: "Settled. The other rule is superseded.",
  "keep-both": "Settled. Both rules hold.",
  accept: "Accepted. The rule is firm.",
  dismiss: "Dismissed.",
  undo: "Undone.",
};

/** @param {string} text @param {HTMLElement} [undo] */
function toast(text, undo) {
  const close = button("Close", () => fill(byId("toast")));
  fill(byId("toast"), h("div", {}, h("span", {}, prose(text)), undo, close));
}

/** @param {Change} change */
async function apply(change) {
  const id = await api.change(change);
  const undo = id ? action("Undo", { action: "undo", id }) : undefined;
  undo?.setAttribute("aria-keyshortcuts", "u");
  toast(DONE[change.action], undo);
  dispatchEvent(new Event(CHANGED));
}

/** A button that makes a change. @param {string} label @param {Change} change @param {string} [kind] */
export function action(label, change, kind) {
  // A second click must not undo the undoing. `disabled` would do, but it drops the focus.
  const click = async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    await apply(change).catch((error) => {
      element.ariaDisabled = null;
      toast(message(error));
    });
  };
  const element = button(label, click, kind);
  return element;
}

/**
 * A button that puts a form for the rule's text in place of `shown`.
 * @param {Pick<Rule, "id" | "text">} rule
 * @param {HTMLElement} shown
 */
export function editButton({ id, text }, shown) {
  const open = () => {
    const field = h(
      "textarea",
      { "aria-label": "Text of the rule", rows: 3, required: true },
      text,
    );
    const fault = h("div");
    const cancel = () => {
      form.replaceWith(shown);
      opener.focus();
    };
    /** @param {Event} event */
    const submit = (event) => {
      event.preventDefault();
      apply({ action: "edit", id, text: field.value }).catch((error) =>
        fill(fault, failure(error)),
      );
    };
    const save = h("button", { class: "primary" }, "Save");
    const buttons = h("div", { class: "actions" }, save, button("Cancel", cancel));
    const form = h("form", { class: "editor", submit }, field, fault, buttons);
    submitOnEnter(field);
    form.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || event.isComposing) return;
      event.stopPropagation();
      cancel();
    });
    shown.replaceWith(form);
    field.focus();
  };
  const opener = button("Edit", open);
  return opener;
}

/**
 * Shift+Enter still starts a line, and the Enter that ends a Korean syllable submits nothing.
 * @param {HTMLTextAreaElement} field
 */
export function submitOnEnter(field) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.form?.requestSubmit();
  });
}
