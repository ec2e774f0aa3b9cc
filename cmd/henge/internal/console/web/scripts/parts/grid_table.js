import { fill, html } from "../dom.js";
import { count } from "../format.js";

/** @import { Row } from "./page_window.js" */

/** As in tables.css. */
export const rowHeight = 33;
const mostColumns = 100;
const numberWidth = 72;

/** The table in a grid. Its columns are all that it has met, and keep their widths, so nothing jumps as pages come and go. */
export class GridTable {
  /** @type {(Column & { width: number, numeric: boolean })[]} */
  columns = [];
  /** Set once a column has been left out. */
  cut = false;
  #head = html("tr");
  #body = html("tbody");
  element = html("table", { role: "presentation" }, html("thead", { role: "rowgroup" }, this.#head), this.#body);

  /**
   * @param {Page} page
   * @returns {boolean} whether it has new columns.
   */
  learn(page) {
    const before = this.columns.length;
    this.cut ||= page.moreColumns;
    page.columns.forEach((column, i) => {
      if (this.columns.some((known) => known.name === column.name)) return;
      const cells = page.rows.flatMap((row) => row.cells[i] ?? []);
      const longest = Math.max(column.name.length + (column.key ? 3 : 0), column.type.length, ...cells.map((cell) => cell.text.length));
      const numeric = cells.length > 0 && cells.every((cell) => cell.kind === "number");
      if (this.columns.length < mostColumns) this.columns.push({ ...column, numeric, width: Math.min(Math.max(longest * 8.2 + 28, 96), 340) });
      else this.cut = true;
    });
    if (this.columns.length > before) this.#drawHead();
    return this.columns.length > before;
  }

  #drawHead() {
    const headers = this.columns.map(({ name, type, key, width, numeric }) => {
      const about = html("span", { class: "type" }, key ? `key · ${type}` : type || "any");
      const header = html("th", { role: "columnheader", title: name, class: numeric && "number" }, html("span", { class: "name" }, name), about);
      header.style.width = `${width}px`;
      return header;
    });
    const first = html("th", { role: "columnheader", class: "place" }, "#");
    first.style.width = `${numberWidth}px`;
    this.#head.role = "row";
    fill(this.#head, first, ...headers, html("th", { "aria-hidden": "true" }));
    this.element.style.minWidth = `${this.columns.reduce((sum, column) => sum + column.width, numberWidth)}px`;
  }

  /**
   * Rows that stay are not touched, so the browser lays out only the new ones.
   * @param {Row[]} rows
   * @param {boolean} afresh
   */
  show(rows, afresh) {
    const wanted = new Set(rows.map((row) => (row.element = (!afresh && row.element) || this.#draw(row))));
    for (const old of [...this.#body.rows]) if (!wanted.has(old)) old.remove();
    let next = this.#body.firstElementChild;
    for (const element of wanted) {
      if (element === next) next = element.nextElementSibling;
      else this.#body.insertBefore(element, next);
    }
  }

  /** @param {Row} row */
  #draw(row) {
    const cells = this.columns.map(({ name, key }) => {
      const cell = row.cells.get(name);
      const classes = `${cell?.kind ?? "absent"}${key ? " key" : ""}${cell?.text === "" ? " blank" : ""}`;
      return html("td", { role: "gridcell", class: classes, title: cell && cell.text.length > 12 && cell.text }, cell?.text.replace(/\r\n?|\n/g, "↵"));
    });
    const place = html("td", { role: "rowheader", class: "place" }, count(row.number));
    return html("tr", { role: "row", id: `row-${row.number}`, "aria-rowindex": row.number + 1 }, place, ...cells, html("td", { "aria-hidden": "true" }));
  }
}
