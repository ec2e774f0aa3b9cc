import { call } from "../api.js";
import { fill, html } from "../dom.js";
import { plural } from "../format.js";
import { button, choice, codeArea, form, submit } from "../parts/controls.js";
import { actions, openDialog } from "../parts/dialog.js";
import { failure, notice, receipt } from "../parts/states.js";

/** @param {Source} source */
function templateOf({ partition, sort }) {
  const numeric = /^(number|decimal|float|double|.*int)$/;
  return `{\n${[...partition, ...sort].map(({ name, type }) => `  ${JSON.stringify(name)}: ${numeric.test(type) ? "0" : '""'}`).join(",\n")}\n}\n`;
}

/**
 * Edits an item. Its JSON is only ever text here, so every digit stays as it is.
 * @param {Named} table
 * @param {{ key?: string, columns?: string[], template?: Source }} which has a key, or a template for a new item.
 * @param {(what: string, paid: Receipt | undefined) => unknown} onWritten
 */
export function itemDialog(table, { key, columns, template }, onWritten) {
  const text = codeArea({ name: "item", "aria-label": "The item, as JSON", rows: 18, wrap: "off", placeholder: "Loading…" });
  const said = html("div", { class: "slot" });
  const paid = html("span", { class: "grow" });
  const kind = choice("Form", "form", { plain: "Plain JSON", typed: "Typed JSON" }, convert);
  let original = "";
  let typed = false;

  const edit = () => ({ ...table, columns, original, text: { json: text.value, typed } });

  /** @param {ItemText} next */
  function show(next) {
    [text.value, typed] = [next.json, next.typed];
    kind.set(typed ? "typed" : "plain");
    fill(said);
  }

  /** @param {Failure} error */
  function complain(error) {
    const stale = error.reason === "CONDITION_FAILED" && original !== "";
    fill(said, stale ? notice("bad", ...failure(error).childNodes, button("Reload", load)) : failure(error));
  }

  async function load() {
    /** @type {Outcome<Item>} */
    const outcome = await call("item/get", { ...table, key, columns });
    fill(paid, receipt(outcome.receipt));
    text.placeholder = "";
    if (outcome.error) return fill(said, failure(outcome.error, load));
    original = outcome.result.original;
    show(outcome.result.text);
    text.readOnly = false;
    text.setSelectionRange(0, 0);
    text.focus();
  }

  async function convert() {
    if ((kind.value() === "typed") === typed) return;
    const { result, error } = await call("item/convert", edit());
    if (!error) return show(result);
    kind.set(typed ? "typed" : "plain");
    complain(error);
  }

  /**
   * @param {"save" | "delete"} action
   * @param {(result: number) => string} describe
   */
  async function write(action, describe) {
    if (text.readOnly) return;
    const outcome = await call(`item/${action}`, edit());
    if (outcome.error) {
      fill(paid, receipt(outcome.receipt));
      return complain(outcome.error);
    }
    dialog.close();
    onWritten(describe(outcome.result), outcome.receipt);
  }

  const save = () => write("save", (changed) => (template ? "Added the item." : changed === 0 ? "Nothing had changed." : `Saved ${plural(changed, "column")}.`));
  function confirmDelete() {
    const keep = button("Keep it", () => (fill(said), text.focus()));
    const really = button("Delete it", () => write("delete", () => "Deleted the item."), { class: "danger" });
    fill(said, notice("warning", html("span", { class: "message" }, "Delete this item for good?"), keep, really));
    keep.focus();
  }

  const advice = template ? "It is added only if no item has its key." : "Only the columns that you change are written.";
  const buttons = actions(paid, !template && button("Delete…", confirmDelete), submit(template ? "Add" : "Save"));
  const content = form(save, { class: "stack" }, html("div", { class: "row" }, kind.element, html("span", { class: "hint push" }, advice)), text, said, buttons);
  const dialog = openDialog(`${template ? "New item" : "Item"} of ${table.table}`, content);
  text.focus();
  text.readOnly = !template;
  if (template) show({ json: templateOf(template), typed: false });
  else void load();
}
