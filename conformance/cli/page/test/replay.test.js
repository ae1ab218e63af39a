// The replay: what it frames, and its controls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, frames, open, painted, picture } from "./browser.js";

const isPlaying = (page) => page.waitForFunction(() => parseFloat(document.querySelector(".controls output").value) > 0.1);
const isScrolled = (page, from) => page.waitForFunction((from) => scrollY > from, from);

/** What is painted at each of these times. */
async function watch(page, times) {
  const stills = [];
  for (const time of times) {
    await page.getByLabel("Time").fill(String(time));
    stills.push(await painted(page));
  }
  return stills;
}

const isInside = ({ width, height, left, right, top, bottom }) =>
  left < right && left > 0 && top > 0 && right < width - 1 && bottom < height - 1;

test("the replay shows the motion, and plays", async (context) => {
  const page = await open(context, "suite", "flight/free_fall");
  const heights = (await watch(page, [0, 0.5, 1])).map(([{ top, bottom, height }]) => (top + bottom) / 2 / height);
  // By half of the time, a quarter of the drop. Perspective bends that a little.
  const share = (heights[1] - heights[0]) / (heights[2] - heights[0]);
  assert.ok(heights[2] > heights[0] + 0.3 && Math.abs(share - 0.25) < 0.06, String(heights));
  await page.getByLabel("Time").fill("0");
  await page.getByRole("button", { name: "Play" }).click();
  await isPlaying(page);
});

test("a world with no filmed step says so, and a world that plays opens first", async (context) => {
  const page = await open(context, "suite");
  const reels = await page.evaluate(async () => {
    const { unpack } = await import("report/dom.js");
    const reels = [];
    for (const { name, reel } of JSON.parse(document.getElementById("data").textContent).scenarios) {
      const films = Object.values((await unpack(reel))[0].films).filter(({ actors }) => actors.length);
      reels.push({ name, plays: films.map(({ times }) => times.at(-1) > 0) });
    }
    return reels.filter(({ plays }) => plays[0] === false);
  });
  assert.ok(reels.length > 0);
  for (const { name, plays } of reels) {
    await page.evaluate((name) => { location.hash = name; }, name);
    await page.locator("main h2").getByText(name, { exact: true }).waitFor();
    assert.equal(await page.getByRole("button", { name: "Play" }).isVisible(), plays.includes(true), name);
    assert.equal(await page.getByText("nothing to play").isVisible(), !plays.includes(true), name);
  }
});

test("the pointer and the keys move the camera", async (context) => {
  const page = await open(context, "suite", "flight/free_fall");
  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + 100, y + 100);
  await page.locator("canvas").focus();
  const start = await painted(page);
  const changes = [
    ...["ArrowUp", "ArrowLeft", "Shift+ArrowRight", "+", "-"].map((key) => () => page.keyboard.press(key)),
    async () => {
      await page.mouse.down();
      await page.mouse.move(x + 160, y + 140, { steps: 3 });
      await page.mouse.up();
    },
    async () => {
      await page.keyboard.down("Control");
      await page.mouse.wheel(0, 100);
      await page.keyboard.up("Control");
    },
    () => page.getByLabel("Zoom out").click(),
    () => page.getByLabel("Layout").selectOption("overlaid"),
  ];
  for (const [place, change] of changes.entries()) {
    const earlier = await picture(page);
    assert.ok(earlier.equals(await picture(page)));
    await change();
    assert.ok(!earlier.equals(await picture(page)), `change ${place}`);
  }
  await page.getByLabel("Layout").selectOption("beside");
  await page.locator("canvas").press("0");
  assert.deepEqual(await painted(page), start);
  await page.keyboard.press("Space");
  await isPlaying(page);
});

test("Space plays a scenario that was just opened, and still types in the search", async (context) => {
  for (const act of [(link) => link.press("Enter"), (link) => link.click()]) {
    const page = await open(context, "suite");
    await act(page.locator(".matrix").getByText("flight/free_fall", { exact: true }));
    await page.locator("main h2").getByText("flight/free_fall").waitFor();
    const from = await page.evaluate(() => scrollY);
    await page.keyboard.press("Space");
    await isPlaying(page);
    assert.equal(await page.evaluate(() => scrollY), from);
    await page.getByLabel("Search").press("Space");
    assert.equal(await page.getByLabel("Search").inputValue(), " ");
  }
});

test("the wheel and a finger scroll the page over the replay", async (context) => {
  const desktop = await open(context, "suite", "flight/free_fall");
  const start = await painted(desktop);
  await desktop.locator("canvas").hover();
  await desktop.mouse.wheel(0, 100);
  await isScrolled(desktop, 50);
  assert.deepEqual(await painted(desktop), start);

  const phone = await open(context, "suite", "flight/free_fall", PHONE);
  const [{ y, height }, from] = [await phone.locator("canvas").boundingBox(), await phone.evaluate(() => scrollY)];
  const touch = await phone.context().newCDPSession(phone);
  for (const [place, type] of ["touchStart", "touchMove", "touchMove", "touchMove"].entries()) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 200, y: y + height / 2 - 40 * place }] });
    await frames(phone);
  }
  await isScrolled(phone, from + 50);
});

test("a small body that travels far is followed, large in every pane", async (context) => {
  for (const device of [undefined, PHONE]) {
    const page = await open(context, "suite", "shapes/coin", device);
    for (const pane of (await watch(page, [0, 1, 2, 3])).flat()) {
      assert.ok(isInside(pane) && pane.bottom - pane.top > Math.min(pane.width, pane.height) / 10, JSON.stringify(pane));
    }
  }
});

test("a body that only one engine throws out stays in its pane", async (context) => {
  const page = await open(context, "suite", "ordeals/crushing_load");
  for (const isFollowed of [false, true]) {
    await page.getByLabel("Follow").setChecked(isFollowed);
    const stills = await watch(page, [0, 2, 3, 4, 5]);
    for (const pane of stills.flat()) assert.ok(isInside(pane), JSON.stringify(pane));
    const [native, rapier] = stills.at(-1).map(({ left, right }) => right - left);
    assert.ok(rapier > 1.5 * native, `${rapier} and ${native} px`);
  }
});

test("in every scenario, the first framing keeps each engine's subject in its pane", async (context) => {
  const page = await open(context, "suite");
  const lost = await page.evaluate(async () => {
    const modules = await Promise.all(["dom", "film", "framing", "maths", "subject"].map((name) => import(`report/${name}.js`)));
    const { unpack, Film, Framing, distance, enclose } = Object.assign({}, ...modules);
    const lost = new Set();
    for (const { name, reel } of JSON.parse(document.getElementById("data").textContent).scenarios) {
      const takes = await unpack(reel);
      for (const world of Object.keys(takes[0].films)) {
        const films = takes.map((take) => new Film(take.films[world]));
        const framing = new Framing(films);
        for (const share of [0, 0.13, 0.37, 0.71, 1]) {
          const stills = films.map((film) => film.at(share * film.duration));
          const views = framing.roams ? framing.follow(stills.map((still) => [still])) : stills.map(() => framing.whole);
          stills.forEach((still, place) => {
            const own = enclose(framing.subject(still));
            if (own && !(distance(own.center, views[place].center) < views[place].radius)) lost.add(name);
          });
        }
      }
    }
    return [...lost];
  });
  assert.deepEqual(lost, []);
});
