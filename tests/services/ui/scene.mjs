// A scratch database, `hearth ui` on it, and a browser, for the tests of one file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { launchBrowser, serve } from "./browser.mjs";

const PATIENCE = 30_000;

export const program = process.env.HEARTH_PROGRAM;
const folder = mkdtempSync(join(tmpdir(), "hearth-"));
const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("HEARTH_"));
export const surroundings = {
  cwd: folder,
  env: { ...Object.fromEntries(inherited), HEARTH_DB: process.env.TEST_DATABASE ?? "hearth.db" },
};

export function write(name, text) {
  writeFileSync(join(folder, name), text);
}

/** Writes a template, with its version as line 1. */
export function template(name, text) {
  write(name, `heat_template_version: wallaby${text}`);
}

export function hearth(argv, status = 0) {
  const done = spawnSync(program, argv, { ...surroundings, encoding: "utf8" });
  assert.equal(done.status, status, done.stderr);
  return done.stdout;
}

const browser = await launchBrowser();
const server = await serve(program, surroundings);
let complaints = [];

// Every test fails on an exception, a breach of the policy, or a request to anywhere else.
afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  const found = complaints;
  complaints = [];
  assert.deepEqual(found, []);
});

after(async () => {
  await browser.close();
  const { status, messages } = await server.stop();
  rmSync(folder, { recursive: true });
  assert.equal(status, 0, messages);
});

export async function open(place, { url = server.url, ...options } = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE);
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => {
    if (!message.text().startsWith("Failed to load resource")) complaints.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) complaints.push(`asked for ${request.url()}`);
  });
  await page.goto(`${url}#/${place}`);
  return page;
}

/** Waits until `look` gives what is expected, and fails with the difference if it never does. */
export async function eventually(look, expected) {
  const deadline = Date.now() + PATIENCE;
  while (!isDeepStrictEqual(await look(), expected) && Date.now() < deadline) await setTimeout(20);
  assert.deepEqual(await look(), expected);
}

/** The texts of all that the selector finds. */
export function shows(page, selector, expected) {
  return eventually(() => page.locator(selector).allTextContents(), expected);
}

export function follow(scope, name) {
  return scope.getByRole("link", { name, exact: true }).click();
}
