import { fill, html } from "../dom.js";
import { failure, loading } from "./states.js";

/**
 * @param {string} title
 * @param {Child} about
 * @param {Child[]} actions
 */
export const heading = (title, about, ...actions) =>
  html("div", { class: "heading" }, html("div", {}, html("h1", {}, title), html("p", { class: "hint" }, about)), html("div", { class: "row" }, ...actions));

/** A card whose content is polled. After a failure it keeps what it last showed, and says that it is old. */
export class Panel {
  #problem = html("div", { class: "slot" });
  #body = html("div", { class: "panel-body" }, loading());
  #shown = false;

  /**
   * @param {string} title
   * @param {string} about
   * @param {Child[]} actions
   */
  constructor(title, about, ...actions) {
    const head = html("header", {}, html("div", {}, html("h2", {}, title), about !== "" && html("p", { class: "hint" }, about)), ...actions);
    this.element = html("section", { class: "card panel", "aria-label": title }, head, this.#problem, this.#body);
  }

  /** @param {HTMLElement} content is left in place if it is there already, so that it keeps the focus. */
  show(content) {
    this.#shown = true;
    this.#body.classList.remove("stale");
    fill(this.#problem);
    if (this.#body.firstChild !== content) fill(this.#body, content);
  }

  /** @param {Failure} error */
  fail(error) {
    this.#body.classList.add("stale");
    if (!this.#shown) fill(this.#body);
    const next = failure(error);
    if (next.textContent !== this.#problem.textContent) fill(this.#problem, next);
  }
}

/** @param {string} label */
export function tile(label) {
  const figure = html("strong", {}, "–");
  const detail = html("span", { class: "hint" }, "\u00a0");
  const element = html("div", { class: "card tile" }, html("span", { class: "label" }, label), figure, detail);
  /**
   * @param {string} value
   * @param {string} about
   */
  const set = (value, about, worrying = false) => {
    fill(figure, value);
    fill(detail, about);
    element.classList.toggle("worrying", worrying);
  };
  return { element, set };
}

/**
 * @param {"good" | "warning" | "bad" | "plain"} tone
 * @param {string} text
 */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);

/**
 * A table that keeps its place when its rows are replaced.
 * @param {string} label
 * @param {string[]} headers begin with # for numbers.
 */
export function listing(label, headers) {
  const classes = headers.map((header) => (header.startsWith("#") ? "number" : undefined));
  const head = html("tr", {}, ...headers.map((header, i) => html("th", { scope: "col", class: classes[i] }, header.replace("#", ""))));
  const body = html("tbody");
  const element = html("div", { class: "listing", tabindex: 0, role: "group", "aria-label": label }, html("table", {}, html("thead", {}, head), body));
  /** @param {Child[][]} rows */
  const set = (rows) => {
    fill(body, ...rows.map((row) => html("tr", {}, ...row.map((cell, i) => html("td", { class: classes[i] }, cell)))));
    return element;
  };
  return { set };
}
