import { fill, html, svg } from "../dom.js";
import { age, bytes, plural } from "../format.js";
import { colourOf, moveOf, nodeName } from "./listings.js";

// From the outside in: each range's repair age, its leader, and a lane for each node's replicas.
const radius = { label: 222, repair: 205, leader: 183, lanes: 162, hole: 104 };
const leaderWidth = 30;

/**
 * Returns a token's part of a turn, from the top. It needs no more than a double's digits.
 * @param {string} token
 */
const turnOf = (token) => Number(token) / 2 ** 64 + 0.5;

/**
 * @param {number} r
 * @param {number} turn
 */
const pointAt = (r, turn) => `${(r * Math.sin(2 * Math.PI * turn)).toFixed(2)} ${(-r * Math.cos(2 * Math.PI * turn)).toFixed(2)}`;

/**
 * @param {RangeStatus} status
 * @param {number} r
 * @param {number} width
 * @param {string} classes
 * @param {number} [margin] is left free at each end.
 */
function arc({ range }, r, width, classes, margin = 1) {
  const [first, last] = [turnOf(range.firstToken), turnOf(range.lastToken)];
  const gap = Math.min(margin / (2 * Math.PI * r), (last - first) / 5);
  const d = `M${pointAt(r, first + gap)}A${r} ${r} 0 ${last - first - 2 * gap > 0.5 ? 1 : 0} 1 ${pointAt(r, last - gap)}`;
  return svg("path", { d, class: `arc ${classes}`, "stroke-width": width });
}

/** @param {RangeStatus} status */
function freshnessOf({ repairAgeSeconds }) {
  if (repairAgeSeconds === undefined) return "nobody";
  return Number(repairAgeSeconds) < 3600 ? "good" : Number(repairAgeSeconds) < 86400 ? "warning" : "bad";
}

/**
 * @param {RangeStatus} status
 * @param {NodeStatus[]} nodes
 */
function drawRange(status, nodes) {
  const { nodes: holders, joining, leaving } = status.range;
  const lane = Math.min((radius.lanes - radius.hole) / nodes.length, 11);
  const replicas = nodes.map(({ name, up }, i) => {
    const role = name === joining ? "joining" : name === leaving ? "leaving" : "replica";
    const held = holders.includes(name) || role !== "replica";
    return held && arc(status, radius.lanes - (i + 0.5) * lane, lane * 0.7, `${colourOf(nodes, name)} ${role}${up ? "" : " down"}`, 0.05);
  });
  return svg("g", { class: "range" }, arc(status, radius.repair, 4, freshnessOf(status)), arc(status, radius.leader, leaderWidth, `leader ${colourOf(nodes, status.leader)}`), ...replicas);
}

/** @param {NodeStatus[]} nodes */
function keyOf(nodes) {
  const swatch = (/** @type {string} */ style, /** @type {string} */ label) => html("span", { class: "node" }, html("i", { class: `swatch ${style}` }), label);
  const datacenters = [...Map.groupBy(nodes, (node) => node.datacenter)].flatMap(([name, members]) => [
    html("h3", {}, name),
    ...members.map((node) => html("span", { class: node.up ? undefined : "gone" }, nodeName(nodes, node.name))),
  ]);
  return [
    ...datacenters,
    html("h3", {}, "Repaired (rim)"),
    swatch("good", "within an hour"),
    swatch("warning", "within a day"),
    swatch("bad", "longer ago"),
    swatch("nobody", "not yet"),
    html("p", { class: "hint" }, "Wide arcs are leaders, and thin ones replicas. Stripes are moves."),
  ];
}

/** A keyspace's ranges around the circle of tokens. One may be picked, which the middle then describes. */
export class Ring {
  #arcs = svg("g");
  #middle = html("div", { class: "middle" });
  #key = html("div", { class: "key" });
  #drawing = svg(
    "svg",
    { viewBox: "-212 -234 424 468", "aria-hidden": "true" },
    svg("text", { y: -radius.label + 4, "text-anchor": "middle" }, "2⁶³ | −2⁶³"),
    svg("text", { y: radius.label + 4, "text-anchor": "middle" }, "0"),
    this.#arcs,
  );
  #dial = html("div", { class: "dial", tabindex: 0, role: "group", "aria-label": "Token ring. Arrow keys pick a range." }, this.#drawing, this.#middle);
  #element = html("div", { class: "ring" }, this.#dial, this.#key);
  /** @type {RangeStatus[]} */
  #ranges = [];
  /** @type {NodeStatus[]} */
  #nodes = [];
  #picked = -1;

  constructor() {
    this.#dial.addEventListener("pointermove", (event) => {
      const box = this.#drawing.getBoundingClientRect();
      const [x, y] = [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
      const turn = (Math.atan2(x, -y) / (2 * Math.PI) + 1) % 1;
      const onRing = Math.hypot(x, y) > box.width / 4 && Math.hypot(x, y) < box.width / 2;
      this.#pick(onRing ? this.#ranges.findIndex(({ range }) => turn <= turnOf(range.lastToken)) : -1);
    });
    this.#dial.addEventListener("pointerleave", () => this.#pick(-1));
    this.#dial.addEventListener("blur", () => this.#pick(-1));
    this.#dial.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const from = this.#picked < 0 && step < 0 ? 0 : this.#picked;
      this.#pick((from + step + this.#ranges.length) % this.#ranges.length);
    });
  }

  /**
   * @param {RangeStatus[]} ranges
   * @param {NodeStatus[]} nodes
   */
  set(ranges, nodes) {
    [this.#ranges, this.#nodes] = [ranges, nodes];
    fill(this.#arcs, ...ranges.map((status) => drawRange(status, nodes)));
    fill(this.#key, ...keyOf(nodes));
    this.#middle.ariaLive = null;
    this.#describe();
    return this.#element;
  }

  /** @param {number} position is -1 for none. */
  #pick(position) {
    if (position === this.#picked) return;
    this.#picked = position;
    this.#middle.ariaLive = "polite";
    this.#describe();
  }

  #describe() {
    const status = this.#ranges[this.#picked];
    const line = (/** @type {Child} */ text) => html("span", { class: "hint" }, text);
    this.#arcs.classList.toggle("picking", status !== undefined);
    [...this.#arcs.children].forEach((group, i) => group.classList.toggle("picked", i === this.#picked));
    if (!status) {
      const size = this.#ranges.reduce((sum, range) => sum + Number(range.bytes), 0);
      return fill(this.#middle, html("strong", {}, this.#ranges[0].keyspace), line(plural(this.#ranges.length, "range")), line(bytes(size)));
    }
    fill(
      this.#middle,
      html("strong", {}, `Range ${this.#picked + 1}`),
      html("code", {}, status.range.firstToken),
      nodeName(this.#nodes, status.leader),
      line(`${plural(status.range.nodes.length, "replica")} of ${bytes(status.bytes)}`),
      line(`repaired ${age(status.repairAgeSeconds)}`),
      line(moveOf(status)),
    );
  }
}
