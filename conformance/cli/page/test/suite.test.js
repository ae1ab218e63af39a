// The suite's page: finding a scenario, and reading it.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PAGES, PHONE, SCREENSHOTS, WIDTHS, illegible, isInView, keep, open, suiteResults } from "./browser.js";

const { results, properties } = suiteResults();
const names = (keeps = () => true) => [...new Set(results.filter(keeps).map(({ scenario }) => scenario))];
const listed = (page) => page.locator(".matrix a").allTextContents();
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const heading = (page, text) => page.locator("main h2").getByText(text, { exact: true });

test("the whole suite's page is under 15 MB", () => {
  assert.ok(statSync(join(PAGES, "suite", "index.html")).size < 15e6);
});

test("the matrix has every result, and the filters narrow it", async (context) => {
  const page = await open(context, "suite");
  const marks = await page.locator(".matrix td[title]").allTextContents();
  assert.deepEqual(marks, results.map(({ outcome }) => ({ pass: "✓", deviation: "≈" })[outcome]));
  await page.getByLabel("Outcome").selectOption("deviation");
  assert.deepEqual(await listed(page), names(({ outcome }) => outcome === "deviation"));
  await page.getByLabel("Outcome").selectOption("");
  await page.getByLabel("Tier").selectOption("contract");
  await page.getByLabel("Search").fill("FLIGHT/");
  assert.deepEqual(await listed(page), names(({ scenario, tier }) => scenario.startsWith("flight/") && tier === "contract"));
  await page.getByText("flight/damping").click();
  await heading(page, "flight/damping").waitFor();
});

test("an engine, chosen or searched for, shows its own column with its deviations first", async (context) => {
  const page = await open(context, "suite");
  const on = (engine, wanted) => names(({ backend, outcome }) => backend === engine && outcome === wanted);
  await page.getByLabel("Search").fill("Rapier");
  assert.deepEqual(await listed(page), [...on("rapier", "deviation"), ...on("rapier", "pass")]);
  assert.deepEqual(await page.locator(".matrix th:visible").allTextContents(), ["Scenario", "rapier"]);
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Outcome").selectOption("deviation");
  for (const engine of ["native", "rapier", "ode"]) {
    await page.getByLabel("Engine").selectOption(engine);
    assert.deepEqual(await listed(page), on(engine, "deviation"));
  }
  await page.getByLabel("Search").fill("no such words");
  await page.getByText("No scenario matches").waitFor();
});

test("the list is never empty while an engine's name is typed", async (context) => {
  const page = await open(context, "suite");
  for (const engine of ["native", "rapier", "ode"]) {
    for (const before of ["", "flight/ "]) {
      await page.getByLabel("Search").fill(before);
      for (const letter of engine) {
        await page.keyboard.type(letter);
        assert.notDeepEqual(await listed(page), [], await page.getByLabel("Search").inputValue());
      }
    }
  }
});

test("the marks and the tiers are explained", async (context) => {
  const page = await open(context, "suite");
  await page.locator(".legend summary").getByText("≈ known deviation").click();
  const terms = await page.locator(".legend dt:visible").allTextContents();
  assert.deepEqual(terms, ["✓ pass", "≈ known deviation", "✗ failure", "contract tier", "fidelity tier"]);
  await page.getByText("What the API promises").waitFor();
});

test("the address is decoded, and one that names no scenario says so", async (context) => {
  const page = await open(context, "suite", "ordeals%2Ftower");
  await heading(page, "ordeals/tower").waitFor();
  for (const name of ["ordeals/nope", "100%", "<b>bold</b>"]) {
    await page.evaluate((name) => { location.hash = name; }, name);
    await page.getByText(`none named “${name}”`).waitFor();
    assert.equal(await page.locator("main h2").textContent(), "No such scenario");
    assert.equal(await page.locator("[aria-current], b").count(), 0);
  }
  await page.getByText("flight/damping").click();
  await heading(page, "flight/damping").waitFor();
  await page.goBack();
  await heading(page, "No such scenario").waitFor();
});

