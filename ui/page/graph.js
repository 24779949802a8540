// A stack's dependency graph. The server has placed the boxes and arrows; see ui/drawing.c.

import { classes, html, svg } from "./dom.js";
import { number, phaseOf } from "./format.js";
import { join, link, openPaths, replace, selecting, toggling } from "./route.js";
import { askAround } from "./store.js";
import { viewport } from "./viewport.js";
import { chevron, empty, statusIcon, whenReady } from "./widgets.js";

/** @import { Edge, Graph, GraphNode } from "./api.js" */
/** @import { Content } from "./dom.js" */
/** @import { Impact } from "./impact.js" */
/** @import { Route } from "./route.js" */

/** @typedef {{route: Route, lit: Set<string>}} Scene */

// As in ui/drawing.c.
const NODE_HEIGHT = 44;
const TOGGLE_WIDTH = 26;
const INNER_MARGIN = 14;

/** @param {Edge} edge @param {boolean} isLit */
function arrow({ points }, isLit) {
  const curve = `M${points.slice(0, 2)}C${points.slice(2)}`;
  return svg(
    "g",
    { class: classes("edge", isLit && "lit") },
    svg("path", { d: curve }),
    svg("path", { class: "head", d: `M${points.slice(-2)}l-7-3.5v7z` }),
  );
}

/** @param {Route} route @param {string} path @param {GraphNode} node */
function toggleButton(route, path, { width, inner }) {
  const toggle = () => replace(toggling(route, path));
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  const x = width - TOGGLE_WIDTH - 6;
  return svg(
    "g",
    {
      class: "toggle",
      role: "button",
      tabindex: 0,
      "aria-label": `${inner ? "Close" : "Open"} ${path}`,
      "aria-expanded": Boolean(inner),
      on: { click: toggle, keydown },
    },
    svg("rect", { x, y: 9, width: TOGGLE_WIDTH, height: TOGGLE_WIDTH, rx: 5 }),
    chevron(Boolean(inner), { x: x + 5, y: 14 }),
  );
}

/** @param {Scene} scene @param {string} path @param {GraphNode} node @returns {Content} */
function box(scene, path, node) {
  const { route, lit } = scene;
  const { x, y, width, height, inner } = node;
  const isSelected = path === route.select;
  const look = [inner && "open", isSelected && "selected", lit.has(path) && "lit"];
  const inside =
    inner && `translate(${(width - inner.width) / 2} ${NODE_HEIGHT + INNER_MARGIN / 2})`;
  return svg(
    "g",
    {
      key: path,
      class: classes("node", phaseOf(node.status), ...look),
      transform: `translate(${x} ${y})`,
    },
    svg("rect", { width, height, rx: 8 }),
    svg(
      "a",
      {
        href: link(selecting(route, path)),
        "aria-label": path,
        "aria-current": isSelected,
        "data-reveal": isSelected,
      },
      svg("title", {}, `${path}\n${node.type}\n${node.status}`),
      svg("rect", { width, height: NODE_HEIGHT, rx: 8 }),
      statusIcon(node.status, { x: 10, y: 14 }),
      svg("text", { class: "name", x: 33, y: 19 }, node.title),
      svg("text", { class: "type", x: 33, y: 34 }, node.subtitle),
    ),
    node.nested && toggleButton(route, path, node),
    inner && svg("g", { key: "inner", transform: inside }, level(scene, path, inner)),
  );
}

/** @param {Scene} scene @param {string} outer @param {Graph} graph */
function level(scene, outer, { nodes, edges }) {
  const paths = nodes.map(({ name }) => join(outer, name));
  const { select } = scene.route;
  const isLit = paths.map((path) => scene.lit.has(path));
  const isSource = paths.map((path, index) => isLit[index] || `${select}/`.startsWith(`${path}/`));
  const arrows = edges.map((edge) => arrow(edge, Boolean(isSource[edge.from] && isLit[edge.to])));
  return [svg("g", {}, arrows), nodes.map((node) => box(scene, join(outer, node.name), node))];
}

/** A sentence for each stack that is too large to draw whole.
 * @param {string} path @param {Graph} graph @returns {string[]} */
function omissions(path, { total, nodes }) {
  const own = `${number(nodes.length)} of the ${number(total)} resources in ${path} are drawn.`;
  const nested = nodes.flatMap(({ name, inner }) =>
    inner ? omissions(join(path, name), inner) : [],
  );
  return total > nodes.length ? [own, ...nested] : nested;
}

/** @param {Graph | null | undefined} graph @param {string[]} names @returns {boolean} */
function holds(graph, [first, ...rest]) {
  const node = graph?.nodes.find(({ name }) => name === first);
  return !first || Boolean(node && holds(node.inner, rest));
}

/** @param {Route} route @param {Impact} impact */
export function graphPane(route, { lit }) {
  const answer = askAround(
    "graph",
    { path: route.stack, at: route.at },
    { open: JSON.stringify(openPaths(route)), focus: route.select },
    (graph) => holds(graph, route.select.split("/")),
  );
  const content = whenReady(answer, "the graph", (graph) => {
    if (!graph.total) return empty("No resources", "This stack holds none.");
    const omitted = omissions(route.stack, graph);
    const advice = " Choose another in the tree or by search to see those around it.";
    return [
      omitted.length > 0 && html("p", { class: "note", key: "omitted" }, omitted.join(" "), advice),
      viewport(graph, "Dependency graph", level({ route, lit }, "", graph)),
    ];
  });
  return html("section", { class: "pane graph", key: "graph" }, content);
}
