// Draws the view that the URL names, and keeps it up to date.

import { html, update } from "./dom.js";
import { currentRoute, go, link, replace } from "./route.js";
import { stackPage, stackViews } from "./stack.js";
import { searchPage, stacksPage } from "./stacks.js";
import { collect, follow } from "./store.js";
import { holdingStill } from "./viewport.js";
import { empty } from "./widgets.js";

/** @import { Route } from "./route.js" */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
let revealed = "";

/** @param {Route} route */
function pageOf(route) {
  if (!route.view) return stacksPage();
  if (route.view === "search") return searchPage(route);
  if (route.stack && stackViews.has(route.view)) return stackPage(route);
  return empty("There is no such view", html("a", { href: link({}) }, "See all stacks"));
}

/** Scrolls to what was chosen once, and then leaves scrolling to the user. @param {Route} route */
function reveal({ view, stack, at, select }) {
  const choice = link({ view, stack, at, select });
  const element = main.querySelector("[data-reveal]");
  if (element && choice !== revealed && element !== document.activeElement)
    element.scrollIntoView({ block: "center", inline: "center" });
  // Rows that are still to come would push it away.
  if ((element || !select) && !main.querySelector(".tree .loading")) revealed = choice;
}

function draw() {
  const route = currentRoute();
  const { result, isWaiting, outage } = collect(() => pageOf(route));
  const content = [
    outage && html("p", { class: "outage", role: "alert" }, outage),
    html("div", { class: "page", key: route.stack || route.view }, result),
  ];
  holdingStill(() => update(main, content));
  main.setAttribute("aria-busy", `${isWaiting}`);
  document.title = [route.select, route.stack, route.view, "hearth"].filter(Boolean).join(" · ");
  if (document.activeElement !== search || route.view !== "search") search.value = route.text;
  reveal(route);
}

search.addEventListener("input", () => {
  const move = currentRoute().view === "search" ? replace : go;
  move({ view: "search", text: search.value });
});

search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  main.querySelector("a")?.focus();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
  search.select();
});

window.addEventListener("hashchange", draw);
draw();
void follow(draw);
