import { fill, html, svg } from "../dom.js";
import { clock } from "../format.js";

const margin = { left: 56, right: 12, top: 10, bottom: 22 };

/** @typedef {{ name: string, style: string, area?: boolean, rare?: boolean, values: (number | null)[] }} Line one value for each step. A rare one is not drawn along zero. */
/** @typedef {{ since: number, step: number, lines: Line[], marks?: number[] }} Plot marks are times to point out. */

/**
 * Returns a value for each step of a series.
 * @param {Series} series
 * @param {(point: Point) => number | null} pick
 * @param {number | null} idle is for a step in which nothing happened.
 */
export function valuesOf({ since, until, step, points }, pick, idle = 0) {
  const byTime = new Map(points.map((point) => [point.time, pick(point)]));
  return Array.from({ length: (until - since) / step }, (_, i) => byTime.get(since + i * step) ?? idle);
}

/**
 * Returns the least round distance between grid lines of which four reach the peak.
 * @param {number} peak
 */
function gridStep(peak) {
  const power = 10 ** Math.floor(Math.log10(peak / 4));
  return power * ([1, 1.5, 2, 2.5, 3, 4, 5, 7.5].find((factor) => 4 * factor * power >= peak) ?? 10);
}

/** Lines over time. The pointer or the arrow keys pick a moment, whose values the legend then shows. */
export class Chart {
  #drawing = svg("svg", { "aria-hidden": "true" });
  #legend = html("div", { class: "legend" });
  #frame = html("div", { class: "frame" }, this.#drawing);
  /** @type {Plot} */
  #plot = { since: 0, step: 1, lines: [] };
  /** @type {number | undefined} The time that is picked. */
  #picked;
  #format;

  /**
   * @param {string} label
   * @param {(value: number) => string} format
   */
  constructor(label, format) {
    this.#format = format;
    this.element = html("div", { class: "chart", tabindex: 0, role: "group", "aria-label": `${label}. Arrow keys pick a moment.` }, this.#frame, this.#legend);
    new ResizeObserver(() => this.#draw()).observe(this.#frame);
    this.#frame.addEventListener("pointermove", (event) => {
      const { left, width } = this.#frame.getBoundingClientRect();
      this.#pick(Math.round(((event.clientX - left - margin.left) / (width - margin.left - margin.right)) * this.#last));
    });
    this.#frame.addEventListener("pointerleave", () => this.#pick(undefined));
    this.element.addEventListener("blur", () => this.#pick(undefined));
    this.element.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
      if (move === undefined) return;
      event.preventDefault();
      this.#pick(this.#position + move * (event.shiftKey ? 10 : 1));
    });
  }

  /** @param {Plot} plot */
  set(plot) {
    this.#plot = plot;
    this.#draw();
    return this.element;
  }

  get #last() {
    return (this.#plot.lines[0]?.values.length ?? 0) - 1;
  }

  get #position() {
    const { since, step } = this.#plot;
    return this.#picked === undefined ? this.#last : Math.min(Math.max(Math.round((this.#picked - since) / step), 0), this.#last);
  }

  /** @param {number | undefined} position */
  #pick(position) {
    this.#picked = position === undefined ? undefined : this.#plot.since + Math.min(Math.max(position, 0), this.#last) * this.#plot.step;
    this.#legend.ariaLive = position === undefined ? null : "polite";
    this.#draw();
  }

  #draw() {
    const { since, step, lines, marks = [] } = this.#plot;
    const { clientWidth: width, clientHeight: height } = this.#frame;
    const [last, position] = [this.#last, this.#position];
    if (last < 1 || width === 0) return;
    const unit = gridStep(Math.max(...lines.flatMap((line) => line.values.map((value) => value ?? 0))) || 4);
    const [floor, right] = [height - margin.bottom, width - margin.right];
    const x = (/** @type {number} */ i) => (margin.left + (i / last) * (right - margin.left)).toFixed(1);
    const y = (/** @type {number} */ value) => (floor - (value / (4 * unit)) * (floor - margin.top)).toFixed(1);

    const levels = [0, 1, 2, 3, 4].flatMap((n) => [
      svg("path", { class: "rule", d: `M${margin.left} ${y(n * unit)}H${right}` }),
      svg("text", { x: margin.left - 8, y: y(n * unit), dy: "0.32em", "text-anchor": "end" }, this.#format(n * unit)),
    ]);
    const every = [60, 120, 600, 1200, 3600, 14400].find((seconds) => (seconds / step / last) * width > 70) ?? 28800;
    const times = lines[0].values.flatMap((_, i) =>
      (since + i * step) % every === 0 && Number(x(i)) < right - 8 ? svg("text", { x: x(i), y: height - 5, "text-anchor": "middle" }, clock(since + i * step, false)) : [],
    );
    const paths = lines.flatMap(({ style, area, rare, values: all }) => {
      const values = rare ? all.map((value, i) => (value || all[i - 1] || all[i + 1] ? value : null)) : all;
      // A value alone between gaps is a stroke of no length, which its round cap shows.
      const d = values.map((value, i) => (value === null ? "" : (values[i - 1] ?? null) === null ? `M${x(i)} ${y(value)}h0` : `L${x(i)} ${y(value)}`)).join("");
      return [area && svg("path", { class: `area ${style}`, d: `${d}V${floor}H${margin.left}Z` }), svg("path", { class: `line ${style}`, d })];
    });
    const flags = marks.filter((time) => time >= since).map((time) => svg("path", { class: "mark", d: `M${x(Math.min((time - since) / step, last))} ${floor - 7}l4 7h-8z` }));
    const cursor = this.#picked !== undefined && svg("path", { class: "cursor", d: `M${x(position)} ${margin.top}V${floor}` });
    fill(this.#drawing, ...levels, ...times, ...paths, ...flags, cursor);

    const entries = lines.map(({ name, style, values }) => {
      const value = values[position];
      return html("span", {}, html("i", { class: `swatch ${style}` }), name, html("strong", {}, value === null ? "–" : this.#format(value)));
    });
    fill(this.#legend, ...entries, html("span", { class: "push hint" }, clock(since + position * step, step === 1)));
  }
}
