// Starts `hearth ui` and a headless Chromium. The benchmark uses this too.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

// Unlike `import`, this looks in NODE_PATH, where scripts/browser.sh has put it.
const { chromium } = createRequire(import.meta.url)("playwright-core");

export function launchBrowser() {
  const path = execFileSync("sh", ["-c", "command -v chromium-headless-shell"]);
  return chromium.launch({ executablePath: `${path}`.trim(), args: ["--disable-gpu"] });
}

/** Gives its URL, and a function that stops it and gives its exit status. */
export async function serve(program, options) {
  const child = spawn(program, ["ui"], { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(child, "close");
  let messages = "";
  child.stderr.on("data", (text) => {
    messages += text;
  });
  const stop = async () => {
    child.kill("SIGINT");
    return { status: (await ended)[0], messages };
  };
  for await (const url of createInterface(child.stdout)) return { url, stop };
  throw new Error(`hearth ui did not start: ${(await stop()).messages}`);
}
