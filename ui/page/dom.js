// Builds elements and brings the page up to date with them. Strings only ever become text nodes.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Content[]} Content */
/**
 * `style` is a map of CSS properties, and `on` one of event handlers. `key` tells an element from
 * its siblings across updates.
 * @typedef {{[name: string]: unknown, style?: Record<string, string>, on?: Handlers}} Attributes
 */
/**
 * @typedef {{[T in keyof HTMLElementEventMap]?:
 *   (event: HTMLElementEventMap[T], element: HTMLElement) => void}} Handlers
 */

/** @type {WeakMap<Node, Handlers>} */
const handlers = new WeakMap();

/** @param {Event} event */
function dispatch(event) {
  const element = /** @type {HTMLElement} */ (event.currentTarget);
  const handler = handlers.get(element)?.[/** @type {"focus"} */ (event.type)];
  handler?.(/** @type {FocusEvent} */ (event), element);
}

/** @param {Element} element @param {Handlers} on */
function listen(element, on) {
  handlers.set(element, on);
  for (const type of Object.keys(on)) element.addEventListener(type, dispatch, { passive: false });
}

/** @param {Element} parent @param {Content} content */
function append(parent, content) {
  if (Array.isArray(content)) for (const part of content) append(parent, part);
  else if (content instanceof Node) parent.append(content);
  else if (content || content === 0) parent.append(String(content));
}

/** @param {HTMLElement | SVGElement} element @param {Attributes} attributes @param {Content} content */
function fill(element, { style = {}, on, key, ...plain }, content) {
  for (const [name, value] of Object.entries({ ...plain, "data-key": key })) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("aria-") || typeof value !== "boolean")
      element.setAttribute(name, `${value}`);
    else element.toggleAttribute(name, value);
  }
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  if (on) listen(element, on);
  append(element, content);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
export function html(tag, attributes = {}, ...content) {
  return fill(document.createElement(tag), attributes, content);
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
export function svg(tag, attributes = {}, ...content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** @param {(string | false | null | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/** @param {HTMLElement | SVGElement} old @param {HTMLElement | SVGElement} fresh */
function updateElement(old, fresh) {
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The content security policy forbids setting this attribute as such.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
    if (name === "value" && old instanceof HTMLInputElement) old.value = value;
  }
  listen(old, handlers.get(fresh) ?? {});
  updateChildren(old, fresh);
}

/** @param {Node} parent */
function childrenByKey(parent) {
  /** @type {Map<string, ChildNode>} */
  const children = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const child of parent.childNodes) {
    const kind = `${child.nodeName} ${child instanceof Element && child.getAttribute("data-key")}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    children.set(`${kind} ${counts.get(kind)}`, child);
  }
  return children;
}

/** @param {Node} parent @param {Node} model */
function updateChildren(parent, model) {
  const present = childrenByKey(parent);
  const wanted = childrenByKey(model);
  for (const [key, old] of present) if (!wanted.has(key)) old.remove();
  let next = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const node = present.get(key) ?? fresh;
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (node === fresh) continue;
    if (node instanceof HTMLElement || node instanceof SVGElement)
      updateElement(node, /** @type {HTMLElement} */ (fresh));
    else if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
  }
}

/**
 * Changes only what differs, so that focus, scrolling and selected text outlast a live update.
 * @param {Element} parent @param {Content} content
 */
export function update(parent, content) {
  updateChildren(parent, html("div", {}, content));
}
