// What holds across the views: live updates, the keyboard, looks, odd text, and failures to load.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { serve } from "./browser.mjs";
import {
  eventually,
  follow,
  hearth,
  open,
  program,
  shows,
  surroundings,
  template,
  write,
} from "./scene.mjs";

const rows = "[role=treeitem] .name";
const chosen = "[aria-selected=true] .name";
const odd = '<img src=x> & "q" #?%20+é';
const views = ["tree", "graph", "history", "deployment", "compare"];

function deployOdd() {
  const resource = { type: "OS::Heat::Value", properties: { value: odd } };
  write(
    "odd.yaml",
    JSON.stringify({
      heat_template_version: "wallaby",
      resources: { [odd]: resource, ["long".repeat(40)]: { ...resource, depends_on: odd } },
    }),
  );
  hearth(["deploy", "odd", "-t", "odd.yaml", "--message", odd, "--actor", odd]);
}

test("a running deployment is shown live, from an empty database on", async (context) => {
  const page = await open("");
  await shows(page, ".empty strong", ["No stacks yet"]);
  template(
    "live.yaml",
    `
resources:
  first: {type: OS::Heat::None}
  held:
    type: Local::Command
    depends_on: first
    properties: {create: "until test -e go; do sleep 0.05; done"}
  last: {type: OS::Heat::None, depends_on: held}
`,
  );
  const run = spawn(program, ["deploy", "live", "-t", "live.yaml"], {
    ...surroundings,
    stdio: "ignore",
  });
  const ended = once(run, "exit");
  context.after(() => run.kill());
  await shows(page, "td .status", ["Create in progress"]);
  await follow(page, "live");
  await shows(page, ".row:has(.running) .name", ["held"]);
  const timeline = await open("deployment?stack=live&at=1");
  await shows(timeline, ".step:has(.running) .name", ["held"]);
  await page.getByRole("treeitem", { name: "held" }).focus();
  write("go", "");
  await shows(page, ".row:has(.complete) .name", ["first", "held", "last"]);
  await shows(page, ":focus .name", ["held"]);
  await shows(timeline, ".step:has(.complete) .name", ["first", "held", "last"]);
  assert.deepEqual(await ended, [0, null]);
});

test("the keyboard is enough, and a long stack has pages", async () => {
  template(
    "many.yaml",
    `
resources:
  many:
    type: OS::Heat::ResourceGroup
    properties: {count: 250, resource_def: {type: OS::Heat::None}}
`,
  );
  hearth(["deploy", "keys", "-t", "many.yaml"]);
  const page = await open("tree?stack=keys");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await shows(page, rows, ["many"]);
  await page.getByRole("link", { name: "History" }).focus();
  await press("Tab", "ArrowRight");
  await shows(page, ".tree .pager .muted", ["1–200 of 250"]);
  await press("ArrowRight", "ArrowDown", "Enter");
  await shows(page, chosen, ["1"]);
  await press("End", "Enter");
  await shows(page, chosen, ["199"]);
  await press("ArrowLeft", "ArrowLeft");
  await shows(page, rows, ["many"]);

  await press("/");
  await page.keyboard.type("many/249");
  await shows(page, "td a", ["keys/many/249"]);
  await press("Enter", "Enter");
  await shows(page, chosen, ["249"]);
  await shows(page, ".tree .pager .muted", ["201–250 of 250"]);
  await follow(page, "Previous");
  await shows(page, ".tree .pager .muted", ["1–200 of 250"]);

  await follow(page, "Graph");
  await shows(page, ".node.selected .name", ["249"]);
  assert.match(await page.locator(".graph .note").textContent(), /200 of the 250 resources/);
  await page.getByRole("button", { name: "Close many" }).press("Enter");
  await shows(page, ".node .name", ["many"]);
});

test("a rollback leads to what had failed, and an impact that fails says why", async () => {
  template(
    "undone.yaml",
    `
parameters: {fail: {type: boolean, default: false}}
resources: {flaky: {type: OS::Heat::TestResource, properties: {fail: {get_param: fail}}}}
`,
  );
  hearth(["deploy", "undone", "-t", "undone.yaml"]);
  hearth(["deploy", "undone", "--parameter=fail=true", "--enable-rollback"], 1);
  const page = await open("tree?stack=undone");
  await shows(page, ".failure strong", [
    "1 resource failed in deployment 2, which was rolled back",
  ]);
  await follow(page, "flaky");
  await shows(page, ".details .status", ["Update failed"]);

  const refusal = { status: 500, json: { result: null, error: "no plugin", notes: [] } };
  await page.route("**/api/impact?*", (route) => route.fulfill(refusal));
  await follow(page, "Back to now");
  await follow(page, "Impact");
  await shows(page, ".details .error p", ["no plugin"]);
});

test("names and values stay text", async () => {
  deployOdd();
  const page = await open("tree?stack=odd");
  await page.getByRole("treeitem", { name: odd }).click();
  await page.reload();
  await shows(page, ".details h2", [odd]);
  await shows(page, "section[aria-label=Attributes] dd", [odd]);
  for (const view of views.slice(1, 4)) {
    await page.goto(page.url().replace(/#.*/, `#/${view}?stack=odd&at=1`));
    await page
      .locator(view === "graph" ? ".node .name" : ".sheet .message", { hasText: odd })
      .waitFor();
    assert.equal(await page.locator("main img").count(), 0);
  }
});

test("every view fits a narrow window, and follows the colour scheme", async () => {
  deployOdd();
  const page = await open("", { viewport: { width: 360, height: 700 } });
  for (const place of ["", "search?text=long", ...views.map((view) => `${view}?stack=odd&at=1`)]) {
    await page.goto(page.url().replace(/#.*/, `#/${place}`));
    await page.reload();
    await page.locator("main[aria-busy=false]").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, place);
  }
  const isDarkOnLight = () =>
    page.evaluate(() => {
      const { color, backgroundColor } = getComputedStyle(document.documentElement);
      return Number(color.match(/\d+/)) < Number(backgroundColor.match(/\d+/));
    });
  assert.equal(await isDarkOnLight(), true);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await isDarkOnLight(), false);
});

test("loading, errors and a stopped server are explained", async (context) => {
  deployOdd();
  const server = await serve(program, surroundings);
  context.after(server.stop);
  const page = await open("tree?stack=od", { url: server.url });
  assert.match(await page.getByRole("alert").textContent(), /no stack "od".*"odd"/);
  await page.goto(`${server.url}#/nothing`);
  await shows(page, ".empty strong", ["There is no such view"]);

  const { promise: held, resolve: release } = Promise.withResolvers();
  await page.route("**/api/level?*", (route) => held.then(() => route.continue()));
  await page.goto(`${server.url}#/tree?stack=odd`);
  await shows(page, ".tree .loading", ["Loading the resources…"]);
  release();
  await eventually(() => page.locator(rows).count(), 2);

  await server.stop();
  assert.match(await page.locator(".outage").textContent(), /does not answer/);
  assert.equal(await page.locator(rows).count(), 2);
});
