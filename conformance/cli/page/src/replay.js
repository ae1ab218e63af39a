// The 3D replay, with its controls.

import { colorOf, engineLabel, html, notice, select } from "report/dom.js";
import { Film, enclose } from "report/film.js";
import { add, basis } from "report/maths.js";
import { Renderer } from "report/renderer.js";

/** The camera follows a subject whose whole path is this many times its size. */
const ROAMING = 9;

// Browsers allow few WebGL contexts, so every replay takes this one over.
const canvas = html("canvas", { role: "img", "aria-label": "Replay", title: "Drag to orbit, with Shift to pan. Scroll to zoom." });
const context = canvas.getContext("webgl2", { alpha: false });
const renderer = context && new Renderer(context);
let frameRequest = 0;

/** @param {string} backend */
const channels = (backend) => [1, 3, 5].map((start) => parseInt(colorOf(backend).slice(start, start + 2), 16) / 255);

/**
 * Where to look: at all of the first film's motion, or along with it.
 * @param {Film} film
 */
function framing(film) {
  const subjects = Array.from({ length: 25 }, (_, step) => film.subject(film.duration * step / 24));
  const sizes = subjects.map((points) => enclose(points).radius).sort((one, other) => one - other);
  const [whole, usual] = [enclose(subjects.flat()), sizes[12] || 1];
  return { whole: { ...whole, radius: Math.max(whole.radius, 1.3 * usual) }, close: 3 * usual, roams: whole.radius > ROAMING * Math.max(usual, 0.4) };
}

/**
 * Lets the pointer orbit, pan and zoom.
 * @param {() => void} changed
 */
function orbit(changed) {
  const turn = { yaw: 0.45, pitch: 0.33, zoom: 1, /** @type {Vector} */ pan: [0, 0, 0] };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
    if (!buttons) return;
    if (shiftKey || buttons > 1) {
      const [[right, up], scale] = [basis(turn), 2 * turn.zoom / canvas.clientHeight];
      turn.pan = add(add(turn.pan, right, -movementX * scale), up, movementY * scale);
    } else {
      turn.yaw -= 0.008 * movementX;
      turn.pitch = Math.max(-1.5, Math.min(1.5, turn.pitch + 0.008 * movementY));
    }
    changed();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    turn.zoom = Math.max(0.01, Math.min(30, turn.zoom * 1.12 ** Math.sign(event.deltaY)));
    changed();
  };
  return turn;
}

/**
 * @param {{ name: string, films: (StoredFilm | undefined)[] }[]} scenes Each with a film for each backend
 * @param {string[]} backends
 */
export function replay(scenes, backends) {
  if (!renderer) return notice("deviation", "No replay", "This browser has no WebGL 2.");
  const play = html("button");
  const scrub = html("input", { type: "range", min: 0, step: "any", "aria-label": "Time" });
  const clock = html("output");
  const speed = select("Speed", [["1", "1×"], ["0.25", "¼×"], ["0.05", "1/20×"], ["4", "4×"]]);
  const layout = select("Layout", [["beside", "Side by side"], ["overlaid", "Overlaid"]]);
  const scene = select("World", scenes.map(({ name }, place) => [String(place), name]));
  const follow = html("input", { type: "checkbox" });
  const labels = html("div", { class: "labels" }, ...backends.map(engineLabel));

  let [time, isPlaying, isStale, before] = [0, !matchMedia("(prefers-reduced-motion)").matches, true, performance.now()];
  const turn = orbit(() => { isStale = true; });
  const load = () => {
    renderer.forget();
    const films = scenes[Number(scene.value)].films.map((stored) => stored && new Film(stored));
    const [lead, duration] = [/** @type {Film} */ (films[0]), Math.max(...films.map((film) => film?.duration ?? 0))];
    const frame = framing(lead);
    [time, scrub.max, follow.checked, play.disabled] = [0, String(duration), frame.roams, !duration];
    return { films, lead, duration, ...frame };
  };
  let shown = load();

  const draw = () => {
    const { films, lead, whole, close } = shown;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const { center, radius } = follow.checked ? { ...enclose(lead.subject(time)), radius: close } : whole;
    const view = { ...turn, center: add(center, turn.pan, radius), radius: radius * turn.zoom };
    const layers = films.map((film, place) =>
      ({ still: film?.at(time) ?? { parts: [], lines: [] }, color: channels(backends[place]) }));
    const isOverlaid = layout.value === "overlaid";
    renderer.draw(isOverlaid ? [layers] : layers.map((layer) => [layer]), view, 10 ** Math.round(Math.log10(radius / 2.5)));
    labels.classList.toggle("overlaid", isOverlaid);
    [scrub.value, clock.value, play.textContent] = [String(time), `${time.toFixed(2)} s`, isPlaying ? "Pause" : "Play"];
  };
  /** @param {number} now */
  const tick = (now) => {
    if (isPlaying && shown.duration) {
      time += Math.max(0, Math.min(0.1, (now - before) / 1000)) * Number(speed.value);
      [time, isStale] = [time > shown.duration ? 0 : time, true];
    }
    if (canvas.isConnected && (isStale || canvas.width !== Math.round(canvas.clientWidth * devicePixelRatio))) {
      draw();
      isStale = false;
    }
    [before, frameRequest] = [now, requestAnimationFrame(tick)];
  };
  cancelAnimationFrame(frameRequest);
  frameRequest = requestAnimationFrame(tick);

  play.onclick = () => { [isPlaying, isStale] = [!isPlaying, true]; };
  scrub.oninput = () => { [time, isPlaying] = [Number(scrub.value), false]; };
  scene.oninput = () => { shown = load(); };
  const controls = html("div", { class: "row controls" }, play, scrub, clock, speed, backends.length > 1 && layout,
    scenes.length > 1 && scene, html("label", {}, follow, " Follow"));
  controls.oninput = () => { isStale = true; };
  return html("div", {}, html("div", { class: "stage" }, canvas, labels), controls);
}
