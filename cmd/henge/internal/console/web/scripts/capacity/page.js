import { poll } from "../api.js";
import { fill, html } from "../dom.js";
import { choice } from "../parts/controls.js";
import { heading, Panel } from "../parts/panels.js";
import { tableList } from "../parts/table_list.js";
import { capacityCharts } from "./charts.js";
import { hotKeyBars, limitListing, modeOf, scalingListing } from "./listings.js";

// The first is told by the gateways each second. The others are minutes of the ledger.
const spans = { 0: "5 minutes", 60: "1 hour", 1440: "24 hours" };

/** @type {View} */
export function capacityPage(main, path, signal) {
  const [keyspace = "", table = ""] = path;
  const named = { keyspace, table };
  const list = tableList("capacity", path);
  const charts = capacityCharts();
  const hot = new Panel("Hot keys", "Partitions by units a second, over about the last minute.");
  const limits = new Panel("Limits", "In units a second. The charts do not show earlier settings.");
  const scalings = new Panel("Scaling decisions", "The latest first. The charts mark them with ▲.");
  const [showLimits, showScalings] = [limitListing(), scalingListing()];
  const about = html("span", {}, table ? keyspace : "What all gateways have charged. Choose a table to see its limits.");
  const span = choice("Time", "span", spans, watchActivity);
  let watching = new AbortController();

  function watchActivity() {
    watching.abort();
    watching = new AbortController();
    const minutes = Number(span.value());
    void poll("activity", { ...named, minutes }, AbortSignal.any([signal, watching.signal]), charts.setActivity, minutes > 0 ? 30_000 : 2000);
  }

  fill(
    main,
    list.element,
    html(
      "div",
      { class: "area" },
      heading(table || "Capacity", about, span.element),
      html("div", { class: "halves" }, ...charts.elements, hot.element),
      table !== "" && html("div", { class: "halves" }, limits.element, scalings.element),
    ),
  );
  void list.load();
  watchActivity();
  void poll("hot-keys", named, signal, ({ result, error }) => (error ? hot.fail(error) : hot.show(hotKeyBars(result.keys, table === ""))));
  if (table === "") return;
  void poll("limits", named, signal, (/** @type {Outcome<Limit[]>} */ { result, error }) => {
    if (error) return [limits, scalings].forEach((panel) => panel.fail(error));
    fill(about, `${keyspace} · ${modeOf(result[0])} · what all gateways have charged, with its indexes`);
    charts.setLimit(result[0]);
    limits.show(showLimits(result));
    scalings.show(showScalings(result));
  });
}
