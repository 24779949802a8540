// All that decides what the page shows is in its URL: #/VIEW?stack=NAME&...

/**
 * @typedef {object} Route
 * @property {string} view
 * @property {string} stack its name, or the id of a destroyed one
 * @property {string} at a deployment's number; empty for now
 * @property {string} to the other side of a comparison
 * @property {string} select a resource's path below the root
 * @property {string} tab of the details
 * @property {string} text to search for
 * @property {string} filter of a deployment's steps
 * @property {string} offset in a long list
 * @property {string[]} open the paths of nested stacks, or of steps, that are unfolded
 * @property {string[]} page OFFSET:PATH, for each stack in the tree that is turned to a page
 */

/** @returns {Route} */
export function currentRoute() {
  const [, view = "", query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const given = new URLSearchParams(query);
  const one = (/** @type {string} */ key) => given.get(key) ?? "";
  return {
    view,
    stack: one("stack"),
    at: one("at"),
    to: one("to"),
    select: one("select"),
    tab: one("tab"),
    text: one("text"),
    filter: one("filter"),
    offset: one("offset"),
    open: given.getAll("open"),
    page: given.getAll("page"),
  };
}

/** @param {Partial<Route>} route */
export function link({ view = "", ...rest }) {
  const query = new URLSearchParams();
  for (const [key, values] of Object.entries(rest))
    for (const value of [values].flat()) if (value) query.append(key, value);
  return `#/${view}${query.size ? "?" : ""}${query.toString().replaceAll("%2F", "/")}`;
}

/** @param {Partial<Route>} route */
export function go(route) {
  location.hash = link(route);
}

/** Like go(), but the back button passes over the view that is left. @param {Partial<Route>} route */
export function replace(route) {
  location.replace(link(route));
}

/** @param {string} outer @param {string} name */
export function join(outer, name) {
  return outer && name ? `${outer}/${name}` : outer || name;
}

/** The paths of its owners, outermost first. @param {string} path */
export function ownersOf(path) {
  const names = path.split("/");
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join("/"));
}

/** The way to the selected resource is always open. @param {Route} route */
export function openPaths(route) {
  return [...new Set([...route.open, ...ownersOf(route.select)])].sort();
}

/** @param {Route} route @param {string} path @returns {Route} */
export function selecting(route, path) {
  return { ...route, select: path, open: openPaths(route), offset: "" };
}

/** Closing the stack that holds the selection selects it. @param {Route} route @param {string} path */
export function toggling(route, path) {
  const open = openPaths(route);
  if (!open.includes(path)) return { ...route, open: [...open, path] };
  return {
    ...route,
    open: open.filter((other) => other !== path && !other.startsWith(`${path}/`)),
    select: route.select.startsWith(`${path}/`) ? path : route.select,
  };
}
