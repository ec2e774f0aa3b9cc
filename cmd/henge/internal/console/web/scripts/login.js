import { call } from "./api.js";
import { fill, html } from "./dom.js";
import { choice, field, form, input, submit } from "./parts/controls.js";
import { failure, notice } from "./parts/states.js";

/** @param {string} why is empty on a first visit. */
export function loginPage(why) {
  const user = input({ name: "user", autocomplete: "username", required: true });
  const password = input({ name: "password", type: "password", autocomplete: "current-password", required: true });
  const token = input({ name: "token", type: "password", required: true });
  const fields = html("div", { class: "stack" });
  const said = html("div", { class: "slot" }, why !== "" && notice("info", why));
  const method = choice("Log in by", "method", { password: "Password", token: "Token" }, showFields);

  function showFields() {
    if (method.value() === "token") fill(fields, field("Token", token, "One that henge user issue printed, or the one in admin.env."));
    else fill(fields, field("User", user), field("Password", password));
  }

  async function logIn() {
    const { error } = await call("login", method.value() === "token" ? { token: token.value } : { user: user.value, password: password.value });
    if (!error) return location.reload();
    fill(said, failure(error));
    (method.value() === "token" ? token : password).select();
  }

  showFields();
  document.title = "Log in · Henge";
  fill(
    document.body,
    html(
      "main",
      { class: "login" },
      html("span", { class: "brand" }, html("img", { src: "icon.svg", alt: "" }), "Henge"),
      form(logIn, { class: "card stack" }, html("h1", {}, "Log in"), method.element, fields, said, submit("Log in")),
    ),
  );
  user.focus();
}
