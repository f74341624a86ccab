// Numbers, times and messages, as people read them.

const DAY = { day: "numeric", month: "short", year: "numeric" };
const MOMENT = { ...DAY, hour: "2-digit", minute: "2-digit" };
const days = new Intl.DateTimeFormat("en-GB", { ...DAY, timeZone: "UTC" });
const moments = new Intl.DateTimeFormat("en-GB", { ...MOMENT, timeZone: "UTC" });
const localMoments = new Intl.DateTimeFormat("en-GB", MOMENT);

// What was said keeps its speaker's clock, so that its day is the one in the recalled context.
const wallClock = (iso) => new Date(`${iso.slice(0, 19)}Z`);
export const day = (iso) => days.format(wallClock(iso));
export const moment = (iso) => moments.format(wallClock(iso));

/** An ISO day, month or year. */
export function calendar(date) {
  const shown = day(`${`${date}-01-01`.slice(0, 10)}T00:00:00`).split(" ");
  return shown.slice(-date.split("-").length).join(" ");
}

/** What the server did is shown by the reader's clock. */
export const localMoment = (iso) => localMoments.format(new Date(iso));

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text) => capital(text) + (/[.!?]$/.test(text) ? "" : ".");
export const initial = (name) => ([...name.trim()][0] ?? "?").toUpperCase();

/** "ana" and "ana " are two users, so a space that would not show gets a mark. */
export const visibleId = (id) => id.replace(/^\s+|\s+$|\s{2,}/g, (spaces) => "␣".repeat(spaces.length));

export function shorten(text, most) {
  const characters = [...text.slice(0, 2 * most + 2)];
  return characters.length > most
    ? `${characters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : text;
}
