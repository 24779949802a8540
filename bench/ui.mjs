// Goes through the page as a user would, and prints the seconds that each click took, as JSON.
// Arguments: the program, and the path of a resource in the stack "bench" of ./state.db.

import { launchBrowser, serve } from "../tests/services/ui/browser.mjs";

const [program, path] = process.argv.slice(2);
const server = await serve(program, { env: { ...process.env, HEARTH_DB: "state.db" } });
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
const times = {};

/** On the page's clock: when it has first painted something that the selector finds. */
function painted(selector) {
  return page.evaluate(async (wanted) => {
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(wanted)) await frame();
    await frame();
    return performance.now() / 1000;
  }, selector);
}

/** Gives the time of the click. */
async function click(name, target, result) {
  await page.locator("main[aria-busy=false]").waitFor();
  const element = await page.locator(target).first().elementHandle();
  const began = await element.evaluate((found) => {
    found.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    return performance.now() / 1000;
  });
  times[name] = (await painted(result)) - began;
  return began;
}

try {
  await page.goto(server.url, { waitUntil: "commit" });
  times["first view"] = await painted("td .name");
  await click("tree", "td .name", "main[aria-busy=false] [role=treeitem]");
  await click("last page", ".tree a:text-is('Last')", ".tree .pager a:last-child:not([href])");
  await click("graph", "a:text-is('Graph')", ".node");

  await page.getByRole("searchbox").fill(path);
  const typed = await page.evaluate(() => performance.now() / 1000);
  times.search = (await painted("td a")) - typed;
  const selected = `[aria-selected=true][data-key="${path}"]`;
  const chosen = await click("a resource", "td a", `.split:has(.values) ${selected}`);
  times["its impact"] = (await painted(".details .count")) - chosen;
  await click("its events", "a:text-is('Events')", ".events li");
  await click("its template", "a:text-is('Template')", ".source");

  await click("history", "a:text-is('History')", "td .name");
  await click("timeline of the create", "a:text-is('#1 deploy')", ".step");
  await click("timeline of one change", "a:text-is('Newer')", ".step [data-action=update]");
  await click("compare", "a:text-is('Compare')", ".difference");
  await page.getByRole("link", { name: "deployment 2" }).click();
  await painted(".step");
  await click("the stack then", "a:text-is('Stack then')", "[role=treeitem]");
  console.log(JSON.stringify(times));
} finally {
  await browser.close();
  await server.stop();
}
