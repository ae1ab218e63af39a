// Pages in a real browser. scripts/test-report sets CHROMIUM, CONFORMANCE and SCREENSHOTS, and writes reports into PAGES.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const { PAGES, SCREENSHOTS } = process.env;
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const WIDTHS = [320, 390, 640, 900, 1024, 1100, 1200, 1280, 1440];

/** The JSON of the run that wrote the report `suite`. */
export const suiteResults = () => JSON.parse(readFileSync(join(PAGES, "suite.json")));

let browser;

before(async () => {
  const args = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
});

after(() => browser?.close());

/** Opens a report, paused and offline. Any error, warning or request fails the test. */
export async function open(context, report, hash = "", device = { viewport: { width: 1440, height: 1000 } }) {
  const page = await browser.newPage({ ...device, offline: true, reducedMotion: "reduce" });
  const [url, faults] = [pathToFileURL(join(PAGES, report, "index.html")).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /performance|GPU stall/i.test(message.text()) || faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("data:") || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${url}#${hash}`);
  await page.waitForSelector("main > div");
  return page;
}

export const frames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export async function picture(page) {
  await frames(page);
  return page.locator("canvas").screenshot();
}

export async function keep(page, name) {
  await frames(page);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}

export async function isInView(locator) {
  await frames(locator.page());
  const { y, height } = await locator.boundingBox();
  return y >= 0 && y + height <= locator.page().viewportSize().height;
}

/**
 * What is hard to read: a page or a cell that overflows, a table's squeezed name, a plot's tiny text,
 * a cell that is not under its heading, or a table whose rows take two lines on a desktop.
 */
export async function illegible(page) {
  await frames(page);
  return page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const left = (cell) => cell.getBoundingClientRect().left;
    return [
      ...all(".table td").filter((it) => Math.abs(left(it) - left(it.closest("table").rows[0].cells[it.cellIndex])) > 1),
      ...all(".table th:nth-child(2)").filter((it) => innerWidth >= 640 && left(it) === left(it.previousSibling)),
      ...all("html, th, td").filter((it) => it.scrollWidth > it.clientWidth),
      ...all(".table td:first-child").filter((it) => it.clientWidth < 140),
      ...all("svg text").filter((it) => it.getBoundingClientRect().height < 11),
    ].map((it) => `${it.tagName} at ${innerWidth} px: ${it.textContent.slice(0, 60)}`);
  });
}

/** For each pane, its size and the box about its coloured pixels: the bodies, as all else is grey. */
export async function painted(page) {
  await frames(page);
  const png = await page.locator("canvas").screenshot({ style: ".pane, .zoom { visibility: hidden }" });
  return page.evaluate(async (png) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    context.drawImage(image, 0, 0);
    return [...document.querySelectorAll(".pane")].map(({ offsetLeft, offsetTop, offsetWidth: width, offsetHeight: height }) => {
      const { data } = context.getImageData(offsetLeft, offsetTop, width, height);
      let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
      for (let at = 0; at < width * height; at++) {
        const [color, x, y] = [data.subarray(4 * at, 4 * at + 3), at % width, Math.floor(at / width)];
        if (Math.max(...color) - Math.min(...color) < 50) continue;
        [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
      }
      return { width, height, left, right, top, bottom };
    });
  }, png.toString("base64"));
}
