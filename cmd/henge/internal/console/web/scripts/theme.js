import { select } from "./parts/controls.js";

const stored = "henge-theme";

/** Applies the user's choice. Without one, the style sheet follows the system. */
export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(stored) ?? "system";
}

export function themeChooser() {
  const chooser = select({ system: "System theme", light: "Light", dark: "Dark" }, { "aria-label": "Theme", name: "theme", class: "quiet" });
  chooser.value = localStorage.getItem(stored) ?? "system";
  chooser.addEventListener("change", () => {
    localStorage.setItem(stored, chooser.value);
    applyTheme();
  });
  return chooser;
}
