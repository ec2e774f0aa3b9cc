import { html } from "../dom.js";

/** @import { Attributes } from "../dom.js" */

/**
 * Runs an action, unless the last is still running. The element is not disabled, which would take its focus.
 * @param {Element} element
 * @param {() => unknown} action
 */
async function once(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = null;
  }
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", () => once(element, action));
  return element;
}

/** @param {string} label */
export const submit = (label) => html("button", { type: "submit", class: "primary" }, label);

/**
 * Ctrl+Enter submits it too, since Enter in a text area does not.
 * @param {() => unknown} action
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function form(action, attributes, ...children) {
  const element = html("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    void once(element, action);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    element.requestSubmit();
  });
  return element;
}

// A browser's spelling service may send what is typed elsewhere.
const verbatim = { spellcheck: "false", autocomplete: "off", autocapitalize: "off" };

/** @param {Attributes} attributes */
export const input = (attributes) => html("input", { ...verbatim, ...attributes });

/** @param {Attributes} attributes */
export const codeArea = (attributes) => html("textarea", { ...verbatim, class: "code", ...attributes });

/**
 * @param {Record<string, string>} options labels, by value.
 * @param {Attributes} attributes
 */
export const select = (options, attributes) =>
  html("select", attributes, ...Object.entries(options).map(([value, label]) => html("option", { value }, label)));

/**
 * @param {Child} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export const field = (label, control, hint) =>
  html("label", { class: "field" }, html("span", { class: "label" }, label), control, hint !== undefined && html("span", { class: "hint" }, hint));

/**
 * @param {Child} label
 * @param {string} name
 */
export function checkbox(label, name) {
  const box = html("input", { type: "checkbox", name });
  return { box, element: html("label", { class: "check" }, box, label) };
}

/**
 * Radio buttons that look like one switch.
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} options labels, by value.
 * @param {() => unknown} onChange
 */
export function choice(label, name, options, onChange) {
  const radios = Object.keys(options).map((value, i) => html("input", { type: "radio", name, value, checked: i === 0 }));
  const element = html("div", { class: "choice", role: "radiogroup", "aria-label": label }, ...radios.map((radio) => html("label", {}, radio, options[radio.value])));
  element.addEventListener("change", onChange);
  return {
    element,
    value: () => radios.find((radio) => radio.checked)?.value ?? "",
    /** @param {string} value */
    set: (value) => radios.forEach((radio) => (radio.checked = radio.value === value)),
  };
}
