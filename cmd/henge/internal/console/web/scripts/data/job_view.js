import { runJob } from "../api.js";
import { fill, html } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { button } from "../parts/controls.js";
import { failure, notice, receipt } from "../parts/states.js";

/** @type {Record<string, (progress: Progress) => string>} */
const stages = {
  uploading: ({ done, total }) => `Uploading: ${bytes(done)} of ${bytes(total)}`,
  checking: ({ done, total }) => `Checking the file: ${bytes(done)} of ${bytes(total)}`,
  writing: ({ done, total }) => `Writing rows: ${bytes(done)} of ${bytes(total)}`,
  finding: ({ done }) => `Searching: ${plural(done, "row")} so far`,
  changing: ({ done, total }) => `Writing: ${count(done)} of ${plural(total, "row")}`,
  exporting: ({ done }) => `Exporting: ${plural(done, "row")} so far`,
};

/** Shows a job's progress and notes, and then its outcome. */
export class JobView {
  #head = html("div", { class: "slot", tabindex: -1 });
  #notes = html("div", { class: "slot" });
  #rejected = html("ul", { class: "rejected", tabindex: 0, "aria-label": "Rejected rows" });
  #bar = html("progress", { "aria-label": "Progress" });
  #stage = html("span", { class: "grow" });
  element = html("div", { class: "job" }, this.#head, this.#notes, this.#rejected);

  clear() {
    [this.#head, this.#notes, this.#rejected].forEach((part) => fill(part));
  }

  /** @param {() => unknown} stop */
  begin(stop) {
    this.clear();
    this.#bar.removeAttribute("value");
    fill(this.#stage, "Starting…");
    fill(this.#head, html("div", { class: "progress stack" }, html("div", { class: "row" }, this.#stage, button("Stop", stop)), this.#bar));
    // Not on the button, where a second Enter would stop it.
    this.#head.focus();
  }

  /** @param {JobLine} line */
  take({ progress, note, rejected }) {
    if (note) this.#notes.append(notice("info", html("span", { class: "message" }, note)));
    if (rejected) this.#rejected.append(html("li", {}, rejected));
    if (!progress) return;
    fill(this.#stage, stages[progress.stage](progress));
    if (progress.total > 0) this.#bar.value = progress.done / progress.total;
    else this.#bar.removeAttribute("value");
  }

  /**
   * Runs a job on the server, until it ends, is stopped, or its dialog closes.
   * @param {string} name
   * @param {File | object} request
   * @param {AbortSignal} closed
   */
  async run(name, request, closed) {
    const stop = new AbortController();
    const warn = (/** @type {Event} */ event) => event.preventDefault();
    this.begin(() => stop.abort());
    addEventListener("beforeunload", warn);
    const outcome = await runJob(name, request, (line) => this.take(line), AbortSignal.any([stop.signal, closed]));
    removeEventListener("beforeunload", warn);
    return outcome;
  }

  /**
   * @param {Outcome<unknown>} outcome
   * @param {string} summary says what was done, or is empty.
   * @param {number} [rejected]
   */
  end({ error, receipt: paid }, summary, rejected = 0) {
    const more = rejected - this.#rejected.childElementCount;
    if (more > 0) this.#rejected.append(html("li", { class: "hint" }, `and ${count(more)} more`));
    const tone = error || rejected > 0 ? "warning" : "good";
    fill(this.#head, error && failure(error), summary !== "" ? notice(tone, html("span", { class: "message summary" }, summary), receipt(paid)) : receipt(paid));
    this.#head.focus();
  }
}
