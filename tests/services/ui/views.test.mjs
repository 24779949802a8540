// Each view of one story: a stack that is created, grows, and then fails deep inside.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, follow, hearth, open, shows, template } from "./scene.mjs";

template(
  "database.yaml",
  `
parameters:
  size: {type: number}
  password: {type: string, hidden: true}
resources:
  disk:
    type: OS::Heat::TestResource
    metadata: {team: storage}
    properties: {value: {get_param: size}, wait_secs: 0.2}
  login:
    type: OS::Heat::TestResource
    depends_on: disk
    properties:
      value: {get_param: password}
      fail: {yaql: {expression: $.data > 2, data: {get_param: size}}}
outputs:
  disk: {value: {get_attr: [disk, output]}}
`,
);
template(
  "shop.yaml",
  `
parameters:
  size: {type: number, default: 1}
resources:
  alone: {type: OS::Heat::None}
  database:
    type: database.yaml
    properties: {size: {get_param: size}, password: hunter2}
  web: {type: OS::Heat::Value, properties: {value: {get_attr: [database, disk]}}}
`,
);
const deploy = (stack, size, status) => {
  const author = ["--actor", "ci", "--message", `Size ${size}`];
  hearth(["deploy", stack, "-t", "shop.yaml", `--parameter=size=${size}`, ...author], status);
};
deploy("shop", 1);
deploy("shop", 2);
deploy("shop", 3, 1);
deploy("gone", 1);
hearth(["destroy", "gone"]);

const rows = "[role=treeitem] .name";
const section = (title) => `section[aria-label=${title}]`;

test("the list has every stack with its status", async () => {
  const page = await open("");
  await shows(page, "td .name", ["shop", "gone"]);
  await shows(page, "td .status", ["Update failed", "Delete complete"]);
  await follow(page, "shop");
  await shows(page, rows, ["alone", "database", "web"]);
});

test("the search leads to a resource", async () => {
  const page = await open("");
  await page.getByRole("searchbox").pressSequentially("testres");
  await shows(page, "td a", ["shop/database/disk", "shop/database/login"]);
  await follow(page, "shop/database/login");
  await shows(page, "[aria-selected=true] .name", ["login"]);
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "testres");
});

test("the tree opens, and tells all about a resource", async () => {
  const page = await open("tree?stack=shop");
  await page.locator("[aria-expanded=false] .toggle").click();
  await shows(page, rows, ["alone", "database", "disk", "login", "web"]);
  await page.getByRole("treeitem", { name: "disk" }).click();
  await shows(page, `${section("Attributes")} dd`, ["3"]);
  await shows(page, `${section("Metadata")} dd`, ["storage"]);
  await shows(page, `${section("Properties")} dt:text-is("value") + dd`, ["3"]);
  await shows(page, ".lit .name", ["database", "login", "web"]);
  await follow(page, "Impact 2");
  await shows(page, ".dependents a", ["database/login", "web"]);
  await follow(page, "Events");
  await shows(page, ".events a", ["#3", "#3", "#2", "#2", "#1", "#1"]);
  await follow(page, "Template");
  await page.reload();
  await shows(page, ".details h3", ["database.yaml:6"]);
  await shows(page, ".source [data-line='8']", ["  metadata: {team: storage}"]);
});

test("the graph opens a nested stack in place, and lights up an impact", async () => {
  const page = await open("graph?stack=shop");
  await page.getByRole("button", { name: "Open database" }).click();
  await follow(page.locator(".graph"), "database/disk");
  await shows(page, ".node.lit > a .name", ["database", "login", "web"]);
  assert.equal(await page.locator(".edge.lit").count(), 2);
  const [outer, disk, login, web] = await Promise.all(
    ["database", "database/disk", "database/login", "web"].map((path) =>
      page.locator(`.node[data-key="${path}"] > rect`).boundingBox(),
    ),
  );
  const edges = [outer.x, disk.x, disk.x + disk.width, login.x, outer.x + outer.width, web.x];
  assert.deepEqual(
    edges,
    edges.toSorted((a, b) => a - b),
  );
  await page.getByRole("button", { name: "Zoom in" }).click();
  const zoomed = await page.locator(".node[data-key=web] > rect").boundingBox();
  assert.equal(Math.round((100 * zoomed.width) / web.width), 125);
  await page.getByRole("button", { name: "Close database" }).click();
  await shows(page, ".node .name", ["alone", "database", "web"]);
});

test("a failure leads to its leaf, whose secret is masked", async () => {
  const page = await open("tree?stack=shop");
  await shows(page, ".failure li a", ["database/login"]);
  await follow(page, "database/login");
  await shows(page, "[aria-selected=true] .name", ["login"]);
  await shows(page, ".details .reason", ['it failed, as its property "fail" asks']);
  await shows(page, `${section("Properties")} .secret`, ["****** secret"]);
});

test("the history leads to a timeline with its critical path and differences", async () => {
  const page = await open("history?stack=shop");
  await shows(page, "td .message", ["Size 3", "Size 2", "Size 1"]);
  await follow(page, "#1 deploy");
  await shows(page, ".overview dt:text-is('By') + dd", ["ci"]);
  await shows(page, ".step:has(.critical) .name", ["disk", "login", "web"]);
  const bar = (name) => page.locator(`.step:has(.name:text-is("${name}")) .span`).boundingBox();
  const [disk, web] = [await bar("disk"), await bar("web")];
  assert.ok(disk.width > web.width && web.x + 1 >= disk.x + disk.width);
  await follow(page, "Newer");
  await shows(page, ".overview .message", ["Size 2"]);
  await page.getByRole("button", { name: /database\/ ?disk/ }).click();
  await shows(page, ".step-body :is(del, ins)", ['"1"', '"2"']);
  await follow(page, "Newer");
  await follow(page, "Failed 1");
  await shows(page, ".step .name", ["login"]);
});

test("any two deployments are compared", async () => {
  const page = await open("compare?stack=shop");
  await shows(page, `${section("Parameters")} :is(del, ins)`, ["2", "3"]);
  for (const [side, number] of [
    ["From", "1"],
    ["To", "2"],
  ]) {
    await page.getByLabel(side, { exact: true }).fill(number);
    await page.keyboard.press("Enter");
  }
  await shows(page, `${section("Parameters")} :is(del, ins)`, ["1", "2"]);
  await shows(page, ".difference h4", ["updatedatabase", "updatedatabase/disk", "updateweb"]);
});

test("the stack is shown as it was, also a destroyed one", async () => {
  const page = await open("tree?stack=shop&at=1&select=database/disk");
  await shows(page, `${section("Attributes")} dd`, ["1"]);
  assert.equal(await page.locator(".failure").count(), 0);
  await follow(page, "Back to now");
  await shows(page, `${section("Attributes")} dd`, ["3"]);
  await follow(page, "Stacks");
  await follow(page, "gone");
  await page.getByRole("link", { name: "Stack then" }).last().click();
  await shows(page, rows, ["alone", "database", "web"]);
  await follow(page, "Back to now");
  await eventually(() => page.getByText("This stack has been destroyed").count(), 1);
});
