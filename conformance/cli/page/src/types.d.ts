// The page's data, as the command writes it.

type Vector = [number, number, number];
/** A position and a quaternion. */
type Pose = number[];
type Outcome = "pass" | "deviation" | "fail";
type Tier = "contract" | "fidelity";

interface SuitePage {
  kind: "suite";
  whole: boolean;
  backends: string[];
  abilities: { ability: string; backend: string; support: string }[];
  scenarios: Scenario[];
  /** How many scenes the properties were checked on. */
  generated: number;
  properties: Property[];
}

interface Property {
  name: string;
  statement: string;
  rates: { outcome: Outcome; shown: string; message: string | null }[];
}

interface Scenario {
  name: string;
  tier: Tier;
  description: string;
  formula: string | null;
  code: string | null;
  runs: { outcome: Outcome; error: string | null; checks: Check[] }[];
  /** A packed `Take` for each engine. */
  reel: string;
}

interface Check {
  name: string;
  measured: number | null;
  expected: number;
  tolerance: number;
  outcome: Outcome;
  shown: [string, string];
  message: string | null;
}

interface Take {
  scenes: number;
  films: Record<string, StoredFilm>;
  curves: { name: string; unit: string; samples: Vector[] }[];
}

interface ComparePage {
  kind: "compare";
  file: string;
  backends: string[];
  steps: number;
  dt: number;
  threshold: Gap;
  /** The fraction of a body's travel that is added to the threshold. */
  travel_allowance: number;
  pairs: Pair[];
  differs: boolean[];
  /** For each pair and each step from 0, the time and the greatest distance, less the allowance for travel. */
  distances: [number, number][][];
  /** A packed `StoredFilm` for each engine. */
  films: string;
}

interface Gap { distance: number; angle: number }

interface Pair {
  backends: string[];
  bodies: {
    body: number;
    name: string;
    parted: { step: number; time: number } | null;
    greatest: Gap;
    last: Gap;
    beyond_spread: boolean;
  }[];
  events: { step: number; backend: string; event: string; bodies: string[]; beyond_spread: boolean }[];
  refusals: { step: number; backend: string; error: string }[];
}

/** A body, an event or a refused call in which a pair differs beyond chaos. */
interface Difference { time: number; text: string; body?: number }

/** What was found for a pair. */
interface Findings {
  backends: string[];
  differs: boolean;
  /** How many bodies move. */
  moving: number;
  /** The bodies that part ways, with those that chaos does not explain first. */
  parted: (Pair["bodies"][number] & { time: number })[];
  /** The events and refusals that only one of the two has, earliest first. */
  incidents: Difference[];
  first: Difference | undefined;
  distances: [number, number][];
}

/** Shows a moment in the replay, with a body marked. */
type Seek = (time: number, body?: number) => void;

type Form =
  | { kind: "cuboid"; half_size: Vector }
  | { kind: "capsule" | "cylinder"; radius: number; half_length: number }
  | { kind: "lathe"; outline: number[][] }
  | { kind: "triangles"; vertices: Vector[]; triangles: Vector[] }
  | { kind: "plane" };

/** A list for each number, from the frame `first` on. */
interface Span { first: number; values: number[][] }

interface Actor extends Span {
  body: number;
  role: "fixed" | "kinematic" | "dynamic" | "wheel";
  parts: { shape: number; pose: Pose; sensor: boolean }[];
}

/** Its spans hold second differences. */
interface StoredFilm { times: number[]; shapes: Form[]; actors: Actor[]; links: Span[] }

/** What a film shows at one time. */
interface Still {
  parts: { form: Form; pose: Pose; role: Actor["role"]; body: number; sensor: boolean }[];
  /** The ends of lines, three numbers to each. */
  lines: number[];
}

interface Sphere { center: Vector; radius: number }

interface View extends Sphere { yaw: number; pitch: number }

/** A part of the canvas, with the worlds that it shows, each in its engine's colour. */
interface Pane {
  layers: { still: Still; color: number[] }[];
  view: View;
  /** Its left, bottom, width and height, in the canvas's pixels. */
  box: [number, number, number, number];
}

interface Series { color: string; points: number[][]; dashed?: boolean }
