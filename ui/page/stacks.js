// The views over all stacks: their list, and the search for resources.

import { html } from "./dom.js";
import { number, plural } from "./format.js";
import { link } from "./route.js";
import { ask } from "./store.js";
import { empty, muted, statusLabel, table, time, whenReady } from "./widgets.js";

/** @import { Match, Page, Stack } from "./api.js" */
/** @import { Route } from "./route.js" */

/** @param {Stack[]} stacks */
function stackTable(stacks) {
  const rows = stacks.map(({ name, id, deleted, status, status_reason, updated }) => {
    // A destroyed stack's name may have been used again.
    const route = deleted ? { view: "history", stack: id } : { view: "tree", stack: name };
    return [
      html("a", { class: "name", href: link(route) }, name),
      [statusLabel(status), status_reason && html("p", { class: "reason" }, status_reason)],
      time(updated),
    ];
  });
  return table(["Stack", "Status", "Last change"], rows);
}

export function stacksPage() {
  const content = whenReady(ask("stacks"), "the stacks", ({ database, stacks }) => {
    const live = stacks.filter((stack) => !stack.deleted);
    const destroyed = stacks.filter((stack) => stack.deleted);
    const command = html("code", {}, "hearth deploy NAME -t TEMPLATE");
    return [
      html("p", { class: "muted" }, `${plural(live.length, "stack")} in ${database}`),
      live.length
        ? stackTable(live)
        : empty("No stacks yet", "One appears here as soon as you run ", command),
      destroyed.length > 0 && [html("h2", {}, "Destroyed"), stackTable(destroyed)],
    ];
  });
  return html("section", { class: "sheet" }, html("h1", {}, "Stacks"), content);
}

/** @param {Page<Match>} matches */
function matchTable({ total, rows }) {
  if (!total) return empty("No resource matches", "Try part of a name, path, type, status or id.");
  const cells = rows.map(({ stack, path, type, status, physical_id, pending_delete }) => [
    pending_delete
      ? muted(`${stack}/${path}, which waits to be deleted`)
      : html("a", { href: link({ view: "tree", stack, select: path }) }, muted(`${stack}/`), path),
    type,
    statusLabel(status),
    html("code", { class: "muted" }, physical_id),
  ]);
  const count =
    total > rows.length
      ? `The first ${number(rows.length)} resources that match. Type more to narrow them down.`
      : plural(total, "resource");
  return [
    html("p", { class: "muted", role: "status" }, count),
    table(["Resource", "Type", "Status", "Physical id"], cells),
  ];
}

/** @param {Route} route */
export function searchPage(route) {
  const text = route.text.trim();
  const content = text
    ? whenReady(ask("search", {}, { text }), "the matches", matchTable)
    : empty("Search all stacks", "Type part of a resource's name, path, type, status or id.");
  return html("section", { class: "sheet" }, html("h1", {}, "Search"), content);
}
