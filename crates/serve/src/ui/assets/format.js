// Numbers and times in words.

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const fractions = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 2,
});

/** @param {string} timeZone */
function formatsIn(timeZone) {
  /** @param {Intl.DateTimeFormatOptions} options */
  const format = (options, locale = "en-GB") =>
    new Intl.DateTimeFormat(locale, { ...options, timeZone });
  return {
    timeZone,
    year: format({ year: "numeric" }),
    dayOfYear: format({ day: "numeric", month: "short" }),
    fullDay: format({ dateStyle: "medium" }),
    timeOfDay: format({ hour: "2-digit", minute: "2-digit", timeZoneName: "short" }),
    // Swedish writes times as ISO 8601 does.
    typed: format({ dateStyle: "short", timeStyle: "short" }, "sv-SE"),
  };
}

/** Times are shown in the server's zone, since that is the one in which it reads dates. */
let formats = formatsIn("UTC");
/** How far the server's clock is ahead of the browser's. */
let skew = 0;
let minute = 0;

/** @param {string} now @param {string} zone */
export function setClock(now, zone) {
  skew = Date.parse(now) - Date.now();
  minute = Math.floor(Date.parse(now) / MINUTE);
  try {
    if (zone !== formats.timeZone) formats = formatsIn(zone);
  } catch {
    // The browser does not know that zone, and each time names the one that it is in.
  }
}

export const thisMinute = () => minute;

export const zoneName = () => formats.timeZone;

/** A fraction of a cent is not nothing. @param {number} amount */
export const dollars = (amount) =>
  (amount > 0 && amount < 0.095 ? fractions : cents).format(amount);

/** The items of a list with commas. One within braces belongs to its glob. @param {string} text */
export const listed = (text) =>
  text
    .split(/,(?![^{]*\})/)
    .map((item) => item.trim())
    .filter(Boolean);

/** @param {number} count */
export const number = (count) => whole.format(count);

/** "140k". @param {number} count */
export const compact = (count) => short.format(count).replace("K", "k");

/** @param {number} share From 0 to 1. */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** A tentative rule is never certain, however it rounds. @param {number} share */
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
  const isThisYear = formats.year.format(date) === formats.year.format(Date.now() + skew);
  return (isThisYear ? formats.dayOfYear : formats.fullDay).format(date);
}

/** @param {string} at */
export const clock = (at) => formats.timeOfDay.format(new Date(at));

/** @param {string} at */
export const moment = (at) => `${day(at)}, ${clock(at)}`;

/** @param {string} at */
const typed = (at) => formats.typed.format(new Date(at));

/** @param {string} at */
const isMidnight = (at) => typed(at).endsWith(" 00:00");

/** @param {string} at */
const justBefore = (at) => new Date(Date.parse(at) - 1).toISOString();

/** A start as the user would type it. @param {string} at */
export const typedStart = (at) => typed(at).replace(" 00:00", "");

/** An end at midnight is typed as the last day before it. @param {string} at */
export const typedEnd = (at) =>
  isMidnight(at) ? typed(justBefore(at)).replace(" 23:59", "") : typed(at);

/** @param {string} at */
export const ending = (at) => (isMidnight(at) ? day(justBefore(at)) : moment(at));

/** When a rule holds, or nothing if always. @param {{ starts: string | null, expires: string | null }} rule */
export const period = ({ starts, expires }) =>
  [
    starts && `from ${isMidnight(starts) ? day(starts) : moment(starts)}`,
    expires && `until ${ending(expires)}`,
  ]
    .filter(Boolean)
    .join(" ");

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
