import { call, pause } from "../api.js";
import { html } from "../dom.js";
import { plural } from "../format.js";
import { checkbox, field, form, select, submit } from "../parts/controls.js";
import { actions, openDialog } from "../parts/dialog.js";
import { JobView } from "./job_view.js";

const formats = { csv: "CSV", jsonl: "JSON Lines", typed: "Typed JSON Lines, which keeps every type and the definition", dynamodb: "DynamoDB's JSON" };
const pollMillis = 300;
// Behind a load balancer, the gateway that answers may not be the one that exports.
const mostMisses = 100;
const unseen = { reason: "STOPPED", message: "this page cannot follow the export; see how it ends among the browser's downloads" };

/**
 * Exports a table as a download, which goes to disk as it comes, and goes on if the dialog is closed.
 * @param {Description} table
 */
export function exportDialog(table) {
  const format = select(formats, { name: "format" });
  const indexes = table.mode === "ordered" ? table.sources.slice(1) : [];
  const index = html("select", { name: "index" }, html("option", { value: "" }, "The table"), ...indexes.map((each) => html("option", { value: each.index }, `Index ${each.index}`)));
  const gzip = checkbox("Compress it with gzip", "gzip");
  const [job, buttons] = [new JobView(), actions(submit("Export"))];

  /** @param {string} id */
  async function follow(id) {
    let cancel = false;
    job.begin(() => (cancel = true));
    for (let misses = 0, noted = 0; misses < mostMisses && !dialog.signal.aborted; await pause(pollMillis)) {
      /** @type {Outcome<Exporting | null>} */
      const { result: state } = await call("export/progress", { id, cancel });
      misses = state ? 0 : misses + 1;
      if (!state) continue;
      job.take({ progress: { stage: "exporting", done: state.rows, total: 0 } });
      for (; noted < state.notes.length; noted++) job.take({ note: state.notes[noted] });
      if (state.outcome?.error && cancel) return job.end({ ...state.outcome, error: { reason: "STOPPED", message: "you stopped it, so there is no file" } }, "");
      if (state.outcome) return job.end(state.outcome, state.outcome.error ? "" : `Exported ${plural(state.rows, "row")}.`);
    }
    job.end({ result: null, error: unseen }, "");
  }

  async function run() {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const query = new URLSearchParams({ id, keyspace: table.keyspace, table: table.table, index: index.value, format: format.value });
    if (gzip.box.checked) query.set("gzip", "");
    html("a", { href: `api/export?${query}`, download: "" }).click();
    buttons.hidden = true;
    await follow(id);
    buttons.hidden = false;
  }

  const advice = "Every row, in token order. It is not a snapshot. In CSV, text that a spreadsheet would run gets an apostrophe, which an import takes off.";
  const content = form(run, { class: "stack" }, field("Format", format, advice), indexes.length > 0 && field("Of", index), gzip.element, job.element, buttons);
  const dialog = openDialog(`Export ${table.table}`, content);
  format.focus();
}
