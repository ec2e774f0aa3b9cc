import { html } from "../dom.js";
import { age, bytes, count } from "../format.js";
import { badge, listing } from "../parts/panels.js";

const colours = 8;
const mostListed = 256;

/**
 * Returns the class that gives a node its colour.
 * @param {NodeStatus[]} nodes
 * @param {string} name
 */
export function colourOf(nodes, name) {
  const place = nodes.findIndex((node) => node.name === name);
  return place < 0 ? "nobody" : `node-${place % colours}`;
}

/**
 * @param {NodeStatus[]} nodes
 * @param {string} name
 */
export const nodeName = (nodes, name) => html("span", { class: "node" }, html("i", { class: `swatch ${colourOf(nodes, name)}` }), name || "none");

/** @param {RangeStatus} status */
export const isMoving = ({ range }) => range.joining !== "" || range.leaving !== "";

/** @param {RangeStatus} status */
export function moveOf({ range: { joining, leaving }, unsettled }) {
  if (joining && leaving) return `${leaving} → ${joining}`;
  if (joining || leaving) return joining ? `adding ${joining}` : `dropping ${leaving}`;
  return unsettled ? "waiting to move" : "";
}

/** @param {NodeStatus} node */
function conditionOf(node) {
  const state = { NODE_STATE_ABSENT: "Absent", NODE_STATE_LEAVING: "Leaving", NODE_STATE_LOST: "Lost" }[node.state];
  return html(
    "span",
    { class: "row" },
    node.up ? badge("good", "Up") : badge("bad", "Down"),
    state && badge("warning", state),
    node.diskFull && badge("bad", "Disk full"),
    node.damaged && badge("bad", "Damaged"),
    node.cannotReach.length > 0 && badge("warning", `Cannot reach ${node.cannotReach.join(", ")}`),
  );
}

export function nodeListing() {
  const table = listing("Storage nodes", ["Node", "State", "Datacenter", "Rack", "Address", "#Replicas", "#Leads", "#Data", "#Disk", "#Hints"]);
  return (/** @type {NodeStatus[]} */ nodes) =>
    table.set(
      nodes.map((node) => [
        nodeName(nodes, node.name),
        conditionOf(node),
        node.datacenter,
        node.rack,
        html("code", {}, node.address),
        count(node.replicas),
        ...[count(node.leaders), bytes(node.dataBytes), bytes(node.diskBytes), count(node.hints)].map((figure) => (node.up ? figure : "–")),
      ]),
    );
}

export function moveListing() {
  const table = listing("Moves", ["Keyspace", "#First token", "Move", "Copied", "#Size"]);
  return (/** @type {RangeStatus[]} */ moving) =>
    table.set(
      moving.map((status) => [
        status.keyspace,
        html("code", {}, status.range.firstToken),
        moveOf(status),
        status.range.joining !== "" && html("progress", { max: Math.max(Number(status.bytes), 1), value: status.movedBytes, "aria-label": "Copied" }),
        bytes(status.bytes),
      ]),
    );
}

export function rangeListing() {
  const table = listing("Ranges", ["#First token", "Leader", "Replicas", "#Size", "#Repaired", "Move"]);
  /**
   * @param {RangeStatus[]} ranges
   * @param {NodeStatus[]} nodes
   */
  return (ranges, nodes) => {
    /** @type {Child[][]} */
    const rows = ranges.slice(0, mostListed).map((status) => [
      html("code", {}, status.range.firstToken),
      nodeName(nodes, status.leader),
      status.range.nodes.join(", "),
      bytes(status.bytes),
      age(status.repairAgeSeconds),
      moveOf(status),
    ]);
    if (ranges.length > mostListed) rows.push([`and ${count(ranges.length - mostListed)} more, in the ring`]);
    return table.set(rows);
  };
}
