import { html, svg } from "../dom.js";
import { brief, clock, count } from "../format.js";
import { badge, listing } from "../parts/panels.js";
import { empty } from "../parts/states.js";

const shownKeys = 7;

/** @param {Limit} limit */
export function modeOf({ status: { capacity } }) {
  if (capacity?.autoScaled) return "auto scaled";
  return capacity?.provisioned ? "provisioned" : "on demand";
}

/** @param {Limit[]} limits */
const poolsOf = (limits) =>
  limits.flatMap((limit) =>
    Object.entries({ reads: limit.status.reads, writes: limit.status.writes }).flatMap(([units, pool]) =>
      pool ? { name: { table: units, keyspace: `quota's ${units}` }[limit.of] ?? `${limit.name}'s ${units}`, pool } : [],
    ),
  );

export function limitListing() {
  const table = listing("Limits", ["Limit", "#Allowed", "#Consumed", "#Throttled", "#Saved up"]);
  return (/** @type {Limit[]} */ limits) => {
    const rows = poolsOf(limits).map(({ name, pool }) => [name, count(pool.rate), brief(pool.consumed), brief(pool.throttled), brief(pool.balance)]);
    return rows.length > 0 ? table.set(rows) : empty("No limit", "The table is on demand. henge capacity set gives it one.");
  };
}

export function scalingListing() {
  const table = listing("Scaling decisions", ["Time", "Limit", "Change", "#From", "#To", "#Demand"]);
  return (/** @type {Limit[]} */ limits) => {
    const rows = poolsOf(limits)
      .flatMap(({ name, pool }) => pool.scalings.toReversed().map((scaling) => ({ name, ...scaling })))
      .sort((a, b) => Number(b.time) - Number(a.time))
      .map(({ name, time, fromRate, toRate, demand }) => [
        html("time", { title: new Date(Number(time) * 1000).toString() }, clock(Number(time))),
        name,
        Number(toRate) > Number(fromRate) ? badge("warning", "Up") : badge("good", "Down"),
        count(fromRate),
        count(toRate),
        brief(demand),
      ]);
    return rows.length > 0 ? table.set(rows) : empty("None yet", "An auto scaled table's changes of rate appear here.");
  };
}

/**
 * @param {HotKey[]} keys
 * @param {boolean} ofAllTables
 */
export function hotKeyBars(keys, ofAllTables) {
  const heat = (/** @type {HotKey} */ key) => key.readUnits + key.writeUnits + key.throttled;
  const hottest = keys.filter((key) => heat(key) >= 0.02).sort((a, b) => heat(b) - heat(a)).slice(0, shownKeys);
  if (hottest.length === 0) return empty("No hot keys", "No partition has been read or written lately. Scans count toward none.");
  const percent = (/** @type {number} */ units) => `${(100 * units) / heat(hottest[0])}%`;
  const rows = hottest.map((key) => {
    const bar = svg(
      "svg",
      { role: "img", "aria-label": `${brief(key.readUnits)} read, ${brief(key.writeUnits)} written, ${brief(key.throttled)} throttled` },
      svg("rect", { class: "accent", width: percent(key.readUnits), height: "100%" }),
      svg("rect", { class: "second", x: percent(key.readUnits), width: percent(key.writeUnits), height: "100%" }),
      svg("rect", { class: "bad", x: percent(key.readUnits + key.writeUnits), width: percent(key.throttled), height: "100%" }),
    );
    const name = html("span", { class: "name", title: `${key.keyspace}.${key.table}: ${key.key}` }, ofAllTables && html("span", { class: "hint" }, `${key.table} `), key.key);
    return html("li", {}, name, bar, html("strong", {}, (key.readUnits + key.writeUnits).toFixed(1)), html("span", { class: "hint", title: "Its share of the table's units" }, `${Math.round(100 * key.share)}%`));
  });
  const legend = Object.entries({ accent: "Reads", second: "Writes", bad: "Throttled" }).map(([style, name]) => html("span", {}, html("i", { class: `swatch ${style}` }), name));
  return html("div", { class: "chart" }, html("ol", { class: "bars" }, ...rows), html("div", { class: "legend" }, ...legend));
}
