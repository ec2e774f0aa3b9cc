import { call } from "../api.js";
import { fill, html, linkTo } from "../dom.js";
import { input } from "./controls.js";
import { failure, loading } from "./states.js";

const mostShown = 500;

/**
 * The tables that the user may see, as links.
 * @param {"data" | "capacity"} page
 * @param {string[]} path
 */
export function tableList(page, [keyspace, table]) {
  const filter = input({ type: "search", placeholder: "Find a table", "aria-label": "Find a table" });
  const links = html("div", { class: "links" }, loading());
  /** @type {Keyspace[]} */
  let keyspaces = [];

  /**
   * @param {string} label
   * @param {string[]} to
   */
  const link = (label, ...to) =>
    html("a", { href: linkTo(page, ...to), title: label, "aria-current": to[0] === keyspace && to[1] === table && "page" }, label);

  function show() {
    const wanted = filter.value.trim().toLowerCase();
    const all = keyspaces.flatMap(({ name, tables, views }) => {
      const found = [...tables, ...(page === "data" ? views : [])].filter((each) => `${name}.${each}`.toLowerCase().includes(wanted));
      return found.length === 0 ? [] : [html("h2", {}, name), ...found.map((each) => link(each, name, each))];
    });
    fill(
      links,
      page === "capacity" && link("All tables"),
      ...all.slice(0, mostShown),
      all.length > mostShown && html("p", { class: "hint" }, "There are more. Type a part of a name."),
      all.length === 0 && html("p", { class: "hint" }, wanted === "" ? "No tables" : "No table has such a name."),
    );
  }

  /** @returns {Promise<Keyspace[]>} */
  async function load() {
    const { result, error } = await call("tables");
    keyspaces = result ?? [];
    if (error) fill(links, failure(error, load));
    else show();
    return keyspaces;
  }

  filter.addEventListener("input", show);
  return { element: html("nav", { class: "table-list", "aria-label": "Tables" }, filter, links), load };
}
