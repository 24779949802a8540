// The net change from one deployment to another.

import { changeList, stepChanges } from "./changes.js";
import { html } from "./dom.js";
import { go } from "./route.js";
import { ask } from "./store.js";
import { actionLabel, empty, listPager, whenReady } from "./widgets.js";

/** @import { Diff, Summary } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Route } from "./route.js" */

/** @param {Route} route @param {"at" | "to"} side @param {string} label @param {number} newest */
function chooser(route, side, label, newest) {
  const change = (/** @type {Event} */ _event, /** @type {HTMLElement} */ input) => {
    const { value, validity } = /** @type {HTMLInputElement} */ (input);
    if (validity.valid) go({ ...route, [side]: value, offset: "" });
  };
  const bounds = { type: "number", required: true, min: 1, max: newest };
  return html("label", {}, label, html("input", { ...bounds, value: route[side], on: { change } }));
}

/** @param {string} title @param {Content[]} items */
function part(title, items) {
  return items.length > 0 && html("section", { "aria-label": title }, html("h3", {}, title), items);
}

/** @param {Route} route @param {Diff} diff */
function differences(route, { steps, parameters, outputs, files }) {
  if (!steps.total && !parameters.length && !outputs.length && !files.length)
    return empty("No difference", "Resources, parameters, outputs and files are the same in both.");
  const title = (/** @type {{action: string, path: string}} */ { action, path }) =>
    html("h4", {}, actionLabel(action), path);
  const resources = steps.rows.map((step) =>
    html("article", { class: "card difference" }, title(step), stepChanges(step)),
  );
  return [
    part("Parameters", changeList(parameters)),
    part("Outputs", changeList(outputs)),
    part("Files", files.map(title)),
    part("Resources", resources),
    listPager(route, steps.total),
  ];
}

/** By default it shows the last change. @param {Route} given @param {Summary} summary */
export function comparePage(given, { newest }) {
  const route = {
    ...given,
    at: given.at || `${Math.max(newest - 1, 1)}`,
    to: given.to || `${newest}`,
  };
  const { stack, at, to, offset } = route;
  const bar = html(
    "div",
    { class: "bar" },
    html("h2", {}, "Compare deployments"),
    chooser(route, "at", "From", newest),
    chooser(route, "to", "To", newest),
  );
  const answer = ask("diff", { path: stack, at, to }, { offset });
  const content = whenReady(answer, "the difference", (diff) => differences(route, diff));
  return html("section", { class: "sheet", key: "compare" }, bar, content);
}
