// Where the camera looks. All panes have one scale and, as far as they can, one centre, so that a difference between
// the engines is a difference between the pictures.

import { add, distance } from "report/maths.js";
import { enclose, subject, withoutFallen } from "report/subject.js";

/** At how many times a film's motion is sampled. */
const SAMPLES = 49;
/** The room about what is framed, which also covers its motion between samples. */
const MARGIN = 1.08;
/** The radius of a view that follows, in radii of its subject: from this near, to this far when the engines part. */
const [NEAR, FAR] = [2, 4];
/** Without scenery a subject that is followed seems to stand still, so a fixed view may be this wide. */
const FAR_IN_SPACE = 12;

export class Framing {
  /**
   * @param {import("report/film.js").Film[]} films
   * @param {number} [marked] The body to look at, instead of all that moves
   */
  constructor(films, marked) {
    const kept = withoutFallen(films);
    /** @type {(still: Still) => number[][]} The bounds of what is framed */
    this.subject = (still) => subject(marked === undefined ? kept(still) : still, marked);
    const paths = films.map((film) => Array.from({ length: SAMPLES }, (_, sample) =>
      this.subject(film.at(film.duration * sample / (SAMPLES - 1)))));
    const medians = paths.flatMap((path) => {
      const radii = path.flatMap((bounds) => enclose(bounds)?.radius ?? []).sort((one, other) => one - other);
      return radii[radii.length >> 1] || [];
    });
    this.marked = marked;
    /** The subject's usual radius, on the engine that scatters it least. */
    this.size = medians.length ? Math.min(...medians) : 1;
    const { center, radius } = enclose(paths.flat(2)) ?? { center: /** @type {Vector} */ ([0, 0, 0]), radius: 0 };
    /** All of the motion, on every engine. */
    this.whole = { center, radius: Math.max(MARGIN * radius, 1.3 * this.size) };
    const hasScenery = films.some(({ actors }) => actors.some(({ role }) => role === "fixed"));
    /** Whether the subject would be too small in the whole view. */
    this.roams = radius > (hasScenery ? FAR : FAR_IN_SPACE) * this.size;
  }

  /**
   * A close view for each pane. One leaves the common centre only as far as it must to keep its own subject in sight.
   * @param {Still[][]} panes
   * @returns {Sphere[]}
   */
  follow(panes) {
    const bounds = panes.map((stills) => stills.flatMap(this.subject));
    const all = enclose(bounds.flat());
    if (!all) return panes.map(() => this.whole);
    const subjects = bounds.map((points) => enclose(points) ?? { ...all, radius: 0 });
    const shared = Math.max(...subjects.map(({ center, radius }) => distance(center, all.center) + radius));
    const reach = Math.max(NEAR * this.size, Math.min(shared, FAR * this.size), ...subjects.map(({ radius }) => radius));
    return subjects.map(({ center, radius }) => {
      const apart = distance(center, all.center);
      const share = apart && Math.min(1, (reach - radius) / apart);
      return { center: add(center, add(all.center, center, -1), share), radius: MARGIN * reach };
    });
  }
}
