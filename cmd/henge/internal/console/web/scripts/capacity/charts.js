import { brief } from "../format.js";
import { Chart, valuesOf } from "../parts/chart.js";
import { Panel } from "../parts/panels.js";

/**
 * Returns the rate that a pool allowed at a time. Only auto scaling's changes are recorded, and only its latest.
 * @param {Pool} pool
 * @param {number} time
 */
const rateAt = (pool, time) => Number(pool.scalings.find((scaling) => Number(scaling.time) > time)?.fromRate ?? pool.rate);

/**
 * @param {string} title
 * @param {string} about
 */
const chartPanel = (title, about) => ({ panel: new Panel(title, about), chart: new Chart(title, brief) });

/** Units consumed against those allowed, and throttled requests. */
export function capacityCharts() {
  const reads = chartPanel("Reads", "Read units a second.");
  const writes = chartPanel("Writes", "Write units a second.");
  const throttles = chartPanel("Throttles", "Requests a second that were refused for lack of capacity.");
  /** @type {Series | undefined} */
  let series;
  /** @type {Limit["status"]} */
  let limit = {};

  /**
   * @param {Series} shown
   * @param {"readUnits" | "writeUnits"} units
   * @param {Pool | undefined} pool
   */
  function plotOf(shown, units, pool) {
    const consumed = valuesOf(shown, (point) => point[units] / shown.step);
    /** @type {import("../parts/chart.js").Line[]} */
    const lines = [{ name: "Consumed", style: units === "readUnits" ? "accent" : "second", area: true, values: consumed }];
    const provisioned = limit.capacity?.provisioned ?? limit.capacity?.autoScaled;
    if (pool) lines.push({ name: provisioned ? "Provisioned" : "Ceiling", style: "limit", values: consumed.map((_, i) => rateAt(pool, shown.since + i * shown.step)) });
    return { ...shown, lines, marks: pool?.scalings.map((scaling) => Number(scaling.time)) };
  }

  function draw() {
    const shown = series;
    if (!shown) return;
    reads.panel.show(reads.chart.set(plotOf(shown, "readUnits", limit.reads)));
    writes.panel.show(writes.chart.set(plotOf(shown, "writeUnits", limit.writes)));
    const values = valuesOf(shown, (point) => point.throttled / shown.step);
    throttles.panel.show(throttles.chart.set({ ...shown, lines: [{ name: "Throttled", style: "bad", area: true, values }] }));
  }

  const panels = [reads.panel, writes.panel, throttles.panel];
  return {
    elements: panels.map((panel) => panel.element),
    /** @param {Outcome<Series>} outcome */
    setActivity({ result, error }) {
      series = error ? undefined : result;
      if (error) panels.forEach((panel) => panel.fail(error));
      draw();
    },
    /** @param {Limit} own */
    setLimit(own) {
      limit = own.status;
      draw();
    },
  };
}
