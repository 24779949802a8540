// A stack as a tree. Each nested stack is read when it is opened, a page at a time.

import { classes, html } from "./dom.js";
import { phaseOf, statusInWords } from "./format.js";
import { join, link, openPaths, replace, selecting, toggling } from "./route.js";
import { askAround } from "./store.js";
import { chevron, empty, muted, pager, statusIcon, whenReady } from "./widgets.js";

/** @import { Level, Resource } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Impact } from "./impact.js" */
/** @import { Route } from "./route.js" */

/** @typedef {{route: Route, open: string[], lit: Set<string>}} Tree */

/** The keys of the WAI-ARIA tree pattern. @param {KeyboardEvent} event @param {HTMLElement} row */
function moveFocus(event, row) {
  const rows = [...document.querySelectorAll("[role=treeitem]")];
  const index = rows.indexOf(row);
  const isOuter = (/** @type {Element} */ other) => Number(other.ariaLevel) < Number(row.ariaLevel);
  const targets = new Map([
    ["ArrowDown", rows[index + 1]],
    ["ArrowUp", rows[index - 1]],
    ["ArrowRight", row.ariaExpanded ? rows[index + 1] : row],
    ["ArrowLeft", rows.slice(0, index).findLast(isOuter)],
    ["Home", rows[0]],
    ["End", rows.at(-1)],
  ]);
  if (!targets.has(event.key)) return;
  event.preventDefault();
  /** @type {HTMLElement | undefined} */ (targets.get(event.key))?.focus();
}

/** @param {Tree} tree @param {string} path @param {Resource} resource @param {number} depth */
function resourceRow({ route, open, lit }, path, resource, depth) {
  const { name, type, status, nested } = resource;
  const isOpen = nested && open.includes(path);
  const isSelected = path === route.select;
  const toggle = (/** @type {Event} */ event) => {
    event.preventDefault();
    replace(toggling(route, path));
  };
  const keydown = (/** @type {KeyboardEvent} */ event, /** @type {HTMLElement} */ row) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (nested && event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) toggle(event);
    else moveFocus(event, row);
  };
  return html(
    "a",
    {
      key: path,
      class: classes("row", lit.has(path) && "lit"),
      href: link(selecting(route, path)),
      role: "treeitem",
      tabindex: isSelected ? 0 : -1,
      style: { "--depth": `${depth}` },
      "aria-level": depth + 1,
      "aria-selected": isSelected,
      "aria-expanded": nested ? isOpen : null,
      "data-reveal": isSelected,
      on: { keydown, dblclick: nested ? toggle : undefined },
    },
    html(
      "span",
      { class: "toggle", on: nested ? { click: toggle } : {} },
      nested && chevron(isOpen),
    ),
    statusIcon(status),
    html("span", { class: "name" }, name),
    html("span", { class: "type", title: type }, type),
    lit.has(path) && html("span", { class: "tag" }, "impact"),
    phaseOf(status) !== "complete" &&
      html("span", { class: `status ${phaseOf(status)}` }, statusInWords(status)),
  );
}

/** A line that is not a resource. @param {string} key @param {number} depth @param {Content} content */
function aside(key, depth, content) {
  return html("div", { key: `/${key}`, class: "aside", style: { "--depth": `${depth}` } }, content);
}

/** @param {Route} route @param {string} outer */
function askLevel(route, outer) {
  const turned = route.page.find((page) => page.slice(page.indexOf(":") + 1) === outer);
  const prefix = outer && `${outer}/`;
  const focus = route.select.startsWith(prefix) && route.select.slice(prefix.length).split("/")[0];
  return askAround(
    "level",
    { path: join(route.stack, outer), at: route.at },
    turned ? { offset: Number.parseInt(turned, 10) } : { focus: focus || "" },
    ({ resources }) => !turned && (!focus || resources.some(({ name }) => name === focus)),
  );
}

/** @param {Tree} tree @param {string} outer @param {Level} level @param {number} depth @returns {Content} */
function levelRows(tree, outer, { total, offset, resources }, depth) {
  const { route } = tree;
  const others = route.page.filter((page) => page.slice(page.indexOf(":") + 1) !== outer);
  const pages = pager(offset, total, (to) => ({ ...route, page: [...others, `${to}:${outer}`] }));
  const rows = resources.map((resource) => {
    const path = join(outer, resource.name);
    if (resource.pending_delete) {
      const text = muted(`${resource.name}: a previous instance waits to be deleted`);
      return aside(path, depth, [statusIcon(resource.status), text]);
    }
    const isOpen = resource.nested && tree.open.includes(path);
    return [resourceRow(tree, path, resource, depth), isOpen && nestedRows(tree, path, depth + 1)];
  });
  return [pages && aside(`${outer}/pages`, depth, pages), rows];
}

/** @param {Tree} tree @param {string} path @param {number} depth */
function nestedRows(tree, path, depth) {
  const answer = askLevel(tree.route, path);
  if (answer.result?.total) return levelRows(tree, path, answer.result, depth);
  return aside(
    path,
    depth,
    whenReady(answer, "this stack", () => muted("No resources")),
  );
}

/** @param {Route} route @param {Impact} impact */
export function treePane(route, { lit }) {
  const content = whenReady(askLevel(route, ""), "the resources", (level) => {
    if (!level.total) return empty("No resources", "This stack holds none.");
    const rows = levelRows({ route, open: openPaths(route), lit }, "", level, 0);
    const tree = html("div", { role: "tree", "aria-label": "Resources" }, rows);
    if (!tree.querySelector("[tabindex='0']"))
      tree.querySelector("[role=treeitem]")?.setAttribute("tabindex", "0");
    return tree;
  });
  return html("section", { class: "pane tree", key: "tree" }, content);
}
