// Leads from a failed stack or deployment to the leaves that caused the failure.

import { html } from "./dom.js";
import { number, phaseOf, plural, statusInWords } from "./format.js";
import { link, selecting } from "./route.js";
import { ask } from "./store.js";
import { muted } from "./widgets.js";

/** @import { Failure, Summary } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Route } from "./route.js" */

/** @param {string} heading @param {Content[]} content */
export function failureBox(heading, ...content) {
  const attributes = { class: "banner failure", key: "failure", "aria-label": "Failure" };
  return html("section", attributes, html("strong", {}, heading), content);
}

/**
 * @param {Failure[]} leaves @param {number} total
 * @param {Route} place the tree or graph in which to show one
 * @param {string} deployment its steps show those that the tree has no place for
 */
export function leafFailures(leaves, total, place, deployment) {
  const steps = link({ view: "deployment", stack: place.stack, at: deployment, filter: "failed" });
  const items = leaves.map(({ path, type, status_reason, pending_delete }) =>
    html(
      "li",
      {},
      html(
        "a",
        { href: pending_delete ? steps : link({ ...selecting(place, path), page: [] }) },
        path,
      ),
      muted(" ", type),
      html("p", { class: "reason" }, status_reason),
    ),
  );
  const more =
    total > items.length && html("a", { href: steps }, `and ${number(total - items.length)} more`);
  return failureBox(`${plural(total, "resource")} failed`, html("ul", {}, items), more);
}

/** @param {Route} route @param {Summary} summary */
export function failureBanner(route, summary) {
  const { result } = ask("failures", { path: route.stack, at: route.at });
  if (result?.total)
    return leafFailures(result.resources, result.total, route, route.at || `${summary.number}`);
  // After a rollback or a timeout, no resource need be left that has failed.
  if (!result || route.at || !["failed", "undone"].includes(phaseOf(summary.status))) return null;
  const history = link({ view: "history", stack: route.stack });
  return failureBox(
    statusInWords(summary.status),
    html("p", { class: "reason" }, summary.status_reason),
    html("a", { href: history }, "See the deployments"),
  );
}
