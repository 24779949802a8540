// The queries of ui/queries.c, and their results.

/** @typedef {{status: string, status_reason: string | null}} Status */
/** @template T @typedef {{total: number, rows: T[]}} Page */
/** @typedef {{name: string, text: string, secret: boolean}} Entry */
/** @typedef {{name: string, replaces: boolean, lines: string[]}} Change */
/** @typedef {Record<string, number>} Counts */

/** @typedef {Status & {name: string, id: string, updated: string, deleted?: boolean}} Stack */
/**
 * @typedef {Status & {
 *   stack: string, path: string, type: string, physical_id: string | null, pending_delete: boolean
 * }} Match
 */
/** @typedef {Status & {name: string, type: string, nested: boolean, pending_delete: boolean}} Resource */
/** @typedef {{total: number, offset: number, resources: Resource[]}} Level */
/** @typedef {Status & {path: string, type: string | null, pending_delete: boolean}} Failure */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {Resource & Box & {title: string, subtitle: string, inner: Graph | null}} GraphNode */
/** @typedef {{from: number, to: number, points: number[]}} Edge */
/** @typedef {{width: number, height: number, total: number, nodes: GraphNode[], edges: Edge[]}} Graph */

/**
 * @typedef {Status & {
 *   type?: string, id?: string, physical_id?: string | null, updated: string | null,
 *   template?: string | null, external?: boolean, deletion_policy?: string,
 *   parameter_sources?: Record<string, string>
 * } & {[map in ValueMap]?: Entry[]}} Details
 */
/**
 * @typedef {"properties" | "attributes" | "parameters" | "outputs" | "metadata" | "update_policy"
 *   | "lifecycle"} ValueMap
 */
/** @typedef {Status & {time: string, stack: string, path: string, number: number}} StackEvent */

/**
 * @typedef {Status & {
 *   stack: string, number: number, command: string, started: string, finished: string | null,
 *   actor: string | null, message: string | null, commit: string | null, dirty: boolean | null
 * }} Deployment
 */
/** @typedef {Deployment & {newest: number, undoes: number | null, deleted: boolean}} Summary */
/**
 * @typedef {{
 *   path: string, type: string | null, action: string, changes: Change[],
 *   metadata_changes: Change[], moved_from: string | null, physical_id: string | null,
 *   old_physical_id: string | null
 * }} Difference
 */
/**
 * @typedef {Difference & Status & {
 *   index: number, reasons: string[], delay: number, milliseconds: number | null,
 *   critical: boolean, nested: boolean
 * }} Step
 */
/**
 * @typedef {Deployment & {
 *   milliseconds: number, counts: Counts, totals: Counts, options: Entry[],
 *   steps: Step[], failures: Failure[]
 * }} Timeline
 */
/**
 * @typedef {{
 *   steps: Page<Difference>, parameters: Change[], outputs: Change[],
 *   files: {path: string, action: string}[]
 * }} Diff
 */

/**
 * @typedef {{
 *   stacks: {database: string, stacks: Stack[]},
 *   search: Page<Match>,
 *   summary: Summary,
 *   level: Level,
 *   graph: Graph,
 *   failures: {total: number, resources: Failure[]},
 *   details: Details,
 *   events: Page<StackEvent>,
 *   definition: {path: string, line: number, lines: string[]},
 *   impact: Record<string, string[]>,
 *   history: Page<Deployment & {steps: Counts}>,
 *   deployment: Timeline,
 *   diff: Diff,
 * }} Results
 */

/** @typedef {Record<string, string | number | undefined>} Arguments */
/**
 * @template T
 * @typedef {{result?: T | null, error?: string | null, notes?: string[], isOffline?: boolean}} Answer
 */

export const PAGE_ROWS = 200;

/** @param {string} query @param {Arguments} parameters */
export function urlOf(query, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `api/${query}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`]))}`;
}

/** @param {string} url @returns {Promise<Answer<unknown>>} */
export async function request(url) {
  try {
    const response = await fetch(url);
    if (response.status === 403) return { error: await response.text(), isOffline: true };
    if (response.headers.get("Content-Type") !== "application/json")
      return { error: `hearth ui answered ${response.status} ${response.statusText}.` };
    return await response.json();
  } catch {
    const error =
      "hearth ui does not answer. If it has stopped, start it again and open its new URL.";
    return { error, isOffline: true };
  }
}
