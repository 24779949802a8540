// Numbers, times and statuses in words.

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (seconds < 60) return `${Number((milliseconds / 1000).toFixed(1))} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string} time */
export function localTime(time) {
  return timeFormat.format(new Date(time));
}

/** @param {string} status */
export function phaseOf(status) {
  if (status.endsWith("_FAILED")) return "failed";
  if (status.endsWith("_IN_PROGRESS")) return "running";
  if (status.startsWith("ROLLBACK_")) return "undone";
  return /^(DELETE|INIT)_/.test(status) ? "absent" : "complete";
}

/** @param {string} status */
export function statusInWords(status) {
  return status.charAt(0) + status.slice(1).toLowerCase().replaceAll("_", " ");
}
