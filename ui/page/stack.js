// What surrounds every view of one stack: its name, status and tabs, and what has failed.

import { comparePage } from "./compare.js";
import { deploymentPage } from "./deployment.js";
import { detailsPane } from "./details.js";
import { html } from "./dom.js";
import { failureBanner } from "./failures.js";
import { phaseOf } from "./format.js";
import { graphPane } from "./graph.js";
import { historyPage } from "./history.js";
import { askImpact } from "./impact.js";
import { link } from "./route.js";
import { ask } from "./store.js";
import { treePane } from "./tree.js";
import { empty, statusLabel, tabs, whenReady } from "./widgets.js";

/** @import { Summary } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Route } from "./route.js" */

/** @param {Route} route */
function pastBanner(route) {
  const deployment = link({ view: "deployment", stack: route.stack, at: route.at });
  return html(
    "p",
    { class: "banner past", key: "past" },
    "This is the stack as it was after ",
    html("a", { href: deployment }, `deployment ${route.at}`),
    ". ",
    html("a", { href: link({ ...route, at: "" }) }, "Back to now"),
  );
}

/** @param {Route} route @param {Summary} summary @returns {Content} */
function resourcesPage(route, summary) {
  if (summary.deleted && !route.at) {
    const history = html("a", { href: link({ view: "history", stack: route.stack }) }, "history");
    return empty("This stack has been destroyed", "Its ", history, " shows it as it was.");
  }
  const impact = askImpact(route, summary);
  const pane = route.view === "graph" ? graphPane : treePane;
  return [
    route.at && pastBanner(route),
    failureBanner(route, summary),
    html("div", { class: "split", key: "split" }, pane(route, impact), detailsPane(route, impact)),
  ];
}

/** @type {Map<string, (route: Route, summary: Summary) => Content>} */
export const stackViews = new Map([
  ["tree", resourcesPage],
  ["graph", resourcesPage],
  ["history", historyPage],
  ["deployment", deploymentPage],
  ["compare", comparePage],
]);

/** @param {Route} route @param {Summary} summary */
function heading(route, summary) {
  const { view, stack, at, select, tab, open } = route;
  const showsResources = view === "tree" || view === "graph";
  const place = showsResources ? { stack, at, select, tab, open } : { stack };
  const isRunning = phaseOf(summary.status) === "running";
  const last = link({ view: "deployment", stack, at: `${summary.number}` });
  return html(
    "header",
    { class: "stack-heading" },
    html("h1", {}, html("a", { href: link({}) }, "Stacks"), " / ", summary.stack),
    statusLabel(summary.status),
    html("a", { href: last }, isRunning ? "Follow " : "", `deployment ${summary.number}`),
    tabs("Views of the stack", [
      ["Tree", { ...place, view: "tree" }, view === "tree"],
      ["Graph", { ...place, view: "graph" }, view === "graph"],
      ["History", { stack, view: "history" }, !showsResources],
    ]),
  );
}

/** @param {Route} route */
export function stackPage(route) {
  return whenReady(ask("summary", { path: route.stack }), "this stack", (summary) => [
    heading(route, summary),
    stackViews.get(route.view)?.(route, summary),
  ]);
}
