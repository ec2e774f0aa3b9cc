import { fill, html } from "../dom.js";
import { count, plural } from "../format.js";
import { button, choice, codeArea, field, form, input, submit } from "../parts/controls.js";
import { actions, openDialog } from "../parts/dialog.js";
import { JobView } from "./job_view.js";

/**
 * @param {Preview} preview
 * @param {Receipt | undefined} paid
 * @param {string} verb
 */
function describePreview({ rows, writeUnits }, paid, verb) {
  if (rows === 0) return "No rows match.";
  const cost = writeUnits === null || !paid?.priced ? "There is no estimate of the cost." : `It will cost about ${plural(Math.round(writeUnits), "write unit")}, and ${plural(paid.readUnits, "read unit")} to find them again.`;
  return `${plural(rows, "row")} would be ${verb}. ${cost}`;
}

/**
 * @param {Applied} applied
 * @param {string} verb
 */
function describeApplied({ found, changed, skipped, rejected }, verb) {
  const left = found - changed - skipped - rejected;
  return [
    `${plural(changed, "row")} ${verb}.`,
    skipped > 0 && `${count(skipped)} no longer matched, and stayed as they were.`,
    rejected > 0 && `${count(rejected)} could not take the change.`,
    left > 0 && `${count(left)} were not reached, or their outcome is unknown.`,
  ].filter(Boolean).join(" ");
}

/**
 * Updates or deletes all the rows that a search finds. It offers that only for what has just been previewed.
 * @param {Search} search
 * @param {string[]} narrowing says in words what the search asks beside its filter.
 * @param {() => unknown} onChanged
 */
export function changeDialog(search, narrowing, onChanged) {
  const filter = input({ name: "condition", class: "code", value: search.filter, placeholder: "none: every row" });
  const changes = codeArea({ name: "changes", rows: 3, required: true, placeholder: "SET status = 'late', tries = tries + 1 REMOVE note" });
  const changesField = field("Changes", changes, "SET, REMOVE, ADD and DISCARD, as in henge update. A name with spaces goes in backticks.");
  const action = choice("Action", "action", { update: "Update", delete: "Delete" }, () => (changes.required = !(changesField.hidden = deleting())));
  const deleting = () => action.value() === "delete";
  const job = new JobView();
  const scope = narrowing.length > 0 ? `Among the rows that the query finds: ${narrowing.join("; ")}.` : "Among all the rows of the table.";
  const inputs = html("fieldset", { class: "stack" }, action.element, field("Condition", filter, `${scope} Each is checked again as it is written.`), changesField);
  const buttons = actions(submit("Preview"));

  /**
   * @param {string} name
   * @param {object} request
   */
  async function run(name, request) {
    inputs.disabled = buttons.hidden = true;
    const outcome = await job.run(name, request, dialog.signal);
    inputs.disabled = buttons.hidden = false;
    fill(buttons, submit("Preview"));
    return outcome;
  }

  async function preview() {
    const request = { ...search, filter: filter.value, delete: deleting(), changes: changes.value };
    const verb = request.delete ? "deleted" : "updated";
    /** @type {Outcome<Preview | null>} */
    const outcome = await run("change/preview", request);
    const found = outcome.result;
    job.end(outcome, found ? describePreview(found, outcome.receipt, verb) : "");
    if (!found || found.rows === 0) return;

    const apply = async () => {
      /** @type {Outcome<Applied | null>} */
      const done = await run("change/apply", request);
      job.end(done, done.result ? describeApplied(done.result, verb) : "", done.result?.rejected);
      fill(buttons, button("Done", dialog.close, { class: "primary" }));
      onChanged();
    };
    fill(buttons, button(`${request.delete ? "Delete" : "Update"} ${plural(found.rows, "row")}`, apply, { class: request.delete ? "danger" : "primary", name: "apply" }));
  }

  inputs.addEventListener("input", () => {
    job.clear();
    fill(buttons, submit("Preview"));
  });
  const dialog = openDialog(`Change matching rows of ${search.table}`, form(() => inputs.disabled || preview(), { class: "stack" }, inputs, job.element, buttons));
  (search.filter === "" ? filter : changes).focus();
}
