const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | string} n */
export const count = (n) => exact.format(Number(n));

/** @param {number} n */
export const brief = (n) => compact.format(n > 0 && n < 1 ? Math.round(n * 1000) / 1000 : n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number | string} size */
export function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(Math.max(Number(size), 1)) / 10), 4);
  return `${count(Number(size) / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @param {number} millis */
export const duration = (millis) => (millis < 1000 ? `${brief(millis)} ms` : `${brief(millis / 1000)} s`);

/** @param {number | string | undefined} seconds */
export function age(seconds) {
  if (seconds === undefined) return "not yet";
  const n = Number(seconds);
  if (n < 120) return `${n} s ago`;
  if (n < 7200) return `${Math.floor(n / 60)} min ago`;
  return n < 172800 ? `${Math.floor(n / 3600)} h ago` : `${Math.floor(n / 86400)} days ago`;
}

/** @param {number} seconds since 1970 */
export const clock = (seconds, withSeconds = true) =>
  new Date(seconds * 1000).toLocaleTimeString("en-GB", { timeStyle: withSeconds ? "medium" : "short" });

/** @param {string} text */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Splits a list of columns at its commas. A name that has a comma goes in backticks, as in a filter.
 * @param {string} text
 */
export const names = (text) =>
  [...text.matchAll(/\s*`([^`]*)`|([^,]+)/g)].map(([, quoted, bare]) => quoted ?? bare.trim()).filter((name) => name !== "");
