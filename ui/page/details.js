// The pane that tells of the selected resource, or else of the stack itself.

import { html } from "./dom.js";
import { number } from "./format.js";
import { countDependents, impactList } from "./impact.js";
import { join, link, ownersOf, selecting } from "./route.js";
import { ask } from "./store.js";
import {
  empty,
  facts,
  listPager,
  muted,
  statusLabel,
  tabs,
  time,
  values,
  whenReady,
} from "./widgets.js";

/** @import { Details, StackEvent, ValueMap } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Impact } from "./impact.js" */
/** @import { Route } from "./route.js" */

/** @type {[ValueMap, string][]} */
const valueMaps = [
  ["properties", "Properties"],
  ["attributes", "Attributes"],
  ["outputs", "Outputs"],
  ["metadata", "Metadata"],
  ["parameters", "Parameters"],
  ["update_policy", "Update policy"],
  ["lifecycle", "Lifecycle"],
];

/** @param {Route} route */
function subjectOf(route) {
  return { path: join(route.stack, route.select), at: route.at };
}

/** @param {Details} details */
function valueSections(details) {
  const sections = valueMaps.flatMap(([map, title]) => {
    const entries = details[map] ?? [];
    const sources = map === "parameters" ? details.parameter_sources : {};
    const content = [html("h3", {}, title), values(entries, sources)];
    return entries.length ? [html("section", { "aria-label": title }, content)] : [];
  });
  return sections.length ? sections : empty("No values", "None are stored for it.");
}

/** @param {Route} route */
function templateText(route) {
  return whenReady(ask("definition", subjectOf(route)), "the template", ({ path, line, lines }) => {
    const rows = lines.map((text, index) => html("div", { "data-line": line + index }, text));
    return [html("h3", {}, `${path}:${line}`), html("div", { class: "source" }, rows)];
  });
}

/** @param {Route} route @param {StackEvent} event */
function eventItem(route, event) {
  const { stack, path, status, status_reason } = event;
  const deployment = link({ view: "deployment", stack, at: `${event.number}` });
  return html(
    "li",
    {},
    statusLabel(status),
    muted(time(event.time), " · ", html("a", { href: deployment }, `#${event.number}`)),
    path && path !== route.select && html("p", {}, path),
    status_reason && html("p", { class: "reason" }, status_reason),
  );
}

/** @param {Route} route */
function eventList(route) {
  const answer = ask("events", subjectOf(route), { offset: route.offset });
  return whenReady(answer, "the events", ({ total, rows }) => {
    if (!total)
      return empty("No events", "Nothing has happened to it in the history that is kept.");
    const items = rows.map((event) => eventItem(route, event));
    return [html("ol", { class: "events" }, items), listPager(route, total)];
  });
}

/** @param {Route} route */
function breadcrumbs(route) {
  const crumbs = ["", ...ownersOf(route.select)].map((path) => [
    html("a", { href: link(selecting(route, path)) }, path.split("/").at(-1) || route.stack),
    " / ",
  ]);
  return html("nav", { class: "crumbs", "aria-label": "Owners" }, crumbs);
}

/** @param {Details} details */
function overview(details) {
  const id = details.physical_id ?? details.id;
  return facts([
    ["Status", statusLabel(details.status)],
    ["Reason", details.status_reason && html("p", { class: "reason" }, details.status_reason)],
    ["Type", details.type],
    ["Template", details.template?.split("/").at(-1)],
    [details.id ? "Id" : "Physical id", id && html("code", {}, id)],
    ["Changed", time(details.updated)],
    ["External", details.external && "hearth only reads it"],
    ["On deletion", details.deletion_policy !== "Delete" && details.deletion_policy],
  ]);
}

/** @param {Route} route @param {Impact} impact */
export function detailsPane(route, impact) {
  const answer = ask("details", subjectOf(route));
  const dependents = countDependents(impact);
  const count =
    typeof dependents === "number" && html("span", { class: "count" }, number(dependents));
  /** @type {Map<string, [Content, () => Content]>} */
  const parts = new Map([
    ["", ["Values", () => answer.result && valueSections(answer.result)]],
    ["events", ["Events", () => eventList(route)]],
  ]);
  if (route.select) {
    parts.set("template", ["Template", () => templateText(route)]);
    parts.set("impact", [["Impact", count], () => impactList(route, impact)]);
  }
  const current = parts.has(route.tab) ? route.tab : "";
  return html(
    "aside",
    { class: "pane details", key: route.select, "aria-label": "Details" },
    route.select && breadcrumbs(route),
    html("h2", {}, route.select.split("/").at(-1) || route.stack),
    whenReady(answer, "the details", (details) => [
      overview(details),
      tabs(
        "Details",
        [...parts].map(([tab, [title]]) => [title, { ...route, tab, offset: "" }, tab === current]),
      ),
      html("div", { key: `tab ${current}` }, parts.get(current)?.[1]()),
    ]),
  );
}
