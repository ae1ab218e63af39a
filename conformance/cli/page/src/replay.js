// The 3D replay: its clock and its controls.

import { button, html, notice, seconds, select } from "report/dom.js";
import { Film } from "report/film.js";
import { Framing } from "report/framing.js";
import { ORBIT_HELP, Orbit } from "report/orbit.js";
import { Stage, canvas, isResized, renderer } from "report/stage.js";

const STILL = "There is nothing to play: this is the world as it was left. "
  + "It takes no steps, or takes them through the World trait directly, where they are not filmed.";
const USES_SPACE = "button, select, summary, input:not([type=range])";

let frameRequest = 0;

/**
 * @param {{ name: string, films: (StoredFilm | undefined)[] }[]} scenes Each with a film for each backend
 * @param {string[]} backends
 * @param {{ names: Map<number, string>, changed: (body?: number) => void }} [marking] The bodies that can be marked
 * @returns {{ element: HTMLElement, seek: Seek }}
 */
export function replay(scenes, backends, marking) {
  if (!renderer) {
    const element = notice("deviation", "No replay", "This browser has no WebGL 2.");
    return { element, seek: () => element.scrollIntoView({ block: "nearest" }) };
  }
  const names = [...(marking?.names ?? [])];
  const play = html("button");
  const scrub = html("input", { type: "range", min: 0, step: "any", "aria-label": "Time" });
  // It would be read out at every frame.
  const clock = html("output", { "aria-live": "off" });
  const speed = select("Speed", [["1", "1×"], ["0.25", "¼×"], ["0.05", "1/20×"], ["4", "4×"]]);
  const layout = select("Layout", [["beside", "Side by side"], ["overlaid", "Overlaid"]]);
  const scene = select("World", scenes.map(({ name }, place) => [place, name]));
  const body = select("Marked body", [["", "No body marked"], ...names]);
  const follow = html("input", { type: "checkbox" });
  const still = html("p", { class: "quiet" }, STILL);
  scene.selectedIndex = Math.max(0, scenes.findIndex(({ films }) => films.some((film) => film?.times.at(-1))));

  let [time, isPlaying, isStale, before] = [0, !matchMedia("(prefers-reduced-motion)").matches, true, performance.now()];
  const [stage, orbit] = [new Stage(renderer), new Orbit(canvas, () => { isStale = true; })];
  /** @type {<T>(each: T[]) => T[][]} */
  const byPane = (each) => (layout.value === "overlaid" ? [each] : each.map((one) => [one]));
  const load = () => {
    stage.renderer.forget();
    const films = scenes[Number(scene.value)].films.map((stored) => stored && new Film(stored));
    const duration = Math.max(...films.map((film) => film?.duration ?? 0));
    [time, scrub.max, still.hidden] = [0, String(duration), duration > 0];
    for (const control of [play, scrub, clock, speed]) control.hidden = !duration;
    return { films, duration };
  };
  const frame = () => {
    const framing = new Framing(shown.films.flatMap((film) => film ?? []), body.value ? Number(body.value) : undefined);
    follow.checked = framing.roams || framing.marked !== undefined;
    orbit.recenter();
    marking?.changed(framing.marked);
    return framing;
  };
  let shown = load();
  let framing = frame();
  stage.arrange(byPane(backends));

  const draw = () => {
    const { whole, size, marked } = framing;
    const stills = byPane(shown.films.map((film) => film?.at(time) ?? { parts: [], lines: [] }));
    const spheres = follow.checked ? framing.follow(stills) : stills.map(() => whole);
    const tile = 10 ** Math.round(Math.log10(follow.checked ? size : whole.radius / 2.5));
    stage.draw(stills, spheres.map((sphere) => orbit.view(sphere)), tile,
      marked === undefined ? undefined : { body: marked, name: marking?.names.get(marked) ?? "" });
    [scrub.value, clock.value, play.textContent] = [String(time), seconds(time), isPlaying ? "Pause" : "Play"];
  };
  /** @param {number} now */
  const tick = (now) => {
    if (isPlaying && shown.duration) {
      time += Math.max(0, Math.min(0.1, (now - before) / 1000)) * Number(speed.value);
      [time, isStale] = [time > shown.duration ? 0 : time, true];
    }
    if (canvas.isConnected && (isStale || isResized())) {
      draw();
      isStale = false;
    }
    [before, frameRequest] = [now, requestAnimationFrame(tick)];
  };
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(tick);

  play.onclick = () => { [isPlaying, isStale] = [!isPlaying, true]; };
  scrub.oninput = () => { [time, isPlaying] = [Number(scrub.value), false]; };
  layout.oninput = () => stage.arrange(byPane(backends));
  body.oninput = () => { framing = frame(); };
  scene.oninput = () => {
    shown = load();
    framing = frame();
  };
  // Space plays wherever the focus is, unless it is on a control that uses the key or the replay is out of view.
  document.onkeydown = (event) => {
    if (event.key !== " " || !shown.duration || document.activeElement?.matches(USES_SPACE)) return;
    const { top, bottom } = stage.element.getBoundingClientRect();
    if (bottom <= 0 || top >= innerHeight) return;
    event.preventDefault();
    if (!event.repeat) play.click();
  };
  const controls = html("div", { class: "row controls" }, still, play, scrub, clock, speed, backends.length > 1 && layout,
    scenes.length > 1 && scene, names.length > 0 && body, html("label", {}, follow, " Follow"));
  controls.oninput = () => { isStale = true; };
  const zoom = html("div", { class: "zoom" },
    button("+", () => orbit.zoom(-1), { "aria-label": "Zoom in" }), button("−", () => orbit.zoom(1), { "aria-label": "Zoom out" }));
  const element = html("div", { class: "replay" }, stage.element, controls, zoom, html("p", { class: "quiet help" }, ORBIT_HELP));

  /** @type {Seek} */
  const seek = (moment, marked) => {
    [time, isPlaying, body.value] = [moment, false, String(marked ?? "")];
    framing = frame();
    element.scrollIntoView({ block: "nearest" });
  };
  return { element, seek };
}
