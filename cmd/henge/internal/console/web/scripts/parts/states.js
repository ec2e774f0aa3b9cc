import { html } from "../dom.js";
import { capitalized, duration, plural } from "../format.js";
import { button } from "./controls.js";

/**
 * @param {"info" | "good" | "warning" | "bad"} tone
 * @param {Child[]} children
 */
export const notice = (tone, ...children) => html("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, ...children);

/**
 * @param {Failure} error
 * @param {() => unknown} [retry]
 */
export function failure(error, retry) {
  const text = html("span", { class: "message" }, capitalized(error.message));
  if (error.reason === "PERMISSION_DENIED") return notice("warning", html("strong", {}, "Not granted"), text);
  return notice(error.reason === "STOPPED" ? "warning" : "bad", text, retry && button("Try again", retry));
}

/**
 * @param {string} title
 * @param {string} advice
 * @param {Child[]} actions
 */
export const empty = (title, advice, ...actions) => html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, advice), ...actions);

export const loading = () => html("div", { class: "empty loading", role: "status" }, html("span", { class: "spinner" }), "Loading…");

/** @param {Receipt} receipt */
function cost({ priced, readUnits, writeUnits }) {
  const parts = [readUnits > 0 && plural(readUnits, "read unit"), writeUnits > 0 && plural(writeUnits, "write unit")];
  return priced ? parts.filter(Boolean).join(", ") || "0 units" : "No cost reported";
}

/**
 * What a result cost, how long it took, and its trace.
 * @param {Receipt | undefined} paid
 */
export function receipt(paid) {
  if (!paid) return null;
  const trace = /^https?:\/\//.test(paid.trace)
    ? html("a", { href: paid.trace, target: "_blank", rel: "noopener noreferrer" }, "Trace ↗")
    : html("span", { class: "hint", title: "The gateway exports no traces. Set OTEL_EXPORTER_OTLP_ENDPOINT and --jaeger-url." }, "Tracing is off");
  return html("span", { class: "receipt" }, html("span", { class: "cost" }, cost(paid)), html("span", {}, duration(paid.millis)), trace);
}
