//! Every tuning constant, with its unit and its reason.

/// The stiffness of a contact between dynamic bodies, in cycles per substep. At 0.18 one pass is
/// too little to damp the swaying of a large pyramid.
pub const CONTACT_FREQUENCY: f32 = 0.16;
/// The same against a fixed or kinematic body, so that a pile cannot press a body through the
/// floor.
pub const STATIC_CONTACT_FREQUENCY: f32 = 0.25;
/// Far over critical, so that a contact does not ring.
pub const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// The stiffness of a joint, in cycles per substep. Any stiffer, and the slow stretching of a long
/// chain, which one pass hardly sees, would grow from swing to swing.
pub const JOINT_FREQUENCY: f32 = 0.25;
/// Over critical, so that a chain does not ring.
pub const JOINT_DAMPING_RATIO: f32 = 2.0;
/// The warm start is applied from the constraints once in this many substeps, and carried by the
/// bodies in between. Its rounding acts as a steady force, and any longer would show in the
/// momentum.
pub const WARM_START_INTERVAL: usize = 8;
/// A contact reloads a body's inverse inertia once rotation may have changed it by this fraction.
pub const STALE_INERTIA: f32 = 0.1;
/// The two arms of a contact are rejoined once their ends are this many tolerances apart.
pub const SPAN_TOLERANCE: f32 = 10.0;
/// The least moment of inertia, as a fraction of a body's greatest about its centre or a joint.
pub const MIN_INERTIA_RATIO: f32 = 2e-5;
/// The most that locked axes multiply a contact's effective mass by. Without a bound, a body that
/// can only rotate would be spun away by a push through its axis.
pub const MAX_LOCK_RATIO: f32 = 1000.0;
/// The compliance of a joint on a body with locked axes, as a fraction of its inverse mass. Some
/// rows can then hardly move, and would answer an error with a huge impulse.
pub const LOCKED_COMPLIANCE: f32 = 1e-3;

/// A kinematic body pushes with at most this many times the force that would carry an island, and
/// bring it to its own speed in 1/60 s.
pub const CRUSH_FACTOR: f32 = 10.0;

/// How fast the position correction removes drift, in 1/s: half of it in 1/60 s.
pub const CORRECTION_RATE: f32 = 30.0;
/// The fastest that overlapping bodies are pushed apart, in m/s.
pub const MAX_PUSH_SPEED: f32 = 3.0;
/// The fastest that the position correction closes a joint, in m/s or rad/s.
pub const MAX_CLOSE_SPEED: f32 = 30.0;
/// The most that it turns a body in a step, in radians. It takes arcs for lines, so a body that is stuck
/// between two walls would be spun round in search of a way out.
pub const MAX_CORRECTION_TURN: f32 = 0.6;
/// The drift of a joint that the position correction leaves, in tolerances: with Gauss-Seidel,
/// which only passes a light body's drift from one joint to the next, and in a direct solve.
pub const JOINT_SLOP: [f32; 2] = [4.0, 0.05];
/// A joint on a body that a contact presses drifts all the time. It is closed by a direct solve only
/// beyond this many tolerances.
pub const PRESSED_JOINT_SLOP: f32 = 12.0;
/// How fast drift creeps into the spring of a contact and of a joint, in tolerances per second.
/// Along a chain it adds up.
pub const CREEP_RATES: [f32; 2] = [15.0, 2.0];
/// The most drift that the spring holds at once, in tolerances.
pub const MAX_CREEP: f32 = 0.25;

/// A manifold that opens or closes faster than this has its points solved as a block, in m/s.
/// Nothing slower bounces.
pub const IMPACT_SPEED: f32 = 0.1;
/// A contact bounces when it is this many substeps from closing.
pub const IMPACT_LOOKAHEAD: f32 = 1.25;
/// A round of impacts ends when no speed is wrong by this fraction of its fastest impact, if it is
/// inelastic and if not...
pub const IMPACT_RESIDUALS: [f32; 2] = [0.03, 0.002];
/// ...or after this many passes.
pub const IMPACT_PASSES: usize = 128;
/// Large islands get fewer passes: this bounds the passes times the bodies and constraints.
pub const IMPACT_BUDGET: usize = 1 << 18;
/// An inelastic impact gets a round too, if it is faster than this, in m/s...
pub const HARD_IMPACT: f32 = 1.0;
/// ...of this many passes, if its island can afford them.
pub const INELASTIC_PASSES: usize = 8;
/// Either kind may take this many more for each unit that the root of its ratio of masses is over one.
pub const PASSES_PER_ROOT: f32 = 2.0;
/// The last passes that a round may take have no momentum, or it would fling light bodies.
pub const SETTLING_PASSES: usize = 2;
/// A bounce may take this many times the impulse that its island's energy explains.
pub const BOUNCE_HEADROOM: f32 = 1.1;
/// A resting contact takes part in an impact if its load alone would part its bodies at this, in
/// m/s².
pub const MIN_SUPPORT: f32 = 1.0;
/// A joint this near a limit is held by it in an impact, in m or radians.
pub const LIMIT_MARGIN: f32 = 0.01;

