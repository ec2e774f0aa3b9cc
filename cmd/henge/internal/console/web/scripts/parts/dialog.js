import { html } from "../dom.js";
import { button } from "./controls.js";

/**
 * Opens a modal dialog, which gives the focus back when it closes.
 * @param {string} title
 * @param {HTMLElement} content
 */
export function openDialog(title, content) {
  /** @returns {void} */
  const close = () => dialog.close();
  const head = html("header", {}, html("h2", { id: "dialog-title" }, title), button("✕", close, { class: "quiet", "aria-label": "Close" }));
  const dialog = html("dialog", { "aria-labelledby": "dialog-title" }, head, content);
  const closed = new AbortController();
  // A stray Escape must not stop a job halfway.
  dialog.addEventListener("cancel", (event) => dialog.querySelector(".progress") && event.preventDefault());
  dialog.addEventListener("close", () => {
    dialog.remove();
    closed.abort();
  });
  document.body.append(dialog);
  dialog.showModal();
  return { close, signal: closed.signal };
}

/** @param {Child[]} children */
export const actions = (...children) => html("div", { class: "row actions" }, ...children);
