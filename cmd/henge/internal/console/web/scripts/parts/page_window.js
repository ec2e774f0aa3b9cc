// So many rows are held, and the way back over so many pages. Scrolling on has no limit.
const keptRows = 500;
const keptTokens = 10_000;

/** @typedef {{ number: number, key: string, cells: Map<string, Cell>, element?: HTMLElement }} Row */
/** @typedef {{ token: string, first: number }} Place where a page begins, and its first row's number. */
/** @typedef {Place & { rows: Row[] }} Held */

/**
 * @param {Place} place
 * @param {Page} page
 * @returns {Held}
 */
function hold(place, page) {
  const rows = page.rows.map(({ key, cells }, i) => ({
    number: place.first + i,
    key,
    cells: new Map(cells.flatMap((cell, n) => (cell ? [[page.columns[n].name, cell]] : []))),
  }));
  return { token: place.token, first: place.first, rows };
}

/** Some neighbouring pages of a result. Those that are let go can be read again by their tokens. */
export class PageWindow {
  /** @type {Place[]} */
  #earlier = [];
  /** @type {Held[]} */
  #held = [];
  /** @type {Place | undefined} The page after those held. */
  next = { token: "", first: 1 };

  get rows() {
    return this.#held.flatMap((page) => page.rows);
  }

  /** The page before those held. */
  get previous() {
    return this.#earlier.at(-1);
  }

  /**
   * @param {Place} place
   * @param {Page} page
   * @returns {number} how many rows were let go at the top.
   */
  append(place, page) {
    if (page.rows.length > 0) this.#held.push(hold(place, page));
    this.next = page.next === "" ? undefined : { token: page.next, first: place.first + page.rows.length };
    let dropped = 0;
    while (this.rows.length > keptRows) {
      const [{ token, first, rows }] = this.#held.splice(0, 1);
      dropped += rows.length;
      if (this.#earlier.push({ token, first }) > keptTokens) this.#earlier.shift();
    }
    return dropped;
  }

  /**
   * @param {Place} place
   * @param {Page} page
   */
  prepend(place, page) {
    this.#earlier.pop();
    this.#held.unshift(hold(place, page));
    while (this.rows.length > keptRows) this.#cutAt(this.#held.length - 1);
  }

  /**
   * Lets go of a row's page and all after it, so that they are read again.
   * @param {Row} row
   */
  forgetFrom(row) {
    this.#cutAt(Math.max(this.#held.findIndex((page) => page.rows.includes(row)), 0));
  }

  /** @param {number} position */
  #cutAt(position) {
    const [cut] = this.#held.splice(position);
    if (cut) this.next = { token: cut.token, first: cut.first };
  }
}
