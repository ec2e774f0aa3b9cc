import { fill, html } from "../dom.js";
import { names } from "../format.js";
import { checkbox, choice, field, form, input, select, submit } from "../parts/controls.js";

const operators = { "": "any", "=": "=", "<": "<", "<=": "≤", ">": ">", ">=": "≥", between: "between", "begins with": "begins with" };

/**
 * The inputs of a query by one source's key.
 * @param {Source} source
 */
function keyFields({ partition, sort: [sort] }) {
  const values = partition.map(({ type }, i) => input({ name: `partition-${i}`, placeholder: type, required: true }));
  const operator = select(operators, { name: "operator" });
  const from = input({ name: "from", placeholder: sort?.type, "aria-label": "Value" });
  const to = input({ name: "to", placeholder: sort?.type, "aria-label": "Upper value" });
  const reverse = checkbox("Reverse", "reverse");
  const showBounds = () => {
    from.required = !(from.hidden = operator.value === "");
    to.required = !(to.hidden = operator.value !== "between");
  };
  operator.addEventListener("change", showBounds);
  showBounds();
  const bound = () => (operator.value === "" ? [] : [`${sort.name} ${operator.value} ${from.value}${to.hidden ? "" : ` and ${to.value}`}`]);
  return {
    elements: [...partition.map(({ name }, i) => field(name, values[i])), ...(sort ? [field(sort.name, operator), from, to, reverse.element] : [])],
    value: () => ({ partition: values.map((each) => each.value), operator: operator.value, from: from.value, to: to.value, reverse: reverse.box.checked }),
    describe: () => [...partition.map(({ name }, i) => `${name} = ${values[i].value}`), ...bound()],
  };
}

/**
 * The form that picks rows: by a scan or a query, of the table or an index, with a filter.
 * @param {Description} table
 * @param {() => unknown} run
 */
export function searchForm(table, run) {
  const labels = table.sources.map(({ index, building }) => (index === "" ? "The table" : `Index ${index}${building ? " (being built)" : ""}`));
  const source = select(Object.fromEntries(labels.entries()), { name: "source" });
  const method = choice("Read by", "method", { scan: "Scan", query: "Query" }, showKey);
  const filter = input({ name: "filter", class: "code", placeholder: "price >= 10 AND `Ship to` BEGINS WITH 'New'" });
  const columns = input({ name: "columns", placeholder: "all" });
  const keyRow = html("div", { class: "row keys" });
  const chosen = () => table.sources[source.selectedIndex];
  const querying = () => method.value() === "query";
  let key = keyFields(chosen());

  function showKey() {
    fill(keyRow, ...(querying() ? key.elements : []));
  }
  source.addEventListener("change", () => {
    key = keyFields(chosen());
    showKey();
  });

  const wide = field("Filter", filter);
  wide.classList.add("wide");
  const top = html("div", { class: "row" }, method.element, table.sources.length > 1 && field("Of", source), wide, field("Columns", columns), submit("Run"));
  return {
    element: form(run, { class: "card stack search", role: "search" }, top, keyRow),
    /** @returns {Search} */
    value: () => ({
      keyspace: table.keyspace,
      table: table.table,
      index: chosen().index,
      filter: filter.value,
      columns: names(columns.value),
      ...(querying() ? key.value() : { partition: [], operator: "", from: "", to: "", reverse: false }),
    }),
    /** What it asks of a row beside the filter, in words. */
    describe: () => [...(chosen().index ? [`in the index ${chosen().index}`] : []), ...(querying() ? key.describe() : [])],
  };
}
