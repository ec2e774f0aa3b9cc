import { fill, html } from "../dom.js";
import { count, names, plural } from "../format.js";
import { button, checkbox, field, form, input, select, submit } from "../parts/controls.js";
import { actions, openDialog } from "../parts/dialog.js";
import { JobView } from "./job_view.js";

/** As uploadBytes in api/import.go. */
const mostBytes = 2 * 2 ** 30;
const formats = { "": "By its name or content", csv: "CSV", tsv: "TSV", json: "JSON", jsonl: "JSON Lines", typed: "Typed JSON Lines", dynamodb: "DynamoDB's JSON" };

/**
 * The importer's messages name the flags of `henge import`, so each label shows its own.
 * @param {string} label
 * @param {string} flag
 */
const flagged = (label, flag) => html("span", {}, `${label} `, html("code", { class: "flag" }, flag));

/**
 * @param {Imported} result
 * @param {string} table
 */
const describe = ({ created, written, replaced, rejected, duplicates }, table) =>
  [
    created && `Created ${table}.`,
    `Wrote ${plural(written, "row")}${replaced > 0 ? `, of which ${count(replaced)} replaced an earlier row of the file` : ""}.`,
    rejected > 0 && `Rejected ${count(rejected)}${duplicates > 0 ? `, ${duplicates === rejected ? "all" : count(duplicates)} for a duplicate key` : ""}.`,
  ].filter(Boolean).join(" ");

/**
 * @param {Keyspace[]} keyspaces
 * @param {Named} into has no table for a new one.
 * @param {(filled: Named) => void} onClosed is called if rows may have been written.
 */
export function importDialog(keyspaces, into, onClosed) {
  const file = input({ type: "file", name: "file", required: true });
  const keyspace = html("select", { name: "keyspace" }, ...keyspaces.map(({ name }) => html("option", { selected: name === into.keyspace }, name)));
  const table = input({ name: "table", value: into.table, required: true });
  const key = input({ name: "key", placeholder: "column, column" });
  const sort = input({ name: "sort", placeholder: "optional" });
  const mode = select({ "": "Default", ordered: "Ordered", tunable: "Tunable" }, { name: "mode" });
  const format = select(formats, { name: "format" });
  const switches = [
    checkbox(flagged("Of rows that share a key, keep the last", "--last-wins"), "lastWins"),
    checkbox(flagged("Remove the spaces around cells", "--trim"), "trim"),
    checkbox(flagged("Take quotes as ordinary characters", "--no-quotes"), "noQuotes"),
  ];
  const definition = html("div", { class: "row even" }, field(flagged("Partition key", "--key"), key), field(flagged("Sort key", "--sort"), sort), field(flagged("Mode", "--mode"), mode));
  const inputs = html(
    "fieldset",
    { class: "stack" },
    field("File", file, "CSV, TSV, JSON or JSON Lines, gzipped or not. A row replaces any that has its key."),
    html("div", { class: "row even" }, field("Keyspace", keyspace), field("Table", table), field(flagged("Format", "--format"), format)),
    definition,
    html("div", { class: "checks" }, ...switches.map((each) => each.element)),
  );
  const [job, buttons] = [new JobView(), actions(submit("Import"))];
  /** @type {Named | undefined} */
  let filled;

  function adapt() {
    definition.hidden = keyspaces.some(({ name, tables }) => name === keyspace.value && tables.includes(table.value));
    file.setCustomValidity((file.files?.[0]?.size ?? 0) > mostBytes ? "The console takes files of up to 2 GiB. Gzip this one, or use henge import." : "");
    fill(buttons, submit("Import"));
  }

  async function run() {
    const [chosen] = file.files ?? [];
    const target = { keyspace: keyspace.value, table: table.value };
    const query = new URLSearchParams({ ...target, name: chosen.name, format: format.value });
    if (!definition.hidden) {
      query.set("mode", mode.value);
      for (const list of [key, sort]) names(list.value).forEach((name) => query.append(list.name, name));
    }
    for (const { box } of switches) if (box.checked) query.set(box.name, "");

    inputs.disabled = buttons.hidden = true;
    /** @type {Outcome<Imported | null>} */
    const outcome = await job.run(`import?${query}`, chosen, dialog.signal);
    inputs.disabled = buttons.hidden = false;
    job.end(outcome, outcome.result ? describe(outcome.result, target.table) : "", outcome.result?.rejected);
    if (outcome.result || definition.hidden) filled = target;
    if (!outcome.error) fill(buttons, button("Show the table", dialog.close, { class: "primary" }));
  }

  file.addEventListener("input", () => (table.value ||= file.files?.[0]?.name.split(".")[0].replace(/\W+/g, "_") ?? ""));
  inputs.addEventListener("input", adapt);
  adapt();
  const dialog = openDialog("Import a file", form(run, { class: "stack" }, inputs, job.element, buttons));
  dialog.signal.addEventListener("abort", () => filled && onClosed(filled));
  file.focus();
}
