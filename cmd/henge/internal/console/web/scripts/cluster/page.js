import { poll } from "../api.js";
import { fill, html } from "../dom.js";
import { age, brief, bytes, capitalized, count, duration, plural } from "../format.js";
import { Chart, valuesOf } from "../parts/chart.js";
import { select } from "../parts/controls.js";
import { heading, Panel, tile } from "../parts/panels.js";
import { empty, notice } from "../parts/states.js";
import { isMoving, moveListing, nodeListing, rangeListing } from "./listings.js";
import { Ring } from "./ring.js";

const coverage = "Reads, writes and statements of all gateways, through every door";

/**
 * @param {AbortSignal} signal
 * @param {ReturnType<typeof tile>} rate
 */
function trafficPanels(signal, rate) {
  const throughput = new Panel("Throughput", `${coverage}, each second.`);
  const latency = new Panel("Latency", "The time that gateways took over the same requests. Streams are left out.");
  const requests = new Chart("Throughput", brief);
  const times = new Chart("Latency", duration);
  void poll("activity", {}, signal, (/** @type {Outcome<Series>} */ { result: series, error }) => {
    if (error) return [throughput, latency].forEach((panel) => panel.fail(error));
    const served = valuesOf(series, (point) => point.requests);
    const failed = valuesOf(series, (point) => point.failures);
    const millis = (/** @type {"p50Micros" | "p99Micros"} */ name) => valuesOf(series, (point) => point[name] / 1000 || null, null);
    throughput.show(requests.set({ ...series, lines: [
      { name: "Requests", style: "accent", area: true, values: served },
      { name: "Failed or refused", style: "bad", rare: true, values: failed },
    ] }));
    latency.show(times.set({ ...series, lines: [
      { name: "99th percentile", style: "second", values: millis("p99Micros") },
      { name: "Median", style: "accent", values: millis("p50Micros") },
    ] }));
    rate.set(brief(served.slice(-5).reduce((/** @type {number} */ sum, n) => sum + (n ?? 0), 0) / 5), "over the last 5 s");
  });
  return html("div", { class: "stack" }, throughput.element, latency.element);
}

function summary() {
  const tiles = { nodes: tile("Nodes up"), rate: tile("Requests a second"), ranges: tile("Ranges"), moves: tile("Moves"), hints: tile("Hints"), repair: tile("Oldest repair") };
  /** @param {Status} status */
  const set = ({ nodes, ranges }) => {
    const total = (/** @type {string[]} */ figures) => figures.reduce((sum, figure) => sum + Number(figure), 0);
    const up = nodes.filter((node) => node.up).length;
    const hints = total(nodes.map((node) => node.hints));
    const waiting = ranges.filter((range) => range.unsettled && !isMoving(range)).length;
    const ages = ranges.flatMap((range) => range.repairAgeSeconds ?? []).map(Number);
    tiles.nodes.set(`${up} of ${nodes.length}`, `in ${plural(new Set(nodes.map((node) => node.datacenter)).size, "datacenter")}`, up < nodes.length);
    tiles.ranges.set(count(ranges.length), `${bytes(total(ranges.map((range) => range.bytes)))} in one copy`);
    tiles.moves.set(count(ranges.filter(isMoving).length), waiting > 0 ? `${count(waiting)} waiting` : "none waiting");
    tiles.hints.set(count(hints), hints > 0 ? `${bytes(total(nodes.map((node) => node.hintBytes)))} to deliver` : "no missed writes", hints > 0);
    tiles.repair.set(age(ages.length > 0 ? ages.reduce((a, b) => Math.max(a, b)) : undefined), `${count(ages.length)} of ${count(ranges.length)} repaired`);
  };
  return { element: html("div", { class: "tiles" }, ...Object.values(tiles).map((each) => each.element)), rate: tiles.rate, set };
}

/** @param {Status} status */
const troubles = ({ etcdUp, repairers, meters }) =>
  [
    !etcdUp && "etcd does not answer. Reads and writes go on; changes to the schema and the ring wait.",
    etcdUp && repairers === 0 && "No repair service is running.",
    etcdUp && meters === 0 && "No metering service is running.",
  ].filter((text) => text !== false);

/** @type {View} */
export function clusterPage(main, _path, signal) {
  const keyspace = select({}, { "aria-label": "Keyspace", name: "keyspace" });
  const panels = {
    ring: new Panel("Token ring", "Point at a range, or use the arrow keys.", keyspace),
    nodes: new Panel("Storage nodes", ""),
    moves: new Panel("Moves", ""),
    ranges: new Panel("Ranges", "Those of the keyspace that the ring shows."),
  };
  const [tiles, ring, nodes, moves, ranges] = [summary(), new Ring(), nodeListing(), moveListing(), rangeListing()];
  const warnings = html("div", { class: "slot" });
  /** @type {Status | undefined} */
  let status;

  function show() {
    if (!status) return;
    const names = [...new Set(status.ranges.map((range) => range.keyspace))];
    if (names.join() !== [...keyspace.options].map((option) => option.value).join()) {
      const chosen = keyspace.value || "main";
      fill(keyspace, ...names.map((name) => html("option", { selected: name === chosen }, name)));
    }
    // A node's place here is its colour, and its lane in the ring.
    const ordered = status.nodes.toSorted((a, b) => a.datacenter.localeCompare(b.datacenter) || a.name.localeCompare(b.name, "en", { numeric: true }));
    const shown = status.ranges.filter((range) => range.keyspace === keyspace.value);
    const moving = status.ranges.filter(isMoving);
    const none = () => empty("No keyspace yet", "Run henge keyspace create main, and its ranges appear here.");
    tiles.set(status);
    keyspace.hidden = names.length === 0;
    panels.ring.show(shown.length > 0 ? ring.set(shown, ordered) : none());
    panels.nodes.show(ordered.length > 0 ? nodes(ordered) : empty("No storage node yet", "Start one with henge storage."));
    panels.moves.element.hidden = moving.length === 0;
    panels.moves.show(moves(moving));
    panels.ranges.show(shown.length > 0 ? ranges(shown, ordered) : none());
    if (troubles(status).join("") !== warnings.textContent) fill(warnings, ...troubles(status).map((text) => notice("warning", text)));
  }

  keyspace.hidden = panels.moves.element.hidden = true;
  keyspace.addEventListener("change", show);
  const title = heading("Cluster", "Live, every 2 seconds.");
  fill(main, title, warnings, tiles.element, html("div", { class: "halves" }, panels.ring.element, trafficPanels(signal, tiles.rate)));
  main.append(panels.nodes.element, panels.moves.element, panels.ranges.element);
  void poll("status", {}, signal, ({ result, error }) => {
    if (error?.reason === "PERMISSION_DENIED") return fill(main, title, html("div", { class: "card" }, empty("This page needs the monitor grant on the cluster", `${capitalized(error.message)}. The tables that you may use are under Data.`)));
    if (error) return Object.values(panels).forEach((panel) => panel.fail(error));
    status = result;
    show();
  });
}
