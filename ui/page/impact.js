// What depends on the selected resource.

import { PAGE_ROWS } from "./api.js";
import { html } from "./dom.js";
import { phaseOf, plural } from "./format.js";
import { join, link, ownersOf, selecting } from "./route.js";
import { ask } from "./store.js";
import { empty, listPager, muted, whenReady } from "./widgets.js";

/** @import { Answer, Results, Summary } from "./api.js" */
/** @import { Route } from "./route.js" */

/**
 * @typedef {object} Impact
 * @property {Answer<Results["impact"]>} answer
 * @property {Set<string>} lit the paths in this stack that depend on it, and those of their owners
 * @property {string} [obstacle] why it was not asked for
 */

/** @type {WeakMap<string[], Set<string>>} */
const litPaths = new WeakMap();

/** Remembered, since there may be 100,000. @param {string[]} paths */
function withOwners(paths) {
  const lit = litPaths.get(paths) ?? new Set([...paths, ...paths.flatMap(ownersOf)]);
  litPaths.set(paths, lit);
  return lit;
}

/** @param {Route} route @param {Summary} summary */
function obstacleTo(route, summary) {
  if (route.at) return "It is known only for the stack as it is now.";
  if (phaseOf(summary.status) === "running")
    return "It is worked out when the deployment has ended.";
  return route.select ? "" : "Choose a resource.";
}

/** @param {Route} route @param {Summary} summary @returns {Impact} */
export function askImpact(route, summary) {
  const obstacle = obstacleTo(route, summary);
  if (obstacle) return { answer: {}, lit: new Set(), obstacle };
  const answer = ask("impact", { path: join(route.stack, route.select) });
  const own = Object.entries(answer.result ?? {}).find(([stack]) => stack === summary.stack);
  return { answer, lit: withOwners(own?.[1] ?? []) };
}

/** @param {Impact} impact */
export function countDependents({ answer }) {
  return (
    answer.result && Object.values(answer.result).reduce((sum, paths) => sum + paths.length, 0)
  );
}

/** @param {Route} route @param {Impact} impact */
export function impactList(route, impact) {
  if (impact.obstacle) return empty("No impact to show", impact.obstacle);
  return whenReady(impact.answer, "the impact", (byStack) => {
    const total = countDependents(impact);
    if (!total)
      return empty("Nothing depends on it", "No resource of any stack reads or awaits it.");
    const offset = Number(route.offset);
    const items = Object.entries(byStack)
      .flatMap(([stack, paths]) => paths.map((path) => ({ stack, path })))
      .slice(offset, offset + PAGE_ROWS)
      .map(({ stack, path }) => {
        const isOwn = stack === route.stack;
        const target = isOwn
          ? { ...selecting(route, path), page: [] }
          : { view: route.view, stack, select: path };
        return html(
          "li",
          {},
          html("a", { href: link(target) }, !isOwn && muted(`${stack}/`), path),
        );
      });
    const verb = total === 1 ? "depends" : "depend";
    return [
      html("p", { class: "muted" }, `${plural(total, "resource")} ${verb} on it, directly or not.`),
      html("ul", { class: "dependents" }, items),
      listPager(route, total),
    ];
  });
}
