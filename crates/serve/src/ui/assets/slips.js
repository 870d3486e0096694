// A press can bring another control under the pointer or the focus. Its echo must not press that too.

/** The longest that systems usually allow between the halves of a double click, in milliseconds. */
const DOUBLE_CLICK = 500;
const SAME_PLACE = 6;

/** @type {{ event: MouseEvent, control: Element } | undefined} */
let last;
/** @type {Element | undefined} */
let heir;

/** Gives the focus to a control that the user has not gone to. @param {HTMLElement} control */
export function bequeathFocus(control) {
  heir = control;
  control.focus({ preventScroll: true });
}

export function ignoreSlips() {
  /** @param {MouseEvent} event */
  const click = (event) => {
    const control = event.target instanceof Element && event.target.closest("a, button, summary");
    if (!control) return;
    if (isEcho(event, control)) refuse(event);
    else last = { event, control };
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.repeat && event.key === "Enter" && !event.shiftKey) refuse(event);
  };
  addEventListener("click", click, { capture: true });
  addEventListener("keydown", keydown, { capture: true });
}

/** @param {MouseEvent} event @param {Element} control */
function isEcho(event, control) {
  if (!last || control === last.control) return false;
  const isSoon = event.timeStamp - last.event.timeStamp < DOUBLE_CLICK;
  // A click that a key made has no count, and no place.
  if (event.detail === 0) return isSoon && control === heir;
  const isNear = Math.hypot(event.x - last.event.x, event.y - last.event.y) < SAME_PLACE;
  return isNear && (isSoon || event.detail > 1);
}

/** @param {Event} event */
function refuse(event) {
  event.preventDefault();
  event.stopPropagation();
}