/// How far a loose constraint, which holds up no stack, may deflect, in tolerances...
pub const LOOSE_TOLERANCE: f32 = 10.0;
/// ...or as a fraction of a thick body's half thickness, where nobody would see less.
pub const LOOSE_FRACTION: f32 = 0.008;
/// The bounds of those two, in m.
pub const MAX_LOOSE_DEFLECTION: [f32; 2] = [0.003, 0.012];
/// A contact is wholly loose when its bodies' relative spin times its tolerance is this, in m/s.
/// That is 0.2 rad/s for a crate. Small and thin bodies tremble faster, and need more.
pub const TIPPING_SPEED: f32 = 1.5e-4;
/// A joint that swings this fast is wholly loose, in rad/s. The crack of a whip is soon over.
pub const WHIP_SPEED: f32 = 20.0;
/// What the deflections of an island's contacts may add up to, whatever their tolerances. It is the
/// least of a length in m, a fraction of a body's radius, and a fraction of what would topple the
/// body.
pub const MAX_SAG: [f32; 3] = [0.003, 0.024, 0.2];
/// With this many loaded constraints, a pile, a stack of faces or a net has half of the most
/// widening. At 5000, a flat pyramid of 100 rows is soft enough to buckle...
pub const LARGE_PILE: f32 = 1000.0;
pub const LARGE_STACK: f32 = 20_000.0;
pub const LARGE_NET: f32 = 2000.0;
/// ...which makes the tolerances of contacts and of joints up to this many times as wide.
pub const MAX_WIDENING: [f32; 2] = [12.0, 30.0];
/// A contact churns if its bodies' relative spin is above this, in rad/s. With so many that are
/// loaded, a pile's tolerances are halfway to being so many times wider still.
pub const CHURN_SPIN: f32 = 0.5;
pub const LARGE_CHURN: f32 = 200.0;
pub const MAX_CHURN_WIDENING: f32 = 4.0;
/// How far an impact may deflect a constraint in one step, or bounce early, in tolerances.
pub const IMPACT_TOLERANCE: f32 = 16.0;
/// That grows by as much again for so many bodies and constraints in the island.
pub const LARGE_ISLAND: f32 = 200.0;
/// The fraction by which the effective mass of a loaded contact may change in a substep, as a
/// slender body turns. The warm start was sized for the old mass.
pub const MAX_MASS_CHANGE: f32 = 0.3;
/// The tolerance of a joint's angles, in radians.
pub const ANGULAR_TOLERANCE: f32 = 0.004;
/// The most that a joint's arm should swing in a substep of the soft step, in radians. A pendulum's
/// energy oscillates by half this fraction. Core's `fallback::substeps` has another bound, for the
/// solvers of other engines.
pub const SOFT_STEP_MAX_SWING: f32 = 0.04;
/// That is this many times as much while contacts push the island, as they take far more energy.
pub const TOUCHING_SWING: f32 = 2.5;
/// The most that a jointed body should turn in a substep, about any axis, in radians.
pub const MAX_JOINTED_SPIN: f32 = 0.4;
/// The fraction of an island's energy that the damping of its joints may take in a second: in all
/// if it is free, and for each joint if it hangs or is driven.
pub const MAX_JOINT_LOSS: [f32; 3] = [0.004, 0.015, 0.2];
/// The first of those has doubled for an island of this many bodies and constraints, which is
/// cloth.
pub const CLOTH_SIZE: f32 = 3000.0;
/// The fraction of its energy that an island with nothing to drive it may gain in a step.
pub const MAX_GAIN: f32 = 0.01;
/// The contact points of a body that turns by more than this in a step may do work, in radians.
pub const STALE_TURN: f32 = 0.1;
/// An isolated mechanism that gains more than this in the most substeps allowed is unstable.
pub const MAX_CONSERVED_GAIN: f32 = 0.1;
/// After a jerk, such a mechanism gets back at most this fraction of its energy in a second. A
/// greater loss is no integration error, but what its joints took from the jerk.
pub const MAX_RESTORED: f32 = 0.3;
/// A step is taken again if it needed this many times its substeps.
pub const RETRY_FACTOR: f32 = 1.5;
/// An island's rate of substeps, once it is this many times what the island needs...
pub const RATE_HYSTERESIS: f32 = 1.2;
/// ...decays at this rate, in 1/s: in general, and for its joints.
pub const RATE_DECAY: [f32; 2] = [4.0, 1.0];
/// The joints' rate decays only after this long, in s. The loads on joints return at each swing,
/// and a rate that changed in time with that would change the energy.
pub const LONGEST_SWING: f32 = 1.2;
/// The general rate of an island with joints waits this long, in s. A load rings on a joint's
/// spring, and a rate that followed it would change the stiffness in time with that, and pump it.
pub const LONGEST_RINGING: f32 = 0.2;
/// A rate counts as a spike as far as it grows faster than this, in 1/s: in general, and for joints.
pub const RATE_RISE: [f32; 2] = [2.0, 0.6];
/// A mechanism of fewer bodies and joints than this cracks less like a whip, and its sustained rate
/// may grow faster in proportion.
pub const REGULAR_SIZE: f32 = 33.0;
/// A spike decays at these rates, in 1/s: in general, and for joints.
pub const SPIKE_DECAY: [f32; 2] = [40.0, 12.0];

