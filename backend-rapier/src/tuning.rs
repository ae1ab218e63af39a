//! Rapier's settings and the adapter's constants, grouped by the file that uses them.

use rapier3d::prelude::IntegrationParameters;

pub fn parameters() -> IntegrationParameters {
    IntegrationParameters {
        normalized_prediction_distance: PREDICTION_DISTANCE,
        normalized_allowed_linear_error: ALLOWED_PENETRATION,
        // It would merge the manifolds on rough ground, and drop the bumps that a plank rests on.
        contact_clustering: false,
        // Rapier's CCD is off: see `workarounds/ccd.rs`.
        max_ccd_substeps: 0,
        // The default is a cap of 400 m/s.
        normalized_max_linear_velocity: f32::MAX,
        ..IntegrationParameters::default()
    }
}

/// Rapier's speculative distance: it makes contacts up to this separation, in m. This is its default.
pub const PREDICTION_DISTANCE: f32 = 0.02;
/// Speculative contacts are trusted with a body that turns by up to this in a step, in radians.
pub const MAX_PREDICTED_TURN: f32 = 0.3;
/// The overlap that Rapier does not push out, in m.
pub const ALLOWED_PENETRATION: f32 = 0.001;
/// A kinematic body this close to its target is left where it is, in m.
pub const KINEMATIC_TOLERANCE: f32 = 1e-4;
/// Rapier's inverse inertia may be off by this fraction of its trace.
pub const INERTIA_TOLERANCE: f32 = 1e-3;

/// A body faster than this gets the contact hook, in m/s. Slower impacts are too soft to notice.
pub const HOOK_SPEED: f32 = 0.1;
/// A body keeps its contact mode down to this fraction of the speed that earned it, since each
/// change makes Rapier rebuild its tables.
pub const MODE_HYSTERESIS: f32 = 0.5;
/// A collider that touches this many others lies in a pile. There its neighbours decide where it
/// goes, so its velocity predicts little, and manifold reuse saves the most.
pub const PILE_CONTACTS: u32 = 3;
/// The extra iterations for a body that moves by itself over several pieces.
pub const SEAM_ITERATIONS: usize = 12;
/// The greatest soft CCD distance, in m. Beyond it, our own CCD alone guards a body.
pub const MAX_SOFT_CCD: f32 = 20.0;

/// A manifold keeps its impulses if the cosine between its old and new normals is above this.
pub const SAME_NORMAL: f32 = 0.95;
/// A shape that rolls has one manifold on triangles whose normals are this near: 5°.
pub const SMOOTH_COSINE: f32 = 0.996;
/// Of their points that are this near to each other it keeps the deepest, in m.
pub const SMOOTH_DISTANCE: f32 = 0.005;
/// A path that clears a collider by more than this misses it, in m.
pub const MISS_DISTANCE: f32 = 0.001;
/// A landing is flat if its points close within this distance of each other, and the centre of mass
/// is this close to the normal through their middle, in m.
pub const FLAT_LANDING_TOLERANCE: f32 = 0.001;

/// The separation that Rapier is given for a contact that joints take over whole, in m.
pub const IDLE_SEPARATION: f32 = 1e4;
/// A soft contact's spring sees at most this many times the depth that its last load explains...
pub const MAX_DEPTH_PER_LOAD: f32 = 4.0;
/// ...and as much more as would throw its bodies apart at this speed, in m/s.
pub const MAX_UNLOADED_SPEED: f32 = 1.0;
/// A dominant body pushes another with at most this many times the force that would carry it, and
/// bring it to the same speed in 1/60 s.
pub const CRUSH_FACTOR: f32 = 100.0;
/// The fraction of their overlap that is undone in a step.
pub const DOMINANT_RECOVERY: f32 = 0.2;

/// How many pairs are scanned for contact events at a time. They fit the first-level cache.
pub const SCAN_CHUNK: usize = 64;
/// The fewest such chunks that are worth spreading over threads.
pub const MIN_PARALLEL_CHUNKS: usize = 16;
/// How long a step waits for the helpers of a game's executor. A sleeping thread wakes in less.
pub const HELPER_WAIT: std::time::Duration = std::time::Duration::from_micros(200);

/// A collider that is put into `n` others leaves each at this speed over `n`, in m/s.
pub const DEPENETRATION_SPEED: f32 = 3.0;
/// Shallower overlaps are left to Rapier, which separates them slowly enough, in m.
pub const MIN_HIDDEN_DEPTH: f32 = 0.005;

/// A round body that turns by more than this in a step has its spin hidden from Rapier, in radians.
/// Below it, a contact point rises by under 0.5% of the radius.
pub const MAX_VISIBLE_TURN: f32 = 0.1;
/// The relative error that rounding may leave in a round body's centre of mass and moments.
pub const SYMMETRY_TOLERANCE: f32 = 1e-4;
/// A cylinder or capsule rolls flat while its lean and its off-axis fraction of spin are below this.
pub const MAX_WOBBLE: f32 = 0.02;

