// The report in a real browser. scripts/test-report sets CONFORMANCE, CHROMIUM and SCREENSHOTS.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CONFORMANCE, CHROMIUM, SCREENSHOTS } = process.env;
const folder = mkdtempSync(join(tmpdir(), "report-"));
const conformance = (...words) => execFileSync(CONFORMANCE, words, { cwd: folder, stdio: "pipe" });
let browser, results, properties;

before(async () => {
  conformance("--report", "suite", "--json", "suite.json");
  ({ results, properties } = JSON.parse(readFileSync(join(folder, "suite.json"))));
  const args = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"];
  browser = await chromium.launch({ executablePath: CHROMIUM, args });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens a report, paused and offline. Any error, warning or request fails the test. */
async function open(context, report, hash = "", viewport = { width: 1440, height: 1000 }) {
  const page = await browser.newPage({ viewport, offline: true, reducedMotion: "reduce" });
  const [url, faults] = [pathToFileURL(join(folder, report, "index.html")).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /performance|GPU stall/i.test(message.text()) || faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("data:") || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${url}#${hash}`);
  await page.waitForSelector("main > *");
  return page;
}

const frames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function picture(page) {
  await frames(page);
  return page.locator("canvas").screenshot();
}

async function keep(page, name) {
  await frames(page);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

/** The mean height of the orange pixels, native's, as a share of the replay's from its top. */
const orangeHeight = async (page) => page.evaluate(async (png) => {
  const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  const rows = [];
  for (let at = 4 * 30 * image.width; at < data.length; at += 4) {
    if (data[at] > data[at + 2] + 60) rows.push(at / data.length);
  }
  return rows.reduce((sum, row) => sum + row, 0) / rows.length;
}, [...await picture(page)]);

test("the whole suite's page is under 15 MB", () => {
  assert.ok(statSync(join(folder, "suite", "index.html")).size < 15e6);
});

test("the matrix has every result, and the filters narrow it", async (context) => {
  const page = await open(context, "suite");
  const cells = await page.locator(".matrix td[title]").evaluateAll((all) => all.map((cell) => cell.title));
  assert.deepEqual(cells, results.map(({ outcome }) => outcome));
  const listed = () => page.locator(".matrix a:visible").allTextContents();
  const names = (keeps) => [...new Set(results.filter(keeps).map(({ scenario }) => scenario))];
  await page.getByLabel("Outcome").selectOption("deviation");
  assert.deepEqual(await listed(), names(({ outcome }) => outcome === "deviation"));
  await page.getByLabel("Outcome").selectOption("");
  await page.getByLabel("Tier").selectOption("contract");
  await page.getByLabel("Search").fill("FLIGHT/");
  assert.deepEqual(await listed(), names(({ scenario, tier }) => scenario.startsWith("flight/") && tier === "contract"));
  await page.getByText("flight/damping").click();
  await page.waitForSelector("h2:text('flight/damping')");
});

test("the properties have each engine's rate, and the cause of a known failure", async (context) => {
  const page = await open(context, "suite");
  const cells = await page.locator(".properties td:not(:first-child)").allTextContents();
  assert.deepEqual(cells.map((cell) => cell.split(" ")[0]), properties.map(({ failures, checked }) => `${failures.length}/${checked}`));
  const { known } = properties.find(({ outcome }) => outcome === "deviation");
  await page.locator(".properties").getByText(known.cause).first().waitFor();
  await page.locator(".properties").scrollIntoViewIfNeeded();
  await keep(page, "properties");
});

test("a scenario shows its formula, its plots and the cause of a deviation", async (context) => {
  const page = await open(context, "suite", "ordeals/elastic_ball");
  assert.equal(await page.locator(".formula").textContent(), "With e = 1, every peak is at h.");
  const engines = new Set(results.map(({ backend }) => backend)).size;
  assert.equal(await page.locator("figure polyline").count(), 2 * engines + 1);
  const { scenario, checks } = results.find(({ outcome }) => outcome === "deviation");
  await page.getByText(scenario, { exact: true }).first().click();
  await page.getByText(checks.find(({ deviation }) => deviation).deviation.cause).first().waitFor();
});

test("the replay shows the motion, and plays, scrubs, orbits and overlays", async (context) => {
  const page = await open(context, "suite", "flight/free_fall");
  const heights = [];
  for (const time of ["0", "0.5", "1"]) {
    await page.getByLabel("Time").fill(time);
    heights.push(await orangeHeight(page));
  }
  // By half of the time, a quarter of the drop. Perspective bends that a little.
  const share = (heights[1] - heights[0]) / (heights[2] - heights[0]);
  assert.ok(heights[2] > heights[0] + 0.3 && Math.abs(share - 0.25) < 0.06, String(heights));

  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + 100, y + 100);
  const changes = [
    async () => {
      await page.mouse.down();
      await page.mouse.move(x + 160, y + 140, { steps: 3 });
      await page.mouse.up();
    },
    () => page.mouse.wheel(0, 100),
    () => page.getByLabel("Layout").selectOption("overlaid"),
  ];
  for (const change of changes) {
    const earlier = await picture(page);
    assert.ok(earlier.equals(await picture(page)));
    await change();
    assert.ok(!earlier.equals(await picture(page)), String(change));
  }
  await page.getByLabel("Time").fill("0");
  await page.getByRole("button", { name: "Play" }).click();
  await page.waitForFunction(() => parseFloat(document.querySelector(".controls output").value) > 0.1);
});

test("every scenario opens", async (context) => {
  const page = await open(context, "suite", "", { width: 400, height: 700 });
  for (const name of new Set(results.map(({ scenario }) => scenario))) {
    const overflow = await page.evaluate(async (name) => {
      location.hash = name;
      while (document.querySelector("h2").textContent !== name) await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
      return document.documentElement.scrollWidth - innerWidth;
    }, name);
    assert.equal(overflow, 0, name);
  }
});

test("a comparison replays a user's file, and its names stay text", async (context) => {
  const name = `</script><img src=x onerror="console.log(1)"><!-- & "é"`;
  const cube = { collider: { geometry: { shape: 0 } } };
  const crates = Array.from({ length: 12 }, (_, level) => ({
    name: `${name} ${level}`,
    translation: [0.3 * Math.sin(level), 1 + 1.3 * level, 0.3 * Math.cos(2 * level)],
    extensions: { KHR_physics_rigid_bodies: { motion: {}, ...cube } },
  }));
  const nodes = [{ translation: [0, -0.5, 0], scale: [60, 1, 60], extensions: { KHR_physics_rigid_bodies: cube } }, ...crates];
  const file = "<b>crates & co.gltf";
  writeFileSync(join(folder, file), JSON.stringify({
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"],
    extensions: { KHR_implicit_shapes: { shapes: [{ type: "box", box: { size: [1, 1, 1] } }] } },
    scenes: [{ nodes: [...nodes.keys()] }],
    nodes,
  }));
  conformance("compare", file, "--report", "own");
  const page = await open(context, "own");
  assert.equal(await page.locator("header p").first().textContent(), file);
  assert.ok((await page.locator("tbody td").first().textContent()).startsWith(name));
  assert.equal(await page.locator("img, b").count(), 0);
  const start = await orangeHeight(page);
  await page.getByLabel("Time").fill("2");
  assert.ok(await orangeHeight(page) > start);
  await keep(page, "compare");
});

test("screenshots are taken", async (context) => {
  const page = await open(context, "suite", "ordeals/crushing_load");
  await page.getByLabel("Time").fill("1");
  await page.getByLabel("Time").blur();
  await keep(page, "report");
  assert.ok(statSync(join(SCREENSHOTS, "report.png")).size > 50e3);
});
