import { call } from "./api.js";
import { fill, html } from "./dom.js";
import { button, choice, codeArea, field, form, select, submit } from "./parts/controls.js";
import { Grid } from "./parts/grid.js";
import { heading } from "./parts/panels.js";
import { empty, notice } from "./parts/states.js";

/** @type {Record<string, string>} */
const examples = {
  cql: "SELECT moon, radius_km FROM moons WHERE planet = 'Saturn'",
  partiql: `SELECT moon, radius_km FROM "moons" WHERE planet = 'Saturn'`,
};
const keptStatements = 20;

/** @typedef {{ language: string, keyspace: string, text: string }} Statement */

// Statements may hold passwords, so they last only as long as this tab's page.
/** @type {Statement[]} */
let history = [];
/** @type {Statement} */
let draft = { language: "cql", keyspace: "main", text: "" };

/** @type {View} */
export function editorPage(main, _path, signal) {
  const text = codeArea({ name: "statement", "aria-label": "Statement", rows: 7, required: true });
  const language = choice("Language", "language", { cql: "CQL", partiql: "PartiQL" }, () => (text.placeholder = examples[language.value()]));
  const keyspace = select({}, { name: "keyspace" });
  const recent = html("ol", { class: "history" });
  const warnings = html("div", { class: "slot" });
  const results = html("section", { class: "card results" }, empty("Nothing has run yet", "Write one statement above. Its rows, cost and trace appear here."));

  const current = () => ({ language: language.value(), keyspace: keyspace.value, text: text.value });

  /** @param {string[]} more */
  function offerKeyspaces(more, chosen = keyspace.value) {
    const all = new Set([...[...keyspace.options].map((option) => option.value), ...more]);
    fill(keyspace, ...[...all].sort().map((name) => html("option", { selected: name === chosen }, name)));
  }

  async function listKeyspaces() {
    /** @type {Outcome<Keyspace[] | null>} */
    const { result } = await call("tables");
    offerKeyspaces((result ?? []).map((each) => each.name));
  }

  /** @param {Statement} statement */
  function show(statement) {
    language.set(statement.language);
    offerKeyspaces([statement.keyspace], statement.keyspace);
    text.value = statement.text;
    text.placeholder = examples[statement.language];
  }

  function showHistory() {
    /** @param {Statement} statement */
    const recall = (statement) => button(statement.text, () => (show(statement), text.focus()), { class: "quiet" });
    fill(recent, ...history.map((statement) => html("li", {}, recall(statement))), history.length === 0 && html("li", { class: "hint" }, "Statements that you run are listed here."));
  }

  async function run() {
    const statement = current();
    history = [statement, ...history.filter((old) => old.text !== statement.text)].slice(0, keptStatements);
    showHistory();
    fill(warnings);
    const grid = new Grid(async (token) => {
      /** @type {Outcome<Page | null>} */
      const outcome = await call("statement", { ...statement, token });
      const page = outcome.result;
      if (page?.warnings) fill(warnings, ...page.warnings.map((warning) => notice("warning", warning)));
      if (page?.keyspace) offerKeyspaces([page.keyspace], page.keyspace);
      return outcome;
    }, (columns) => (columns > 0 ? empty("No rows", "The statement found nothing.") : empty("Done", "The statement ran, and returned no rows.")));
    fill(results, grid.element);
    await grid.start();
    void listKeyspaces();
  }

  const controls = html("div", { class: "row" }, language.element, field("Keyspace", keyspace), html("span", { class: "hint push" }, "Ctrl+Enter runs it"), submit("Run"));
  fill(
    main,
    heading("Editor", "One statement at a time, with your own grants."),
    html("div", { class: "editor-top" }, form(run, { class: "card stack" }, text, controls), html("section", { class: "card recent" }, html("h2", {}, "History"), recent)),
    warnings,
    results,
  );
  show(draft);
  showHistory();
  signal.addEventListener("abort", () => (draft = current()));
  void listKeyspaces();
}