/// A substep with a direct solve of a tree of joints costs as much as this many without. The second
/// figure holds once it is in use: the two methods differ in stiffness, and switching between them
/// in time with a bounce would keep that going.
pub const DIRECT_COST: [f32; 2] = [10.0, 3.0];
/// Joints that need more than `max_substeps` may cost this many times as much. No direct solve may
/// cost more times a tree's, either.
pub const MAX_DIRECT_COST: f32 = 32.0;
/// An island with a new or drifted joint is solved directly if that costs under this many times a tree.
pub const PREFERRED_DIRECT_COST: f32 = 3.0;
/// In a direct solve, the joints' springs are tuned to this many times the mechanism's mass.
pub const DIRECT_STIFFNESS: f64 = 4.0;
/// A mechanism with a machine is this many times stiffer still. Gears multiply forces, so its weight
/// says little about its loads.
pub const MACHINE_STIFFNESS: f64 = 256.0;
/// The drift of a machine that the position correction leaves, in m or radians.
pub const MACHINE_SLOP: f64 = 2e-5;
/// A machine holds on to its rate of substeps up to this, and lets it decay only so slowly, in 1/s.
/// A rate that changed in time with a cart's laps would change its energy.
pub const MAX_HELD_RATE: f32 = 32.0;
pub const HELD_RATE_DECAY: f32 = 0.1;
/// The most steps of Newton's method in a direct solve. One is enough unless a limit, a motor or
/// friction begins or ceases to hold.
pub const NEWTON_ITERATIONS: usize = 24;

/// The bounds of the contact margin, in m. Between them it is a quarter of the collider's
/// thickness. The least is above the separation at which touching ends.
pub const CONTACT_MARGINS: [f32; 2] = [0.006, 0.02];
/// The most that spin adds to the speculative distance, in m. The solver takes a corner's arc for a
/// line, so from farther off it would stop corners that miss.
pub const MAX_SPIN_MARGIN: f32 = 0.1;
/// A collider is checked against a kinematic one once it has sunk in by this fraction of its half
/// thickness. No inner sphere touches before that.
pub const CONTAINED_DEPTH: f32 = 0.25;
/// A rider that would creep on a turntable more slowly than this is left to, in m/s.
pub const MIN_CHORD_SPEED: f32 = 1e-4;
/// A manifold is reused until its bodies have moved this fraction of the contact margin relative to
/// each other.
pub const MANIFOLD_REUSE: f32 = 0.2;
/// Between thick, rigid colliders that grows to this fraction of the lesser half thickness...
pub const THICK_REUSE: f32 = 0.06;
/// ...and at most this, in m. Colliders that are 1 cm apart must not touch.
pub const MAX_REUSE: f32 = 0.009;
/// The fraction of the margin for one on which a body rocks. Its lag widens the swing, but only while that is far too slow
/// to keep the body awake.
pub const ROCKING_REUSE: f32 = 0.01;
/// A kinematic body that misses its predicted translation by less than this fraction has only been rounded.
pub const PATH_TOLERANCE: f32 = 1e-5;
/// Friction acts at the weighted centre of a manifold's points. A point's weight falls to zero when
/// its separation is this much more than the least, in m.
pub const FRICTION_FALLOFF: f32 = 0.01;
/// A new manifold takes the last one's warm start if the cosine between their normals is above
/// this.
pub const WARM_START_COSINE: f32 = 0.9;

/// A collider's fat AABB is wider than the collider by this many contact margins...
pub const FAT_MARGINS: f32 = 2.5;
/// ...and long enough for this many steps of its motion, so that it seldom has to move.
pub const FAT_STEPS: f32 = 4.0;

/// Small islands are solved together up to this many bodies and constraints, which stay in the
/// processor's cache through all their substeps.
pub const BATCH_SIZE: usize = 1500;
/// A batch may be cut as small as this, to give every thread some.
pub const MIN_BATCH_SIZE: usize = 100;
/// A world with fewer awake colliders and fewer active pairs steps on the calling thread: a hand-off
/// would cost more.
pub const MIN_PARALLEL_COLLIDERS: usize = 64;
pub const MIN_PARALLEL_PAIRS: usize = 256;
/// The fewest bodies, contacts or joints that are worth handing to another thread.
pub const GRAIN: usize = 128;
/// The same for the solver's bundles.
pub const BUNDLE_GRAIN: usize = 4;
