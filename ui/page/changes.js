// Old and new values, line by line.

import { html } from "./dom.js";
import { facts } from "./widgets.js";

/** @import { Change, Difference } from "./api.js" */

const kinds = new Map([
  ["+", "ins"],
  ["-", "del"],
  ["@", "em"],
]);

/** @param {Change[]} changes @param {string} prefix */
export function changeList(changes, prefix = "") {
  return changes.map(({ name, replaces, lines }) => {
    const rows = lines.map((line) => html(kinds.get(line.charAt(0)) ?? "span", {}, line.slice(1)));
    const warning = replaces && html("span", { class: "tag" }, "forces replacement");
    const caption = html("figcaption", {}, prefix, name, warning);
    return html("figure", { class: "change" }, caption, html("div", { class: "lines" }, rows));
  });
}

/** @param {Difference} step */
export function stepChanges(step) {
  const { physical_id: id, old_physical_id: oldId } = step;
  return [
    facts([
      ["Type", step.type],
      ["Moved from", step.moved_from],
      ["Physical id", id && html("code", {}, id)],
      ["Previous id", oldId && oldId !== id && html("code", {}, oldId)],
    ]),
    changeList(step.changes),
    changeList(step.metadata_changes, "metadata: "),
  ];
}