/// A flywheel's greatest moment of inertia is under this many times its least.
pub const FLYWHEEL_SLENDERNESS: f32 = 4.0;
/// A flywheel's inertia tensor turns at under this fraction of its spin.
pub const FLYWHEEL_WOBBLE: f32 = 0.1;
/// Rapier's gyroscopic term is trusted with a flywheel up to this turn in a step, in radians.
pub const MAX_FLYWHEEL_TURN: f32 = 4.0;
/// A body that turns by less than this in a step has no gyroscopic motion, in radians. Changing
/// its spin would make Rapier rebuild its tables.
pub const NEGLIGIBLE_TURN: f32 = 1e-3;
/// Euler's equations are integrated in substeps of up to this turn, in radians.
pub const MAX_GYROSCOPIC_TURN: f32 = 0.25;
/// The most such substeps.
pub const MAX_GYROSCOPIC_SUBSTEPS: f32 = 16.0;

/// A body's moment about a soft-locked axis, over its greatest real one. Much more weakens its
/// friction, and a stack slides apart.
pub const SOFT_LOCK_INERTIA: f32 = 300.0;
/// Such a body is set upright when half its lean passes this, in radians. That wakes it.
pub const SOFT_LOCK_TOLERANCE: f32 = 2e-5;
/// A contact point is trapped if locked axes multiply its effective mass by more than this.
pub const TRAPPED_MASS_RATIO: f32 = 1000.0;
/// The separation that the solver is given for such a point, in m. Without it the pair would not touch.
pub const TRAPPED_SEPARATION: f32 = 1.0;

/// Rapier is told of the limits that lie within this angle of a joint, in radians. That leaves a
/// sixth of a turn past either limit before Rapier takes the joint to be at the other.
pub const LIMIT_WINDOW: f32 = 2.1;
/// The stiffness of a limit that a spring presses on, in cycles per substep.
pub const LIMIT_FREQUENCY: f32 = 2.0;
/// The fraction of the error at such a limit that is corrected in a substep.
pub const LIMIT_RECOVERY: f32 = 0.4;
/// The fraction of a wheel's tilt that is corrected in a substep.
pub const TILT_RECOVERY: f32 = 0.8;
/// Within this tilt a wheel is held from both sides, in radians. Beyond it, it is pushed back.
pub const TILT_BAND: f32 = 0.5;
/// A lock is redundant if the locks before it multiply its effective mass by this much.
pub const MAX_LOCK_LEVERAGE: f32 = 1e5;
/// The most bodies whose momentum is summed for one joint's reaction. It bounds the cost of a long
/// chain of breakable joints, and is more than a ragdoll has.
pub const MAX_BRANCH: usize = 32;

/// The most that a body of a machine should turn in a substep, in radians. Rapier turns it by less
/// than its spin says, and here by 0.3% less.
pub const MAX_GEAR_TURN: f32 = 0.2;

/// The fraction of a joint's position error that is corrected per second.
pub const JOINT_RECOVERY: f32 = 240.0;
/// The fastest that a joint closes, in m/s; or in radii per second, for bodies larger than a metre.
pub const MAX_CLOSING_SPEED: f32 = 3.0;
/// The fastest that a joint closes against the load that has opened it, in radii per second.
pub const MAX_LOADED_CLOSING: f32 = 10.0;
/// The recovery with which a torn joint starts, per second.
pub const TORN_RECOVERY: f32 = 15.0;
/// A recovery that has been lowered grows by a factor of e in this time, in s.
pub const RECOVERY_RAMP: f32 = 0.1;

/// The substeps in a step of the mean length. This is Rapier's default.
pub const SUBSTEPS: usize = 4;
/// The most substeps in a step that is longer than the mean.
pub const MAX_SUBSTEPS: usize = 16;
/// The weight of each step in the mean length, which so follows a change within some 20 steps.
pub const MEAN_DT_WEIGHT: f32 = 0.1;
/// The most substeps that an island with joints takes in 1/60 s. Rounding grows as they shorten.
pub const MAX_RATE: usize = 32;
/// In each substep a pendulum loses the square of its angle, which is kept below this, in radians.
pub const LOSSLESS_SWING: f32 = 0.005;
/// The most substeps in 1/60 s that are spent on that.
pub const MAX_LOSSLESS_RATE: f32 = 8.0;

/// The extra iterations in each substep for an island with a motor or a fixed joint. With Rapier's
/// single one, a loaded motor lags by a tenth and welded bodies rebound from what hits them.
pub const MIN_MOTOR_ITERATIONS: usize = 12;
/// A motor that moves `n` times its bodies' own moment corrects `1 / n` of its error in an
/// iteration. It gets this many iterations for each of those `n`, which leaves 5%.
pub const ITERATIONS_PER_LEVERAGE: f32 = 3.0;
/// The most iterations that a motor gets.
pub const MAX_MOTOR_ITERATIONS: usize = 64;
/// The iterations of an island with joints. They grow with the square of the rate that its load requests.
pub const ITERATIONS_AT_BASE_RATE: f32 = 2.0;
/// The extra iterations for a load, times the bodies of its island, are at most this.
pub const ITERATION_BUDGET: usize = 8192;
/// The least and the most extra iterations that the budget allows an island of any size.
pub const ITERATION_CAPS: (usize, usize) = (8, 64);

/// A body at rest needs Rapier's origin within this distance, in m. There an `f32` resolves 0.015 mm.
pub const ORIGIN_RANGE: f32 = 128.0;
/// A body that touches nothing may be farther off by what it covers in this time, in s. Rounding is
/// then still a small part of its motion, and one that falls out of the level seldom has all else moved.
pub const ORIGIN_LEAD: f32 = 20.0;
/// The origin moves only if that brings the awake bodies this many times nearer.
pub const ORIGIN_GAIN: f32 = 4.0;
