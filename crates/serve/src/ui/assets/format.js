// Numbers and times in words.

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dayOfYear = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const fullDay = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const timeOfDay = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

/** How far the server's clock is ahead of the browser's. */
let skew = 0;

/** @param {string} now */
export function setClock(now) {
  skew = Date.parse(now) - Date.now();
}

/** @param {number} count */
export const number = (count) => whole.format(count);

/** "140k". @param {number} count */
export const compact = (count) => short.format(count).replace("K", "k");

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** A guess is never certain, however it rounds. @param {number} share */
export const chance = (share) => percent(Math.min(share, 0.99));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export const times = (count) => ["never", "once", "twice"][count] ?? `${number(count)} times`;

/** "Timed out" for `timed-out`. @param {string} name */
export const words = (name) => sentence(name.replaceAll(/[-_]/g, " "));

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** With the year, unless it is this one. @param {string} at */
export function day(at) {
  const date = new Date(at);
  const isThisYear = date.getFullYear() === new Date(Date.now() + skew).getFullYear();
  return (isThisYear ? dayOfYear : fullDay).format(date);
}

/** @param {string} at */
export const clock = (at) => timeOfDay.format(new Date(at));

/** @param {string} at */
export const moment = (at) => `${day(at)}, ${clock(at)}`;

/** @param {string} at */
export function ago(at) {
  const age = Date.now() + skew - Date.parse(at);
  if (age < -MINUTE || age >= 7 * DAY) return day(at);
  if (age < MINUTE) return "just now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)} min ago`;
  if (age < DAY) return `${counted(Math.floor(age / HOUR), "hour")} ago`;
  return `${counted(Math.floor(age / DAY), "day")} ago`;
}

/** @typedef {{ outcome: string, started_at: string, ended_at: string | null }} Timed */

/** In milliseconds, up to now while it runs, and 0 if nobody saw it end. @param {Timed} run */
export function elapsed({ outcome, started_at, ended_at }) {
  if (!ended_at && outcome !== "running") return 0;
  const end = ended_at ? Date.parse(ended_at) : Date.now() + skew;
  return Math.max(0, end - Date.parse(started_at));
}

/** @param {Timed} run */
export const took = (run) =>
  run.ended_at || run.outcome === "running" ? duration(elapsed(run)) : "end not seen";

/** @param {number} span In milliseconds. */
export function duration(span) {
  if (span < 1000) return `${span} ms`;
  if (span < MINUTE) return `${(span / 1000).toFixed(1)} s`;
  if (span < HOUR)
    return `${Math.floor(span / MINUTE)} min ${Math.floor((span % MINUTE) / 1000)} s`;
  return `${Math.floor(span / HOUR)} h ${Math.floor((span % HOUR) / MINUTE)} min`;
}
