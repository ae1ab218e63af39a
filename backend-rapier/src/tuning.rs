//! Rapier's settings and the adapter's constants.

use rapier3d::prelude::IntegrationParameters;

/// The substeps in a step of the usual length. This is Rapier's default.
pub(crate) const SUBSTEPS: usize = 4;

/// The most substeps in a step that is longer than usual.
pub(crate) const MAX_SUBSTEPS: usize = 16;

/// How much each step counts towards the usual length. A new rate is usual within some 20 steps.
pub(crate) const RATE_ADAPTATION: f32 = 0.1;

/// Rapier makes contacts across gaps up to this, in m. This is its default.
pub(crate) const PREDICTION_DISTANCE: f32 = 0.02;

/// How far short of a surface Rapier's sweep stops a fast body, in m. Its default is the whole
/// release gap, so a contact would end right after it began.
const SWEEP_STANDOFF: f32 = 0.001;

/// Above this speed the contacts of a body are reviewed before they are solved, in m/s. A review
/// stops Rapier from reusing contacts, and slower hits are too soft to notice.
pub(crate) const REVIEW_SPEED: f32 = 0.1;

/// A body keeps its pace until it is this much slower than the pace asks, so that one that
/// hovers about a threshold does not make Rapier rebuild its tables in every step.
pub(crate) const PACE_HYSTERESIS: f32 = 0.5;

/// A collider that touches this many others lies in a heap. There its neighbours decide where it
/// goes, so its velocity foretells little, and reusing contacts saves the most.
pub(crate) const HEAP_CONTACTS: u32 = 3;

/// The pairs that are read at a time when looking for those that touch. They fit the first cache.
pub(crate) const SCAN_RUN: usize = 64;

/// The fewest such runs that are worth spreading over threads.
pub(crate) const MIN_PARALLEL_RUNS: usize = 16;

/// The farthest that a fast body looks ahead, in m. Beyond it, Rapier's sweep alone guards it.
pub(crate) const MAX_LOOK_AHEAD: f32 = 20.0;

/// The farthest that Rapier looks for triangles around a fast body, in m. It visits all in a box
/// that is this much larger on every side, where core visits those along the path.
pub(crate) const MAX_MESH_PREDICTION: f32 = 0.2;

/// A contact whose normal has kept this cosine is the same one, and keeps its impulses.
pub(crate) const SAME_NORMAL: f32 = 0.95;

/// The share of a bullet's half thickness that must stay outside a moving body. Contacts seldom let
/// it sink in so far, and from there still push it out on the right side.
pub(crate) const BULLET_CORE: f32 = 0.5;

/// Rapier's sweep is trusted with a body that turns by up to this in a step, in radians.
pub(crate) const MAX_SWEPT_TURN: f32 = 0.4;

/// A path that clears a collider by more than this misses it, in m.
pub(crate) const MISS_DISTANCE: f32 = 0.001;

/// The points of a hit come at once if they close within this distance of each other, and a body
/// is squarely behind them if its centre of mass is this close to their normal, in m.
pub(crate) const SQUARE_HIT_TOLERANCE: f32 = 0.001;
/// A point is trapped if locked axes multiply the mass there by more than this.
pub(crate) const MAX_CONFINEMENT: f32 = 1000.0;
/// The gap that the solver is told of at such a point, in m. Without the point, the pair would not touch.
pub(crate) const TRAPPED_GAP: f32 = 1.0;

/// A round body that turns by more than this in a step has its spin hidden from Rapier, in radians.
/// Below it, a point of contact rises by under 0.5% of the radius.
pub(crate) const MAX_VISIBLE_TURN: f32 = 0.1;

/// The share by which rounding may move a round body's centre of mass or part its moments.
pub(crate) const SYMMETRY_TOLERANCE: f32 = 1e-4;

/// A cylinder or capsule rolls flat while its lean, and the share of its spin that is wobble, are
/// less than this.
pub(crate) const MAX_WOBBLE: f32 = 0.02;

/// A flywheel's greatest moment of inertia is under this many times its least...
pub(crate) const FLYWHEEL_SLENDERNESS: f32 = 4.0;

/// ...and its inertia turns at under this fraction of its spin.
pub(crate) const FLYWHEEL_WOBBLE: f32 = 0.1;

/// Rapier's gyroscopic term is trusted with a flywheel up to this turn in a step, in radians.
pub(crate) const MAX_FLYWHEEL_TURN: f32 = 4.0;

/// A body that turns by less than this in a step has no gyroscopic motion, in radians. Changing
/// its spin would make Rapier rebuild its tables.
pub(crate) const NEGLIGIBLE_TURN: f32 = 1e-3;

/// Euler's equations are solved in pieces of up to this turn, in radians...
pub(crate) const MAX_GYROSCOPIC_TURN: f32 = 0.25;

/// ...and in up to this many.
pub(crate) const MAX_GYROSCOPIC_PIECES: f32 = 16.0;

/// Rounds of the midpoint rule. Each one keeps the energy; more keep the momentum.
pub(crate) const GYROSCOPIC_ROUNDS: u32 = 3;

