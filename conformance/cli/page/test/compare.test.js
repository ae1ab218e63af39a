// The page of `conformance compare`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PAGES, PHONE, WIDTHS, frames, illegible, isInView, keep, open, painted } from "./browser.js";

const cube = (name, translation, motion) =>
  ({ name, translation, extensions: { KHR_physics_rigid_bodies: { motion, collider: { geometry: { shape: 0 } } } } });

/** Cubes that tumble into a heap, which is chaotic. */
const heap = (name) => Array.from({ length: 8 }, (_, level) =>
  cube(`${name} ${level}`, [0.2 * level, 1 + 1.8 * level, 0.1 * level], { angularVelocity: [3, level, 1] }));

/** On Rapier, the crate sinks 10 cm into the cube under it: see `ordeals/crushing_load`. */
const CRUSHED = [cube("Base", [-12, 0.5, 0], { mass: 1 }), cube("Crate", [-12, 1.5, 0], { mass: 300 })];

/** Compares `bodies` on a floor, and writes the report `report`. Returns the pairs of its JSON. */
function compare(report, bodies, file = `${report}.gltf`) {
  const nodes = [{ ...cube("Floor", [0, -0.5, 0]), scale: [60, 1, 60] }, ...bodies];
  writeFileSync(join(PAGES, file), JSON.stringify({
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"],
    extensions: { KHR_implicit_shapes: { shapes: [{ type: "box", box: { size: [1, 1, 1] } }] } },
    scenes: [{ nodes: [...nodes.keys()] }],
    nodes,
  }));
  execFileSync(process.env.CONFORMANCE, ["compare", file, "--report", report, "--json", `${report}.json`], { cwd: PAGES, stdio: "pipe" });
  return JSON.parse(readFileSync(join(PAGES, `${report}.json`))).pairs;
}

const differing = compare("differing", [...heap("A tumbling crate with a long name"), ...CRUSHED]);
const verdicts = (page, where) => page.locator(`${where} strong`).allTextContents();

async function clock(page) {
  await frames(page);
  return page.locator(".controls output").textContent();
}

test("a user's names stay text", async (context) => {
  const [name, file] = [`</script><img src=x onerror="console.log(1)"><!-- & "é"`, "<b>crates & co.gltf"];
  compare("names", [...heap(name), ...CRUSHED.map((node) => ({ ...node, name }))], file);
  const page = await open(context, "names", "", PHONE);
  assert.equal(await page.locator("header p").first().textContent(), `${file}, for 5.00 s`);
  await page.locator("h1 button").click();
  await frames(page);
  for (const place of ["h1", "tbody td", ".marker", "option:checked:not([value='1'], [value=beside])"]) {
    assert.ok((await page.locator(place).first().textContent()).includes(name), place);
  }
  assert.equal(await page.locator("img, b").count(), 0);
  assert.deepEqual(await illegible(page), []);
});

test("the headline says which engines differ and where, and those pairs come first", async (context) => {
  const page = await open(context, "differing", "", { viewport: { width: 1366, height: 768 } });
  const blamed = differing.flatMap(({ bodies }) => bodies).filter((body) => body.beyond_spread);
  const [{ name, parted }] = blamed.sort((one, other) => one.parted.time - other.parted.time);
  assert.equal(await page.locator("h1").textContent(),
    `rapier differs from native and ode First at ${parted.time.toFixed(2)} s: ${name} parts ways`);
  for (const where of ["header", "main"]) assert.deepEqual(await verdicts(page, where), ["differ", "differ", "differ only by chaos"]);
  assert.ok(await isInView(page.locator(".bodies tbody tr").first()));
  assert.doesNotMatch(await page.locator("body").innerText(), /\bsteps?\b/i);
  await keep(page, "compare");
});

test("a click on a body marks it, names it and shows the time at which it parts ways", async (context) => {
  for (const device of [undefined, PHONE]) {
    const page = await open(context, "differing", "", device);
    const row = page.locator(".bodies").last().locator("tbody tr").last();
    const [name, time] = await row.locator("td").allTextContents();
    await row.click();
    assert.equal(await clock(page), time);
    assert.ok(await isInView(page.locator("canvas")));
    assert.deepEqual(await page.locator(".marker:visible").allTextContents(), [name, name, name]);
    assert.equal(await row.getAttribute("aria-current"), "true");

    // Of the two cubes only the marked one has colour, and its name is above it.
    await page.getByRole("button", { name: "Crate", exact: true }).first().press("Enter");
    await page.getByLabel("Time").fill("0");
    const [{ left, right, top, bottom }] = await painted(page);
    assert.ok(right - left > 30 && bottom - top < 1.2 * (right - left), `${right - left} by ${bottom - top} px`);
    const [x, y] = await page.locator(".marker").first().evaluate((marker) => [marker.offsetLeft, marker.offsetTop]);
    assert.ok(x > left && x < right && Math.abs(y - top) < (bottom - top) / 3, `${x}, ${y}`);

    await page.getByLabel("Marked body").selectOption("");
    await frames(page);
    assert.equal(await page.locator(".marker:visible, [aria-current]").count(), 0);
  }
});

test("bodies that fall off the level do not take the camera with them, unless one is marked", async (context) => {
  const strays = [cube("Stray", [40, 3, 0], {}), cube("Other", [0, 3, -50], {})];
  compare("strays", [cube("Crate", [0, 2, 0], {}), ...strays]);
  const page = await open(context, "strays");
  for (const [time, label] of [["0", "No body marked"], ["4", "No body marked"], ["4", "Stray"]]) {
    await page.getByLabel("Time").fill(time);
    await page.getByLabel("Marked body").selectOption({ label });
    for (const pane of await painted(page)) assert.ok(pane.bottom - pane.top > 30, JSON.stringify(pane));
  }
});

test("the tables are readable at any width", async (context) => {
  const page = await open(context, "differing");
  for (const width of WIDTHS) {
    await page.setViewportSize({ width, height: 900 });
    assert.deepEqual(await illegible(page), []);
  }
});

test("engines agree only if no body parts ways", async (context) => {
  const cases = [
    ["resting", [cube("Crate", [0, 0.5, 0], {})], "✓ Nothing differs beyond chaos", ["agree"]],
    ["chaotic", heap("Crate"), "✓ Nothing differs beyond chaos", ["differ only by chaos"]],
    ["empty", [], "Nothing moves, so there is nothing to compare", []],
  ];
  for (const [report, bodies, headline, words] of cases) {
    compare(report, bodies);
    const page = await open(context, report);
    assert.equal(await page.locator("h1").textContent(), headline);
    assert.deepEqual([...new Set(await verdicts(page, "body"))], words);
    await keep(page, report);
  }
});

test("a refused call is listed at its time, and leads there", async (context) => {
  const page = await open(context, "refused");
  assert.match(await page.locator("h1").textContent(), /^native and sabotaged differ First at .* joint broke/);
  const refusal = page.locator(".notice").last();
  assert.equal(await refusal.textContent(), "At 1.67 s, only on sabotaged, a call is refused: joint 0v0 has been removed");
  await refusal.getByRole("button").click();
  assert.equal(await clock(page), "1.67 s");
  await keep(page, "refused");
});
