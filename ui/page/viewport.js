// A drawing that can be zoomed, and dragged or scrolled about.

import { html, svg } from "./dom.js";

/** @import { Content } from "./dom.js" */

const MARGIN = 20;
const STEP = 1.25;

/**
 * The zoom is kept on the page's root, where updates of the view leave it alone. Without one, the
 * style sheet fits the drawing's width, as far as it stays legible.
 * @param {(zoom: number, frame: Element, size: DOMRect) => number} choose
 */
function zoomTo(choose) {
  const drawing = /** @type {SVGSVGElement} */ (document.querySelector(".viewport > svg"));
  const frame = /** @type {HTMLElement} */ (drawing.parentElement);
  const size = drawing.viewBox.baseVal;
  const before = drawing.getBoundingClientRect().width / size.width;
  const zoom = Math.min(Math.max(choose(before, frame, size), 0.05), 3);
  const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
  const left = ((frame.scrollLeft + x) * zoom) / before - x;
  const top = ((frame.scrollTop + y) * zoom) / before - y;
  document.documentElement.style.setProperty("--zoom", `${zoom}`);
  document.documentElement.classList.add("zoomed");
  frame.scrollTo(left, top);
}

/** @param {number} _zoom @param {Element} frame @param {DOMRect} size */
function fitting(_zoom, frame, size) {
  const { width, height } = frame.getBoundingClientRect();
  return Math.min((width - 1) / size.width, (height - 1) / size.height, 1);
}

/** @param {WheelEvent} event */
function wheel(event) {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo((zoom) => zoom * STEP ** (-event.deltaY / 100));
}

/** @param {PointerEvent} event @param {HTMLElement} frame */
function pointermove(event, frame) {
  if (event.pointerType === "mouse" && event.buttons === 1)
    frame.scrollBy(-event.movementX, -event.movementY);
}

/** @param {string} text @param {string} label @param {Parameters<typeof zoomTo>[0]} choose */
function zoomButton(text, label, choose) {
  const on = { click: () => zoomTo(choose) };
  return html("button", { type: "button", class: "button", "aria-label": label, on }, text);
}

/** @param {{width: number, height: number}} size @param {string} label @param {Content} content */
export function viewport(size, label, content) {
  const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
  const attributes = {
    viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`,
    role: "group",
    "aria-label": label,
    style: { "--width": `${width}px` },
  };
  return [
    html(
      "div",
      { class: "zoom" },
      zoomButton("−", "Zoom out", (zoom) => zoom / STEP),
      zoomButton("+", "Zoom in", (zoom) => zoom * STEP),
      zoomButton("Fit", "Fit the whole graph", fitting),
    ),
    html("div", { class: "viewport", on: { wheel, pointermove } }, svg("svg", attributes, content)),
  ];
}

/**
 * Opening a stack moves the boxes about. This scrolls so that the focused one stays where it was.
 * @param {() => void} change
 */
export function holdingStill(change) {
  const box = document.activeElement?.closest(".viewport .node");
  const before = box?.getBoundingClientRect();
  change();
  if (!box || !before) return;
  const after = box.getBoundingClientRect();
  box.closest(".viewport")?.scrollBy(after.left - before.left, after.top - before.top);
}
