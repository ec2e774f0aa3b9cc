import { call, session } from "./api.js";
import { capacityPage } from "./capacity/page.js";
import { clusterPage } from "./cluster/page.js";
import { dataPage } from "./data/page.js";
import { fill, html, linkTo } from "./dom.js";
import { editorPage } from "./editor.js";
import { loginPage } from "./login.js";
import { button } from "./parts/controls.js";
import { failure } from "./parts/states.js";
import { applyTheme, themeChooser } from "./theme.js";

/** @type {{ name: string, title: string, view: View }[]} */
const pages = [
  { name: "cluster", title: "Cluster", view: clusterPage },
  { name: "data", title: "Data", view: dataPage },
  { name: "editor", title: "Editor", view: editorPage },
  { name: "capacity", title: "Capacity", view: capacityPage },
];

function currentPath() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

async function logOut() {
  await call("logout");
  location.reload();
}

/** @param {User} user */
function showConsole(user) {
  const links = pages.map((page) => html("a", { href: linkTo(page.name) }, page.title));
  let main = html("main");
  fill(
    document.body,
    button("Skip to the page", () => main.focus(), { class: "skip" }),
    html(
      "header",
      { class: "bar" },
      html("span", { class: "brand" }, html("img", { src: "icon.svg", alt: "" }), "Henge"),
      html("nav", { "aria-label": "Pages" }, ...links),
      themeChooser(),
      html("span", { class: "user" }, user.anonymous ? "No users: open to all" : user.name),
      !user.anonymous && button("Log out", logOut, { class: "quiet" }),
    ),
    main,
  );

  let visit = new AbortController();
  const route = () => {
    visit.abort();
    visit = new AbortController();
    document.querySelector("dialog")?.close();
    const [name, ...path] = currentPath();
    const page = pages.find((each) => each.name === name) ?? pages[0];
    links.forEach((link, i) => (link.ariaCurrent = pages[i] === page ? "page" : null));
    document.title = [path[1], page.title, "Henge"].filter(Boolean).join(" · ");
    // A new element, so that a late answer to the last page draws nothing.
    main.replaceWith((main = html("main", { tabindex: -1, class: page.name })));
    page.view(main, path, visit.signal);
  };
  const onChange = () => {
    route();
    main.focus();
  };
  const onExpiry = () => {
    visit.abort();
    removeEventListener("hashchange", onChange);
    loginPage("Your login has ended.");
  };
  addEventListener("hashchange", onChange);
  session.addEventListener("expired", onExpiry, { once: true });
  route();
}

applyTheme();
const { result: user, error } = await call("user");
if (error?.reason === "UNAUTHENTICATED") loginPage("");
else if (error) fill(document.body, html("main", { class: "login" }, failure(error, () => location.reload())));
else showConsole(user);
