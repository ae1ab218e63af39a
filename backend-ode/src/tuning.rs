//! Every number that was chosen rather than derived.

/// The fewest substeps in a step. QuickStep has no warm start, so stacks need short steps.
pub const MIN_SUBSTEPS: u32 = 4;
/// The longest substep, in s: a quarter of a step at 60 Hz, with room for rounding.
pub const MAX_SUBSTEP: f64 = 1.0 / 239.0;
/// QuickStep's iterations for an ordinary island.
pub const ITERATIONS: f32 = 20.0;
/// The load ratio up to which those are enough.
pub const EASY_LOAD_RATIO: f32 = 8.0;
/// A ratio of masses is taken for a load ratio before they meet, up to this.
pub const MAX_PREDICTED_RATIO: f32 = 128.0;
/// The leverage of a joint up to which they are enough.
pub const EASY_LEVERAGE: f32 = 6.0;
/// The most times as many iterations that a greater leverage gets.
pub const MAX_LEVER_FACTOR: f32 = 16.0;
/// How many times as many iterations an impact gets.
pub const IMPACT_FACTOR: f32 = 16.0;
/// A contact's residual earns more iterations if it is over this speed, in m/s.
pub const RESIDUAL_SPEED: f64 = 1e-3;
/// It must also be over this fraction of the speed of its island's fastest point of contact.
pub const RESIDUAL_FRACTION: f64 = 0.1;
/// The factor by which such a solve raises the iterations.
pub const RESIDUAL_GROWTH: f32 = 1.2;
/// The factor by which any other lowers them. It is slow, so that a heap has time to fall asleep.
pub const RESIDUAL_DECAY: f32 = 0.99;
/// The most times as many iterations that residuals earn.
pub const MAX_RESIDUAL_FACTOR: f32 = 16.0;
/// Any such factor times the island's bodies is at most this.
pub const ITERATION_BUDGET: f32 = 128.0;
/// QuickStep's over-relaxation. This is ODE's default.
pub const OVER_RELAXATION: f64 = 1.3;

/// The fraction of an overlap that is undone per second.
pub const CONTACT_RECOVERY: f64 = 48.0;
/// The fraction of a joint's error that is undone per second.
pub const JOINT_RECOVERY: f64 = 120.0;
/// The fastest that an overlap is undone, in m/s. Bodies keep this speed, so it must be gentle.
pub const MAX_PUSH_OUT: f64 = 1.0;
/// The fastest that a joint is brought back within its limits, in m/s or rad/s.
pub const MAX_RETURN_SPEED: f64 = 4.0;
/// The fastest that a rod or a single locked axis is pulled right, in m/s or rad/s.
pub const MAX_LOCK_SPEED: f64 = 30.0;

/// The fastest that a split impulse moves a body out of an overlap, in m/s; or in radii per second, if it is
/// larger than a metre.
pub const MAX_PARTING_SPEED: f64 = 3.0;
/// The same while it closes a joint, which a teleport may have torn by metres.
pub const MAX_CLOSING_SPEED: f64 = 15.0;
/// A joint that is out by less than this is closed, in m.
pub const CLOSED_ERROR: f32 = 1e-4;
/// How long a joint gets split impulses without coming any nearer to closing, in s.
pub const MAX_STALL_TIME: f64 = 0.5;
/// An overlap that is deeper than this when it is first seen gets a split impulse, down to this depth, in m.
pub const EMBEDDED_DEPTH: f64 = 1e-3;

/// How deep shapes rest in each other, in m. ODE sees no contact without an overlap.
pub const REST_DEPTH: f64 = 1e-4;
/// A point whose separation is less than this has arrived, and may bounce, in m.
pub const ARRIVAL_DISTANCE: f64 = 5e-4;
/// A path that cuts less deep than this into a shape only grazes it, in m.
pub const GRAZE_DEPTH: f64 = 1e-3;
/// Shapes thinner than this get those three lengths in proportion, in m.
pub const SMALL_SIZE: f64 = 0.02;
/// How far a path is followed at least, to see whether it only grazes, in m.
pub const GRAZE_PROBE: f64 = 0.02;
/// Points of ODE and of core that are closer than this fraction of a shape's thickness are the same.
pub const SAME_POINT: f64 = 0.05;
/// Normals whose cosine is above this are the same.
pub const SAME_NORMAL: f64 = 0.95;
/// The same at a seam, where a slight tilt would make a ball hop.
pub const SEAM_NORMAL: f64 = 1.0 - 1e-7;

/// Approach speeds below this are the solver's noise, in m/s.
pub const NOISE_SPEED: f64 = 0.02;
/// A point that slips more slowly than this has no direction of slip, in m/s.
pub const STICKING_SPEED: f64 = 0.002;
/// A pair that turns more slowly than this has no direction of rolling, in rad/s.
pub const STICKING_SPIN: f64 = 0.01;
/// The least fraction of the rolling resistance that an axis gets. ODE leaves a row of zeros for none.
pub const MIN_ROLLING_FRACTION: f64 = 1e-3;
/// The least resistance of a soft contact for each kilogram, in 1/s. ODE takes its inverse.
pub const MIN_RESISTANCE: f64 = 1e-3;
/// An impact faster than this is solved at its own instant even if it does not bounce, in m/s.
pub const SHARP_SPEED: f64 = 1.0;
/// The fractions of its restitution that an impact is tried with, until it adds no energy.
pub const RESTITUTION_STEPS: [f64; 4] = [1.0, 0.95, 0.8, 0.5];
/// The fraction of a bounce's energy that it may add, since QuickStep does not converge fully.
pub const BOUNCE_TOLERANCE: f64 = 0.002;
/// A bounce is jammed if a point's impulse times its approach is over this many times the island's mass times
/// the square of its greatest speed of contact. A perfect bounce takes 2.
pub const MAX_BOUNCE_WORK: f64 = 2.5;
/// How often one substep may be cut short at an impact.
pub const MAX_CUTS: u32 = 4;
/// An impact later than this fraction of a solve is not worth a cut.
pub const LATEST_CUT: f64 = 0.99;
/// Islands with more bodies than this have too many impacts to take them one by one.
pub const SMALL_ISLAND: usize = 32;
/// The most that a body with contacts or joints should turn in one solve, in radians.
pub const MAX_TURN: f64 = 0.2;
/// The most solves into which a substep is divided.
pub const MAX_DIVISIONS: u32 = 8;
/// The most of its thickness by which a load should drive a body in one solve, if nothing held it.
pub const MAX_SQUEEZE: f32 = 0.2;
/// The divisions that loads ask for, times the island's bodies, are at most this.
pub const DIVISION_BUDGET: usize = 512;
/// How many times the shared tolerance a joint may open by. Each division is a whole run of QuickStep.
pub const JOINT_SLACK: f32 = 8.0;

/// A body this fast has run away, in m/s or rad/s. It is well past where the front end gives it up.
pub const RUNAWAY_SPEED: f64 = 4.0 * physics_core::limits::MAX_SPEED as f64;

/// How many times its mass or inertia a body has in ODE when all three axes are locked.
pub const LOCKED_WEIGHT: f64 = 1e9;

/// How far a collider's box in the tree reaches beyond it, in m, so that small moves are free.
pub const BOUNDS_MARGIN: f32 = 0.05;
/// For how many substeps of straight motion that box has room.
pub const BOUNDS_LEAD: f32 = 4.0;