test("the keyboard moves in the list, opens a scenario, reaches Play and returns", async (context) => {
  const page = await open(context, "suite");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return focused(page);
  };
  await page.getByLabel("Search").fill("flight/");
  const flights = await listed(page);
  await page.locator(".legend summary").focus();
  assert.equal(await press("Tab"), flights[0]);
  assert.equal(await press("End", "ArrowDown", "ArrowUp"), flights.at(-2));
  assert.equal(await press("Home", "ArrowDown"), flights[1]);
  await press("Enter");
  await page.waitForSelector(`h2:focus:text-is("${flights[1]}")`);
  assert.equal(await press("Tab"), "Replay");
  assert.equal(await press("Tab"), "Play");
  assert.equal(await press("Escape"), flights[1]);
  assert.equal(await press("Tab"), "Replay");
});

test("a scenario opens in view on a phone, and after scrolling", async (context) => {
  for (const device of [PHONE, undefined]) {
    const page = await open(context, "suite", "flight/free_fall", device);
    assert.ok(await isInView(page.locator("canvas")));
    // The second time it is open already.
    for (const name of ["friction/sliding_on_a_slope", "friction/sliding_on_a_slope"]) {
      await page.evaluate(() => scrollTo(0, 600));
      await page.locator(".matrix").getByText(name, { exact: true }).click();
      await page.waitForFunction(() => Math.abs(document.querySelector("main").getBoundingClientRect().top - 12) < 1);
      assert.ok(await isInView(heading(page, name)) && await isInView(page.locator("canvas")));
    }
    if (!device) continue;
    await page.getByRole("button", { name: "Scenarios" }).tap();
    assert.ok(await isInView(page.locator(".matrix [aria-current]")));
  }
});

test("tables and plots are readable at any width", async (context) => {
  for (const name of ["friction/sliding_on_a_slope", "linkages/bridge"]) {
    const page = await open(context, "suite", name);
    await page.getByText("Who supplies what").click();
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 900 });
      assert.deepEqual(await illegible(page), [], name);
    }
  }
});

test("each engine's own expected value is shown, where they differ", async (context) => {
  let differing = 0;
  for (const name of ["rollback/load_in_play", "linkages/bridge"]) {
    const page = await open(context, "suite", name);
    const runs = results.filter(({ scenario }) => scenario === name);
    for (const [place, row] of (await page.locator(".checks tbody tr").all()).entries()) {
      const [shared, own] = [await row.locator("td").nth(1).textContent(), await row.locator("small").allTextContents()];
      differing += Number(own.length > 0);
      runs.forEach(({ checks: { [place]: check } }, engine) => {
        const text = own[engine]?.replace("expected ", "") ?? shared;
        const shown = text === "yes" ? 1 : parseFloat(text);
        assert.ok(Math.abs(shown - check.expected) <= check.tolerance / 10, `${check.name}: ${text}, not ${check.expected}`);
      });
    }
  }
  assert.ok(differing > 0);
});

test("check names are whole", async (context) => {
  const page = await open(context, "suite", "ragdoll/refused");
  const shown = await page.locator(".checks td:first-child").allTextContents();
  assert.deepEqual(shown, results.find(({ scenario }) => scenario === "ragdoll/refused").checks.map(({ name }) => name));
  assert.ok(shown.includes("position is [NaN, NaN, NaN]"));
});

test("a report with a failure opens on it, and says why", async (context) => {
  const page = await open(context, "failing");
  assert.equal(await page.locator("h1").textContent(), "Failures in 1 scenario");
  await heading(page, "made/fails").waitFor();
  const [miss, error] = await page.locator("main .notice.fail p").allTextContents();
  assert.equal(miss, "height: 3 m, expected 2 ± 0.1");
  assert.ok(error.startsWith('<b> & "quotes"') && await page.locator("b").count() === 0);
  assert.equal(await page.locator(".checks .fail").first().textContent(), "3.00");
  await page.getByLabel("Outcome").selectOption("fail");
  assert.deepEqual(await listed(page), ["made/fails"]);
  await keep(page, "failing");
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

test("every scenario opens, and is readable on a phone", async (context) => {
  const page = await open(context, "suite", "", PHONE);
  for (const name of names()) {
    await page.evaluate(async (name) => {
      location.hash = name;
      while (document.querySelector("h2").textContent !== name) await new Promise(requestAnimationFrame);
    }, name);
    assert.deepEqual(await illegible(page), [], name);
  }
});

test("screenshots are taken", async (context) => {
  const page = await open(context, "suite", "ordeals/crushing_load");
  await page.getByLabel("Time").fill("2.5");
  await page.getByLabel("Follow").check();
  await page.getByLabel("Follow").blur();
  await keep(page, "report");
  assert.ok(statSync(join(SCREENSHOTS, "report.png")).size > 50e3);
});
