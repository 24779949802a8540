// A stack's deployments, newest first.

import { html } from "./dom.js";
import { link } from "./route.js";
import { ask } from "./store.js";
import { actionCounts, listPager, muted, statusLabel, table, time, whenReady } from "./widgets.js";

/** @import { Deployment } from "./api.js" */
/** @import { Route } from "./route.js" */

/** @param {Deployment} deployment */
export function commitOf({ commit, dirty }) {
  return commit && html("code", { title: commit }, commit.slice(0, 8), dirty && ", with changes");
}

/** @param {Route} route */
export function historyPage(route) {
  const { stack } = route;
  const answer = ask("history", { path: stack }, { offset: route.offset });
  const content = whenReady(answer, "the history", ({ total, rows }) => {
    const cells = rows.map((deployment) => {
      const { number, command, message, status, actor, started, steps } = deployment;
      const at = `${number}`;
      return [
        [
          html(
            "a",
            { class: "name", href: link({ view: "deployment", stack, at }) },
            `#${at} ${command}`,
          ),
          message && html("p", { class: "message" }, message),
        ],
        statusLabel(status),
        actionCounts(steps),
        [actor, html("p", {}, muted(commitOf(deployment)))],
        time(started),
        html("a", { href: link({ view: "tree", stack, at }) }, "Stack then"),
      ];
    });
    return [
      table(["Deployment", "Status", "Steps", "By", "Started", "State"], cells),
      listPager(route, total),
    ];
  });
  const compare = html("a", { class: "button", href: link({ view: "compare", stack }) }, "Compare");
  const bar = html("div", { class: "bar" }, html("h2", {}, "Deployments"), compare);
  return html("section", { class: "sheet", key: "history" }, bar, content);
}
