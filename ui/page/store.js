// Holds the answers that the page shows. A view asks for what it needs each time that it is drawn,
// and is drawn again when an answer comes.

import { request, urlOf } from "./api.js";

/** @import { Answer, Arguments, Results } from "./api.js" */

/**
 * The last answer about one subject. It stays on show while a newer one, or another page of it, is
 * on its way.
 * @typedef {object} Slot
 * @property {string} query
 * @property {Arguments} part
 * @property {Answer<unknown>} answer
 * @property {string} url what is wanted
 * @property {string} answered the URL that gave the answer
 * @property {number} age the revision at which that was asked
 * @property {boolean} isLoading
 * @property {boolean} isUsed
 */

/** @type {Map<string, Slot>} */
const slots = new Map();
let revision = 0;
let redraw = () => {};

/** @param {Slot} slot @param {Answer<unknown>} answer */
function keep(slot, answer) {
  slot.answer = answer.isOffline ? { ...slot.answer, ...answer } : answer;
}

/** @param {Slot} slot */
function isCurrent(slot) {
  return slot.answered === slot.url && slot.age === revision;
}

/** @param {Slot} slot */
function mayStart(slot) {
  // Quick clicks must not pile up slow queries whose answers nobody wants any more.
  const isAbandoned = (/** @type {Slot} */ other) => other.query === slot.query && !other.isUsed;
  // An impact can take seconds, and would slow down what is needed first.
  const goesFirst = (/** @type {Slot} */ other) =>
    slot.query === "impact" && other.query !== "impact" && other.url !== other.answered;
  return (
    !slot.isLoading && ![...slots.values()].some((other) => isAbandoned(other) || goesFirst(other))
  );
}

/** @param {Slot} slot */
async function fill(slot) {
  slot.isLoading = true;
  const asked = { answered: slot.url, age: revision };
  keep(slot, await request(slot.url));
  Object.assign(slot, asked, { isLoading: false });
  redraw();
}

/**
 * `part` says which page or selection of the subject is wanted.
 * @template {keyof Results} Q
 * @param {Q} query @param {Arguments} subject @param {Arguments} part
 * @returns {Answer<Results[Q]>} with neither result nor error until the first answer has come
 */
export function ask(query, subject = {}, part = {}) {
  const key = urlOf(query, subject);
  const slot = slots.get(key) ?? { query, answer: {}, answered: "", age: 0, isLoading: false };
  const url = urlOf(query, { ...subject, ...part });
  slots.set(key, Object.assign(slot, { url, part, isUsed: true }));
  return /** @type {Answer<Results[Q]>} */ (slot.answer);
}

/**
 * Asks for a part that holds `part.focus`, unless the one on show does already.
 * @template {keyof Results} Q
 * @param {Q} query @param {Arguments} subject @param {Arguments} part
 * @param {(result: Results[Q]) => boolean} holdsFocus
 */
export function askAround(query, subject, part, holdsFocus) {
  const slot = slots.get(urlOf(query, subject));
  const shown = /** @type {Results[Q] | undefined} */ (slot?.answer.result);
  const focus = shown && holdsFocus(shown) ? slot?.part.focus : part.focus;
  return ask(query, subject, { ...part, focus });
}

/**
 * Runs `draw`, fetches what it has asked for, and forgets the other answers.
 * @template T @param {() => T} draw
 */
export function collect(draw) {
  for (const slot of slots.values()) slot.isUsed = false;
  const result = draw();
  for (const [key, slot] of slots) if (!slot.isUsed && !slot.isLoading) slots.delete(key);
  const used = [...slots.values()].filter((slot) => slot.isUsed);
  for (const slot of used) if (!isCurrent(slot) && mayStart(slot)) void fill(slot);
  return {
    result,
    isWaiting: used.some((slot) => slot.url !== slot.answered),
    outage: used.find((slot) => slot.answer.isOffline)?.answer.error,
  };
}

/** Repeats the cheap queries that tell of any change, and on a change all the others. */
async function poll() {
  for (const slot of [...slots.values()]) {
    if (document.hidden || slot.isLoading || !["stacks", "summary"].includes(slot.query)) continue;
    const before = JSON.stringify(slot.answer);
    keep(slot, await request(slot.url));
    const hasChanged = JSON.stringify(slot.answer) !== before;
    const summary = /** @type {{status?: string} | undefined} */ (slot.answer.result);
    if (!hasChanged && !summary?.status?.endsWith("_IN_PROGRESS")) continue;
    slot.age = ++revision;
    redraw();
  }
}

/** @param {() => void} onChange */
export async function follow(onChange) {
  redraw = onChange;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    await poll();
  }
}
