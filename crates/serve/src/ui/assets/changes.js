// Making a change, and telling the user how that went.

/** @import { Child } from "./dom.js" */
/** @import { Change, Done } from "./types.js" */
import { api } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { button, failure, message, prose } from "./widgets.js";

let catchUp = async () => {};

/** @param {() => Promise<void>} reader Reads the page's data again. */
export function afterEachChange(reader) {
  catchUp = reader;
}

/** Said where the engine has no notice of its own. @type {Record<Change["action"], string>} */
const DONE = {
  add: "Saved.",
  edit: "Saved.",
  confirm: "Confirmed. The rule is firm.",
  retire: "Retired. The rule is no longer delivered.",
  restore: "Restored.",
  "accept-verdict": "The judge's verdict stands.",
  replace: "Settled. The other rule is replaced.",
  "keep-both": "Settled. Both rules hold.",
  accept: "Accepted. The rule is firm.",
  dismiss: "Dismissed.",
  undo: "Undone.",
  erase: "Erased.",
  waive: "Waived.",
  "end-waiver": "The waiver has ended.",
  pause: "Paused.",
  resume: "The pause has ended.",
  settle: "Settled.",
  "retire-job": "Retired, until the job is started again.",
};

/** @param {string[]} lines @param {Child} [undo] */
function toast(lines, undo) {
  const close = button("Close", () => fill(byId("toast")));
  const text = lines.map((line) => h("p", { class: "clamped" }, prose(line)));
  fill(byId("toast"), h("div", {}, h("div", {}, text), undo, close));
}

/** @param {Change} change @param {(done: Done) => void} [then] Runs before the page reads its data again. */
async function apply(change, then) {
  const done = await api.change(change);
  const { notices, receipt } = done;
  const undo = receipt && action("Undo", { action: "undo", receipt });
  undo?.setAttribute("aria-keyshortcuts", "u");
  toast(notices.length > 0 ? notices.map(sentence) : [DONE[change.action]], undo);
  then?.(done);
  await catchUp();
}

/** A button that makes a change. @param {string} label @param {Change} change @param {string} [kind] */
export function action(label, change, kind) {
  // It rests until the page shows what it did. `disabled` would do, but it drops the focus.
  const click = async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    await apply(change).catch((error) => {
      toast([message(error)]);
      return catchUp();
    });
    element.ariaDisabled = null;
  };
  const element = button(label, click, kind);
  return element;
}

/**
 * A form that makes a change. If that is refused, it says why and keeps what was typed.
 * @param {object} form
 * @param {Child[]} form.fields
 * @param {string} form.label Of the button that sends it.
 * @param {string} [form.kind] The class of that button.
 * @param {() => Change} form.change
 * @param {(done?: Done) => void} form.close
 */
export function changeForm({ fields, label, kind = "primary", change, close }) {
  const fault = h("div", { class: "fault" });
  /** @param {Event} event */
  const submit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    fill(fault);
    await apply(change(), close).catch((error) => fill(fault, failure(error)));
    form.ariaBusy = null;
  };
  const buttons = [h("button", { class: kind }, label), button("Cancel", () => close())];
  const form = h(
    "form",
    { class: "editor", submit },
    fields,
    fault,
    h("div", { class: "actions" }, buttons),
  );
  for (const field of form.querySelectorAll("textarea")) submitOnEnter(field);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing) return;
    event.stopPropagation();
    close();
  });
  return form;
}

/**
 * Asks before a change that needs a value, or that cannot be undone.
 * @param {string} title
 * @param {Omit<Parameters<typeof changeForm>[0], "close">} form
 * @param {() => void} [then] Runs if the change was made.
 */
export function ask(title, form, then) {
  /** @param {Done} [done] */
  const close = (done) => {
    dialog.close();
    if (done) then?.();
  };
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", "aria-label": title, close: () => dialog.remove() },
    h("h2", { class: "statement" }, prose(title)),
    changeForm({ ...form, close }),
  );
  document.body.append(dialog);
  dialog.showModal();
  // A stray Enter must not be the answer.
  if (!dialog.querySelector("input, textarea"))
    [...dialog.querySelectorAll("button")].at(-1)?.focus();
}

/** A length of time, as the terminal takes it. @param {string} usual */
export function spanField(usual) {
  const input = h("input", { value: usual, required: true });
  return { input, label: h("label", {}, "For how long, such as 30m, 2h or 1d", input) };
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