/// How many times its greatest moment a body has about an axis that Rapier does not lock. Much
/// more weakens its friction, and a stack slides apart.
pub(crate) const LOCKED_WEIGHT: f32 = 300.0;

/// Such a body is turned back when half its angle out passes this, in radians. That wakes it.
pub(crate) const LOCK_TOLERANCE: f32 = 2e-5;

/// Points of a manifold are one corner if they are within this fraction of its width.
pub(crate) const SAME_CORNER: f32 = 0.01;

/// Rapier's inverse inertia may be off by this fraction of its trace.
pub(crate) const INERTIA_TOLERANCE: f32 = 1e-3;

/// A kinematic body this close to where it should be is left there, in m.
pub(crate) const KINEMATIC_TOLERANCE: f32 = 1e-4;

/// Rapier is told of the limits that lie within this angle of a joint, in radians. That leaves a
/// sixth of a turn past either stop before Rapier takes the joint to be at the other.
pub(crate) const LIMIT_WINDOW: f32 = 2.1;

/// The stiffness of a stop that a spring presses on, in cycles per substep.
pub(crate) const STOP_FREQUENCY: f32 = 2.0;

/// The share of the way past such a stop that is undone in a substep.
pub(crate) const STOP_RECOVERY: f32 = 0.4;

/// The fraction of a joint's error that is undone per second...
pub(crate) const JOINT_RECOVERY: f32 = 240.0;

/// ...at no more than this speed, in m/s; or in radii per second, for bodies larger than a metre.
pub(crate) const MAX_CLOSING_SPEED: f32 = 3.0;

/// A joint that its load has opened also closes at no more than this many radii per second.
pub(crate) const MAX_LOADED_CLOSING: f32 = 10.0;

/// The recovery of a joint that the game has left open starts at this, per second...
pub(crate) const TORN_RECOVERY: f32 = 15.0;

/// ...and any that has been slowed grows by a factor of e in this time, in s.
pub(crate) const EASING: f32 = 0.1;

/// The share of a wheel's tilt that is undone in a substep.
pub(crate) const SQUARE_RECOVERY: f32 = 0.8;

/// Within this tilt a wheel is held from both sides, in radians. Beyond it, it is pushed back.
pub(crate) const SQUARE_BAND: f32 = 0.5;

/// The most bodies whose momentum is summed to find one joint's reaction. It bounds the cost of a
/// long chain of breakable joints, and is more than a ragdoll has.
pub(crate) const MAX_BRANCH: usize = 32;

/// The extra passes in each substep for an island with a motor or a fixed joint. After Rapier's
/// one pass, a loaded motor lags by a tenth and welded bodies rebound from what hits them.
pub(crate) const FIRM_JOINT_PASSES: usize = 12;

/// A motor that moves `n` times its bodies' own moment gains `1 / n` of what it lacks in a pass. It
/// gets this many passes for each of those `n`, which leaves 5%...
pub(crate) const PASSES_PER_LEVERAGE: f32 = 3.0;

/// ...up to this many.
pub(crate) const MAX_MOTOR_PASSES: usize = 64;

/// The passes in each substep of an island with joints. They grow with the square of the rate that
/// its load requests.
pub(crate) const PASSES_AT_BASE_RATE: f32 = 2.0;

/// The most extra passes that a load gets...
pub(crate) const MAX_JOINT_PASSES: usize = 64;

/// ...and the most, times the bodies of its island, since Rapier passes over all of them...
pub(crate) const PASS_BUDGET: usize = 8192;

/// ...unless that would leave fewer than this.
pub(crate) const MIN_PASS_ALLOWANCE: usize = 8;

/// The most substeps that an island takes in 1/60 s. Rounding grows as they shorten.
pub(crate) const MAX_RATE: usize = 32;

/// A swing loses the square of its angle in each substep. It is kept below this, in radians...
pub(crate) const LOSSLESS_SWING: f32 = 0.005;

/// ...as far as this many substeps in 1/60 s allow.
pub(crate) const MAX_LOSSLESS_RATE: f32 = 8.0;

/// Colliders that are put into `n` others part from each at this speed over `n`, in m/s.
pub(crate) const CROWD_PARTING_SPEED: f32 = 3.0;

/// Shallower overlaps are left to Rapier, which parts them slowly enough, in m.
pub(crate) const LEAST_HIDDEN_DEPTH: f32 = 0.005;

/// A lock that the locks before it make this many times heavier has only rounding left to hold.
pub(crate) const MAX_LOCK_LEVERAGE: f32 = 1e5;

/// The most strides of a sweep that starts in an overlap. A rifle's bullet needs a few thousand.
pub(crate) const MAX_SWEEP_STRIDES: f32 = 1e4;

/// The greatest `damping · dt`. Its exponential is still finite.
pub(crate) const MAX_DAMPING_EXPONENT: f32 = 60.0;

pub(crate) fn parameters() -> IntegrationParameters {
    IntegrationParameters {
        normalized_prediction_distance: PREDICTION_DISTANCE,
        normalized_allowed_linear_error: SWEEP_STANDOFF,
        // The default is a cap of 400 m/s.
        normalized_max_linear_velocity: f32::MAX,
        ..IntegrationParameters::default()
    }
}
