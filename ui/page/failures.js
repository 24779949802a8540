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
 * @param {string} context goes on from "1 resource failed"
 */
export function leafFailures(leaves, total, place, deployment, context = "") {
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
  return failureBox(`${plural(total, "resource")} failed${context}`, html("ul", {}, items), more);
}

/** @param {Route} route @param {Summary} summary */
export function failureBanner(route, summary) {
  const phase = phaseOf(summary.status);
  // A rollback leaves no failed resource behind, so they are looked for before it.
  const undone = !route.at && phase === "undone" && summary.undoes;
  const at = undone ? `${undone}` : route.at;
  const deployment = at || `${summary.number}`;
  const { result } = ask("failures", { path: route.stack, at });
  if (result?.total) {
    const context = undone ? ` in deployment ${undone}, which was rolled back` : "";
    return leafFailures(result.resources, result.total, { ...route, at }, deployment, context);
  }
  // After a timeout, say, no resource need have failed.
  if (!result || route.at || (phase !== "failed" && !undone)) return null;
  const steps = link({ view: "deployment", stack: route.stack, at: deployment });
  return failureBox(
    statusInWords(summary.status),
    html("p", { class: "reason" }, summary.status_reason),
    html("a", { href: steps }, `See deployment ${deployment}`),
  );
}
