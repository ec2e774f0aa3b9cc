import { fill, html } from "../dom.js";
import { count, plural } from "../format.js";
import { button } from "./controls.js";
import { GridTable, rowHeight } from "./grid_table.js";
import { PageWindow } from "./page_window.js";
import { failure, loading, receipt } from "./states.js";

/** @import { Row } from "./page_window.js" */

// More is read within so many pixels of either end.
const nearEnd = 20 * rowHeight;
// A filter that finds little would read, and pay for, a whole table unasked.
const shortPagesUnasked = 20;
const shortPage = 10;

/** Rows that are read as the user scrolls, in either direction. Arrow keys choose one, and Enter opens it. */
export class Grid {
  #window = new PageWindow();
  #table = new GridTable();
  #state = html("div", { class: "state" });
  #scroller = html("div", { class: "scroller", tabindex: 0, role: "grid", "aria-label": "Rows", "aria-rowcount": -1 }, this.#table.element);
  #extent = html("span", { class: "extent", role: "status" });
  #receipt = html("span");
  element = html("div", { class: "grid" }, this.#scroller, this.#state, html("footer", {}, this.#extent, this.#receipt));

  /** @type {Receipt | undefined} The cost of all pages so far, with the last one's time and trace. */
  #paid;
  #active = 1;
  #reading = false;
  /** Set after a failure or a pause, until the user asks for more. */
  #halted = false;
  #read;
  #whenEmpty;

  /**
   * @param {(token: string) => Promise<Outcome<Page | null>>} read
   * @param {(columns: number) => HTMLElement} whenEmpty
   * @param {(row: Row) => void} [open]
   */
  constructor(read, whenEmpty, open) {
    this.#read = read;
    this.#whenEmpty = whenEmpty;
    this.element.classList.toggle("openable", open !== undefined);
    this.#scroller.addEventListener("scroll", () => this.#fill(), { passive: true });
    this.#scroller.addEventListener("click", (event) => {
      const row = this.#window.rows.find((each) => event.target instanceof Node && each.element?.contains(event.target));
      if (row) this.#activate(row.number);
      if (row && getSelection()?.isCollapsed) open?.(row);
    });
    this.#scroller.addEventListener("keydown", (event) => {
      const screenful = Math.floor(this.#scroller.clientHeight / rowHeight) - 2;
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: screenful, PageUp: -screenful, End: Infinity, Home: -Infinity }[event.key];
      const row = this.#window.rows.find((each) => each.number === this.#active);
      if (step !== undefined) this.#move(step);
      else if (event.key === "Enter" && row) open?.(row);
      else return;
      event.preventDefault();
    });
  }

  start() {
    fill(this.#state, loading());
    this.#draw(false);
    return this.#fill();
  }

  /**
   * Reads a row's page again, and stays where it is.
   * @param {Row} row
   */
  async refresh(row) {
    const top = this.#scroller.scrollTop;
    this.#window.forgetFrom(row);
    await this.#fill(true);
    this.#scroller.scrollTop = top;
  }

  /** @param {number} step */
  #move(step) {
    const rows = this.#window.rows;
    const row = rows[Math.min(Math.max(rows.findIndex((each) => each.number === this.#active) + step, 0), rows.length - 1)];
    if (!row) return;
    this.#activate(row.number);
    const left = this.#scroller.scrollLeft;
    row.element?.scrollIntoView({ block: "nearest" });
    this.#scroller.scrollLeft = left;
  }

  /** @param {number} number */
  #activate(number) {
    this.#active = number;
    this.#scroller.setAttribute("aria-activedescendant", `row-${number}`);
    for (const row of this.#window.rows) row.element?.classList.toggle("active", row.number === number);
  }

  /** Reads pages until neither end is near, or at least one if it is asked to. */
  async #fill(asked = false) {
    if (this.#reading || (this.#halted && !asked)) return;
    this.#reading = true;
    this.#halted = false;
    for (let first = true, short = 0; !this.#halted && this.element.isConnected; first = false) {
      const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
      const { next, previous } = this.#window;
      const below = (asked && first) || scrollHeight - scrollTop - clientHeight < nearEnd ? next : undefined;
      const place = previous && scrollTop < nearEnd && !below ? previous : below;
      if (!place) break;
      if (short === shortPagesUnasked) this.#halt(button("Keep searching", () => this.#fill(true)));
      else short = (await this.#readPage(place, place === below)) < shortPage ? short + 1 : 0;
    }
    this.#reading = false;
  }

  /** @param {HTMLElement} why */
  #halt(why) {
    this.#halted = true;
    fill(this.#state, why);
  }

  /**
   * @param {import("./page_window.js").Place} place
   * @param {boolean} below
   * @returns {Promise<number>} how many rows it had.
   */
  async #readPage(place, below) {
    this.element.ariaBusy = "true";
    const { result: page, error, receipt: paid } = await this.#read(place.token);
    this.element.ariaBusy = null;
    this.#pay(paid);
    if (error || !page) {
      // The first page may be a write's, which only its own form should repeat.
      if (error) this.#halt(failure(error, place.token === "" && below ? undefined : () => this.#fill(true)));
      return 0;
    }
    const top = this.#scroller.scrollTop;
    const shift = below ? -this.#window.append(place, page) : (this.#window.prepend(place, page), page.rows.length);
    this.#draw(this.#table.learn(page));
    this.#scroller.scrollTop = top + shift * rowHeight;
    fill(this.#state, this.#window.rows.length === 0 && (this.#window.next ? loading() : this.#whenEmpty(this.#table.columns.length)));
    return page.rows.length;
  }

  /** @param {Receipt | undefined} more */
  #pay(more) {
    if (!more) return;
    const { priced = false, readUnits = 0, writeUnits = 0 } = this.#paid ?? {};
    this.#paid = { ...more, priced: priced || more.priced, readUnits: readUnits + more.readUnits, writeUnits: writeUnits + more.writeUnits };
    fill(this.#receipt, receipt(this.#paid));
  }

  /** @param {boolean} afresh */
  #draw(afresh) {
    const { rows, next } = this.#window;
    const last = rows.at(-1)?.number ?? 0;
    this.#table.show(rows, afresh);
    this.element.classList.toggle("bare", rows.length === 0);
    this.#activate(Math.min(Math.max(this.#active, rows[0]?.number ?? 1), Math.max(last, 1)));
    const cut = this.#table.cut ? ` · the first ${this.#table.columns.length} columns` : "";
    fill(this.#extent, last > 0 && (next ? `${count(last)} rows so far · scroll for more` : plural(last, "row")) + cut);
  }
}
