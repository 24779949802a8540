// One deployment: who ran it and why, and its steps on a timeline.

import { stepChanges } from "./changes.js";
import { classes, html } from "./dom.js";
import { failureBox, leafFailures } from "./failures.js";
import { duration, number, phaseOf, statusInWords } from "./format.js";
import { commitOf } from "./history.js";
import { link, replace } from "./route.js";
import { ask } from "./store.js";
import {
  actionCounts,
  actionLabel,
  chevron,
  empty,
  facts,
  listPager,
  muted,
  statusIcon,
  statusLabel,
  tabs,
  time,
  whenReady,
} from "./widgets.js";

/** @import { Step, Summary, Timeline } from "./api.js" */
/** @import { Route } from "./route.js" */

const filters = [
  { filter: "", total: "all", title: "All steps", absence: "This deployment changed no resource." },
  { filter: "critical", total: "critical", title: "Critical path", absence: "It has no steps." },
  { filter: "failed", total: "failed", title: "Failed", absence: "No step has failed." },
];

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  return `${(100 * part) / Math.max(whole, 1)}%`;
}

/** Marks at round times. @param {number} span */
function axis(span) {
  const seconds = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
  const intervals = [1, 2, 5, 10, 20, 50, 100, 200, 500, ...seconds.map((count) => count * 1000)];
  const interval = intervals.find((length) => span / length <= 5) ?? span / 5;
  const marks = Array.from({ length: Math.ceil(span / interval) }, (_, index) => {
    const style = { left: percent(index * interval, span) };
    return html("span", { style }, index ? duration(index * interval) : "0");
  });
  return html(
    "div",
    { class: "axis", "aria-hidden": true },
    html("div", { class: "track" }, marks),
  );
}

/** @param {Route} route @param {Step} step */
function stepBody({ stack, at }, step) {
  const resource = link({ view: "tree", stack, at, select: step.path });
  const stays = !["delete", "forget", "vanish"].includes(step.action);
  return html(
    "div",
    { class: "step-body" },
    facts([
      ["Status", statusLabel(step.status)],
      ["Reason", step.status_reason && html("p", { class: "reason" }, step.status_reason)],
      ["Why", step.reasons.length > 0 && step.reasons.map((reason) => html("p", {}, reason))],
      ["Began after", duration(step.delay)],
    ]),
    stepChanges(step),
    stays && html("a", { href: resource }, "Show in the stack as it was then"),
  );
}

/** @param {Route} route @param {Step} step @param {Timeline} timeline */
function stepRow(route, step, { milliseconds: span }) {
  const key = `${step.index}`;
  const isOpen = route.open.includes(key);
  const open = isOpen ? route.open.filter((other) => other !== key) : [...route.open, key];
  const phase = phaseOf(step.status);
  const length = step.milliseconds ?? span - step.delay;
  const cut = step.path.lastIndexOf("/") + 1;
  const bar = html("span", {
    class: classes("span", phase, step.critical && "critical", step.nested && "nested"),
    style: { left: percent(step.delay, span), width: percent(length, span) },
  });
  const summary = html(
    "button",
    {
      type: "button",
      class: "step",
      "aria-expanded": isOpen,
      on: { click: () => replace({ ...route, open }) },
    },
    chevron(isOpen),
    statusIcon(step.status),
    actionLabel(step.action),
    html(
      "span",
      { class: "path", title: step.path },
      muted(step.path.slice(0, cut)),
      html("span", { class: "name" }, step.path.slice(cut)),
      step.critical && html("span", { class: "tag" }, "critical"),
    ),
    html("span", { class: "track" }, bar),
    muted((step.milliseconds !== null || phase === "running") && duration(length)),
  );
  return html("li", { key }, summary, isOpen && stepBody(route, step));
}

/** @param {Route} route @param {Timeline} timeline */
function steps(route, timeline) {
  const chosen = filters.find(({ filter }) => filter === route.filter);
  const totalOf = (/** @type {string} */ name) => timeline.totals[name] ?? 0;
  const rows = timeline.steps.map((step) => stepRow(route, step, timeline));
  return [
    tabs(
      "Steps",
      filters.map(({ filter, total, title }) => [
        [title, html("span", { class: "count" }, number(totalOf(total)))],
        { ...route, filter, offset: "" },
        filter === route.filter,
      ]),
    ),
    rows.length
      ? html("div", { class: "card timeline" }, axis(timeline.milliseconds), html("ol", {}, rows))
      : empty("No steps", chosen?.absence),
    listPager(route, totalOf(chosen?.total ?? "all")),
  ];
}

/** @param {Route} route @param {Timeline} timeline */
function failure(route, { status, status_reason, failures, totals }) {
  const tree = { ...route, view: "tree", filter: "", open: [] };
  if (totals.failed) return leafFailures(failures, totals.failed, tree, route.at);
  const reason = status_reason && html("p", { class: "reason" }, status_reason);
  return reason && phaseOf(status) !== "complete" && failureBox(statusInWords(status), reason);
}

/** @param {Timeline} timeline */
function overview(timeline) {
  const options = timeline.options.map(({ name, text }) => `${name}: ${text}`).join(", ");
  const counts = actionCounts(timeline.counts);
  return [
    timeline.message && html("p", { class: "message" }, timeline.message),
    facts([
      ["Status", statusLabel(timeline.status)],
      ["By", timeline.actor],
      ["Commit", commitOf(timeline)],
      ["Started", time(timeline.started)],
      ["Time", duration(timeline.milliseconds)],
      ["Steps", counts.hasChildNodes() && counts],
      ["Options", options],
    ]),
  ];
}

/** @param {Route} route @param {Summary} summary */
export function deploymentPage(route, { newest }) {
  const { stack, at, filter, offset } = route;
  const answer = ask("deployment", { path: stack, at }, { filter, offset });
  const [previous, next] = [`${Number(at) - 1}`, `${Number(at) + 1}`];
  const button = (/** @type {string} */ text, /** @type {Partial<Route> | false} */ target) =>
    html("a", { class: "button", href: target ? link({ stack, ...target }) : null }, text);
  const bar = html(
    "div",
    { class: "bar" },
    html("h2", {}, `Deployment ${at} `, muted(answer.result?.command)),
    button("Stack then", { view: "tree", at }),
    button("Compare", Number(at) > 1 && { view: "compare", at: previous, to: at }),
    button("Older", Number(at) > 1 && { view: "deployment", at: previous }),
    button("Newer", Number(at) < newest && { view: "deployment", at: next }),
  );
  const content = whenReady(answer, "this deployment", (timeline) => [
    html("div", { class: "overview", key: "overview" }, overview(timeline)),
    failure(route, timeline),
    steps(route, timeline),
  ]);
  return html("section", { class: "sheet wide", key: "deployment" }, bar, content);
}
