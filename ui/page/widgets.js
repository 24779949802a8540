// The small parts that several views share.

import { PAGE_ROWS } from "./api.js";
import { classes, html, svg } from "./dom.js";
import { localTime, number, phaseOf, statusInWords } from "./format.js";
import { link } from "./route.js";

/** @import { Answer, Counts, Entry } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Route } from "./route.js" */

/** Each phase has a shape of its own, for those who cannot tell the colours apart. */
const shapes = {
  complete: "M4.5 8.3l2.4 2.4 4.6-5",
  failed: "M5.3 5.3l5.4 5.4m0-5.4l-5.4 5.4",
  running: "M8 4.2V8l2.6 1.6",
  undone: "M11.5 8h-7m2.8-2.8L4.5 8l2.8 2.8",
  absent: "M5 8h6",
};

/** @param {string} status @param {{x?: number, y?: number}} place */
export function statusIcon(status, place = {}) {
  const phase = phaseOf(status);
  const size = { viewBox: "0 0 16 16", width: 16, height: 16, ...place };
  return svg(
    "svg",
    { class: `icon ${phase}`, role: "img", "aria-label": statusInWords(status), ...size },
    svg("circle", { cx: 8, cy: 8, r: 8 }),
    svg("path", { d: shapes[phase] }),
  );
}

/** @param {string} status */
export function statusLabel(status) {
  return html(
    "span",
    { class: `status ${phaseOf(status)}`, title: status },
    html("span", { "aria-hidden": true }, statusIcon(status)),
    statusInWords(status),
  );
}

/** @param {boolean} isOpen @param {{x?: number, y?: number}} place */
export function chevron(isOpen, place = {}) {
  const size = { viewBox: "0 0 16 16", width: 16, height: 16, ...place };
  const path = svg("path", { d: isOpen ? "M4 6l4 4 4-4" : "M6 4l4 4-4 4" });
  return svg("svg", { class: "chevron", "aria-hidden": true, ...size }, path);
}

/** @param {string | null} moment */
export function time(moment) {
  return moment && html("time", { datetime: moment, title: moment }, localTime(moment));
}

/** @param {string} action @param {string} text */
export function actionLabel(action, text = action) {
  return html("span", { class: "action", "data-action": action }, text);
}

/** @param {Counts} counts */
export function actionCounts(counts) {
  const labels = Object.entries(counts)
    .filter(([action, count]) => count && action !== "same")
    .map(([action, count]) => actionLabel(action, `${number(count)} ${action}`));
  return html("span", { class: "counts" }, labels);
}

/** @param {Content[]} content */
export function muted(...content) {
  return html("span", { class: "muted" }, content);
}

/** @param {string} heading @param {Content[]} advice */
export function empty(heading, ...advice) {
  return html("div", { class: "empty" }, html("strong", {}, heading), html("p", {}, advice));
}

/**
 * Draws the result, or says why there is none.
 * @template T @param {Answer<T>} answer @param {string} subject @param {(result: T) => Content} draw
 * @returns {Content}
 */
export function whenReady({ result, error, notes = [] }, subject, draw) {
  const remarks = notes.map((note) => html("p", { class: "note" }, note));
  if (result) return [remarks, draw(result)];
  if (!error) return html("p", { class: "loading", role: "status" }, `Loading ${subject}…`);
  const heading = html("strong", {}, `Cannot show ${subject}`);
  return html("div", { class: "error", role: "alert" }, heading, html("p", {}, error), remarks);
}

/** @param {string} label @param {[text: Content, route: Partial<Route>, isCurrent: boolean][]} items */
export function tabs(label, items) {
  const links = items.map(([text, route, isCurrent]) =>
    html("a", { href: link(route), "aria-current": isCurrent ? "page" : null }, text),
  );
  return html("nav", { class: "tabs", "aria-label": label }, links);
}

/** @param {string[]} headings @param {Content[][]} rows */
export function table(headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, cell)),
    ),
  );
  const whole = html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
  return html("div", { class: "card" }, whole);
}

/** Leaves out those without a value. @param {[name: string, value: Content][]} pairs */
export function facts(pairs) {
  const rows = pairs
    .filter(([, value]) => value)
    .map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  return html("dl", { class: "facts" }, rows);
}

/** @param {Entry[]} entries @param {Record<string, string>} sources */
export function values(entries, sources = {}) {
  const rows = entries.map(({ name, text, secret }) => [
    html("dt", {}, name, Object.hasOwn(sources, name) && muted(sources[name])),
    html("dd", { class: classes(secret && "secret") }, text, secret && muted(" secret")),
  ]);
  return html("dl", { class: "values" }, rows);
}

/** @param {number} offset @param {number} total @param {(offset: number) => Route} turnedTo */
export function pager(offset, total, turnedTo) {
  if (!offset && total <= PAGE_ROWS) return null;
  const last = Math.max(0, total - 1 - ((total - 1) % PAGE_ROWS));
  const turn = (/** @type {string} */ text, /** @type {number} */ target) =>
    html("a", { class: "button", href: target === offset ? null : link(turnedTo(target)) }, text);
  const range = `${number(offset + 1)}–${number(Math.min(total, offset + PAGE_ROWS))}`;
  return html(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    turn("First", 0),
    turn("Previous", Math.max(0, offset - PAGE_ROWS)),
    muted(`${range} of ${number(total)}`),
    turn("Next", Math.min(last, offset + PAGE_ROWS)),
    turn("Last", last),
  );
}

/** For a view whose one long list is turned by `offset`. @param {Route} route @param {number} total */
export function listPager(route, total) {
  return pager(Number(route.offset), total, (offset) => ({ ...route, offset: `${offset || ""}` }));
}
