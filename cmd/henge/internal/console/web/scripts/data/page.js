import { call } from "../api.js";
import { fill, html, linkTo } from "../dom.js";
import { button } from "../parts/controls.js";
import { Grid } from "../parts/grid.js";
import { badge, heading } from "../parts/panels.js";
import { empty, failure, loading, notice, receipt } from "../parts/states.js";
import { tableList } from "../parts/table_list.js";
import { changeDialog } from "./change.js";
import { exportDialog } from "./export.js";
import { importDialog } from "./import.js";
import { itemDialog } from "./item.js";
import { searchForm } from "./search.js";

/** @param {Description} table */
function about({ keyspace, mode, viewOf, sources: [own, ...indexes] }) {
  const key = [...own.partition, ...own.sort].map((column) => column.name).join(", ");
  const indexed = indexes.length > 0 && badge("plain", indexes.length === 1 ? "1 index" : `${indexes.length} indexes`);
  return html("span", { class: "row" }, badge("plain", keyspace), badge("plain", viewOf ? `view of ${viewOf}` : mode), indexed, `Key: ${key}`);
}

/**
 * @param {HTMLElement} area
 * @param {Description} table
 * @param {() => void} importHere
 * @returns {() => Promise<void>} a function that reads the rows again.
 */
function showTable(area, table, importHere) {
  const results = html("section", { class: "card results" });
  const said = html("div", { class: "slot" });
  const search = searchForm(table, () => {
    fill(said);
    void find(); // A new search may replace one that is still reading.
  });
  const base = { keyspace: table.keyspace, table: table.viewOf || table.table };

  /**
   * @param {string} text
   * @param {Receipt | undefined} paid
   */
  const announce = (text, paid) => fill(said, notice("good", html("span", { class: "message" }, text), receipt(paid)));

  async function find() {
    const asked = search.value();
    const narrowed = asked.partition.length > 0 || asked.filter.trim() !== "" || asked.index !== "";
    const grid = new Grid(
      (token) => call("rows", { ...asked, token }),
      () => (narrowed ? empty("No rows match", "Change the key or the filter, and run it again.") : empty("This table is empty", "Add an item, or import a file.")),
      (row) => row.key !== "" && itemDialog(base, { key: row.key, columns: asked.columns }, (text, paid) => (announce(text, paid), grid.refresh(row))),
    );
    fill(results, grid.element);
    await grid.start();
  }

  const add = () => itemDialog(base, { template: table.sources[0] }, (text, paid) => (announce(text, paid), find()));
  const change = () => search.element.reportValidity() && changeDialog(search.value(), search.describe(), find);
  const writable = table.viewOf === "";
  fill(
    area,
    heading(
      table.table,
      about(table),
      writable && button("New item", add),
      writable && button("Change matching…", change),
      writable && button("Import…", importHere),
      button("Export…", () => exportDialog(table)),
    ),
    search.element,
    said,
    results,
  );
  void find();
  return find;
}

/** @type {View} */
export function dataPage(main, path) {
  const [keyspace, table] = path;
  const list = tableList("data", path);
  const area = html("div", { class: "area" }, loading());
  let reread = async () => {};

  /** @param {string} into is empty for a new table. */
  async function startImport(into) {
    importDialog(await list.load(), { keyspace: keyspace ?? "main", table: into }, (filled) => {
      if (filled.keyspace === keyspace && filled.table === table) void reread();
      else location.hash = linkTo("data", filled.keyspace, filled.table);
    });
  }

  async function load() {
    const { result, error } = await call("table", { keyspace, table });
    if (error) fill(area, heading(table, keyspace), failure(error, load));
    else reread = showTable(area, result, () => startImport(table));
  }

  const newTable = (/** @type {string} */ style) => button("New table from a file…", () => startImport(""), { class: style });

  /** @param {Keyspace[]} keyspaces */
  function welcome(keyspaces) {
    const state = keyspaces.some((each) => each.tables.length > 0)
      ? empty("Choose a table", "Pick one from the list to browse, query, change or export it.")
      : empty("No tables yet", "Import a CSV or JSON file, or run CREATE TABLE in the editor.", newTable("primary"));
    fill(area, heading("Data", "The tables that you have a grant on."), html("section", { class: "card results" }, state));
  }

  list.element.append(newTable(""));
  fill(main, list.element, area);
  void list.load().then((keyspaces) => table || welcome(keyspaces));
  if (table) void load();
}
