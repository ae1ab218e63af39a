//! Every tuning constant, with its unit and its reason.

/// The stiffness of a contact between dynamic bodies, in cycles per substep. At 0.18 one pass is
/// too little to damp the swaying of a large pyramid.
pub const CONTACT_FREQUENCY: f32 = 0.16;
/// The same against what does not give way, so that a pile cannot press a body through the floor.
pub const ANCHORED_CONTACT_FREQUENCY: f32 = 0.25;
/// Far over critical, so that a contact does not ring.
pub const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// The stiffness of a joint, in cycles per substep. Any stiffer, and the slow stretching of a long
/// chain, which one pass hardly sees, would grow from swing to swing.
pub const JOINT_FREQUENCY: f32 = 0.25;
/// Over critical, so that a chain does not ring.
pub const JOINT_DAMPING_RATIO: f32 = 2.0;
/// The bodies carry the warm start for this many substeps. Its rounding acts as a steady force, and
/// any longer would show in the momentum.
pub const WARM_START_INTERVAL: usize = 8;
/// A contact takes a body's inverse inertia anew once turning may have changed it by this share.
pub const STALE_INERTIA: f32 = 0.1;
/// The arms of a contact are joined anew once their ends are this many tolerances apart.
pub const SPAN_TOLERANCE: f32 = 10.0;
/// The least moment of inertia, as a share of a body's greatest about its centre or a joint.
pub const LEAST_MOMENT: f32 = 2e-5;
/// The most that locked axes multiply the mass at a contact by. A body that can only turn has none
/// but rounding to stop a push through its axis, and would be spun away.
pub const MAX_CONFINEMENT: f32 = 1000.0;
/// The share by which a joint gives way if a body has locked axes. Some of its rows can then move
/// next to nothing, and would answer an error with a boundless impulse.
pub const CONFINED_GIVE: f32 = 1e-3;

/// A kinematic body pushes with at most this many times the force that would carry an island, and
/// bring it to its own speed in 1/60 s.
pub const CRUSH_FACTOR: f32 = 10.0;

/// How fast the position correction mends drift, in 1/s: half of it in 1/60 s.
pub const CORRECTION_RATE: f32 = 30.0;
/// The fastest that overlapping bodies are pushed apart, in m/s.
pub const MAX_PUSH_SPEED: f32 = 3.0;
/// The fastest that the position correction closes a joint, in m/s or rad/s.
pub const MAX_MEND_SPEED: f32 = 30.0;
/// The drift of a joint that the correction leaves, in tolerances: when joints are solved one by
/// one, which only hands a light body's drift from one joint to the next, and in a direct solve.
pub const JOINT_SLOP: [f32; 2] = [4.0, 0.05];
/// A joint on a body that a contact presses drifts all the time. It is closed by a direct solve only
/// beyond this many tolerances.
pub const PRESSED_JOINT_SLOP: f32 = 12.0;
/// How fast drift creeps into the spring of a contact and of a joint, in tolerances per second.
/// Along a chain it adds up.
pub const CREEP_RATES: [f32; 2] = [15.0, 2.0];
/// The most of it that the spring holds at once, in tolerances.
pub const MAX_CREEP: f32 = 0.25;

/// A patch that opens or closes faster than this has its points solved all at once, in m/s.
/// Nothing slower bounces.
pub const IMPACT_SPEED: f32 = 0.1;
/// A hit bounces when it is this many substeps from closing.
pub const IMPACT_LOOKAHEAD: f32 = 1.25;
/// A round of impacts ends when no speed is wrong by this share of its fastest hit...
pub const IMPACT_RESIDUAL: f32 = 0.005;
/// ...or after this many passes. Where the striker is `r` times as heavy as a body that something
/// holds, each leaves `r / (1 + r)` of what the bounce lacks.
pub const IMPACT_PASSES: usize = 128;
/// What large islands get of those passes falls with their size, of which this is the scale.
pub const IMPACT_BUDGET: usize = 1 << 18;
/// A hit that does not bounce has a round of impacts too, if it is faster than this, in m/s...
pub const HARD_HIT: f32 = 1.0;
/// ...of this many passes, if its island can afford them.
pub const INELASTIC_PASSES: usize = 8;
/// A contact holds in an impact if its load alone would part its bodies at this, in m/s².
pub const LEAST_SUPPORT: f32 = 1.0;
/// A joint this near a limit is held by it in an impact, in m or radians.
pub const LIMIT_SLACK: f32 = 0.01;

/// How far a loose constraint may deflect, in tolerances and in m.
pub const LOOSE_TOLERANCE: f32 = 10.0;
pub const MAX_LOOSE_DEFLECTION: f32 = 0.003;
/// A joint that swings this fast is wholly loose, in rad/s. The crack of a whip is soon over.
pub const WHIP_SPEED: f32 = 20.0;
/// What the deflections of an island's contacts may add up to, whatever their tolerances. It is the
/// least of a length in m, a share of a body's radius, and a share of what would topple the body.
pub const MAX_SAG: [f32; 3] = [0.003, 0.024, 0.2];
/// With this many loaded constraints, a pile, a stack of faces or a net has half of its widening...
pub const PILE_CROWD: f32 = 1000.0;
pub const STACK_CROWD: f32 = 5000.0;
pub const NET_CROWD: f32 = 2000.0;
/// ...which makes the tolerances of contacts and of joints up to this many times as wide.
pub const MAX_WIDENING: [f32; 2] = [12.0, 30.0];
/// How far a hit may drive a constraint in one step, or bounce early, in tolerances.
pub const IMPACT_TOLERANCE: f32 = 16.0;
/// That grows by as much again for so many bodies and constraints in the island.
pub const IMPACT_CROWD: f32 = 200.0;
/// The share by which the effective mass of a loaded contact may change in a substep, as a slender
/// body turns. The warm start was sized for the old mass.
pub const MAX_MASS_CHANGE: f32 = 0.3;
/// The tolerance of a joint's angles, in radians.
pub const ANGULAR_TOLERANCE: f32 = 0.004;
/// The most that a joint's arm should swing in a substep, in radians. The energy of a pendulum
/// swings by half as great a share.
pub const MAX_SWING: f32 = 0.04;
/// The most that a jointed body should turn in a substep, about any axis, in radians.
pub const MAX_JOINTED_TURN: f32 = 0.4;
/// The share of an island's energy that the damping of its joints may take in a second: in all if it
/// is free, and for each joint if it hangs or is driven.
pub const MAX_JOINT_LOSS: [f32; 3] = [0.004, 0.015, 0.2];
/// The first has doubled for an island of this many bodies and constraints, which is cloth.
pub const LOSS_CROWD: f32 = 3000.0;
/// The share of its energy that an island with joints and nothing to drive it may gain in a step.
pub const MAX_GAIN: f32 = 0.01;
/// The same over any number of steps. It leaves room for the swings of a symplectic integrator.
pub const MAX_SURPLUS: f32 = 0.025;
/// An isolated mechanism gets back at most this share of its energy in a second. Any more is no
/// drift, but what its joints took from a jerk.
pub const MAX_REFUND: f32 = 0.3;
/// A step is taken again if it needed this many times its substeps.
pub const RETRY_FACTOR: f32 = 1.5;
/// The rate of an island that has this many times what it needs...
pub const RATE_SLACK: f32 = 1.2;
/// ...decays at this rate, in 1/s: in general, and for its joints.
pub const RATE_DECAY: [f32; 2] = [4.0, 1.0];
/// The second waits for this long, in s. The loads on joints return at each swing, and a rate that
/// changed in time with that would change its energy.
pub const LONGEST_SWING: f32 = 1.2;
/// A need counts as a spike as far as it grows faster than this, in 1/s.
pub const RATE_RISE: f32 = 2.0;
/// A mechanism of fewer bodies and joints than this cannot crack like a whip, and its need may grow
/// faster in proportion.
pub const REGULAR_SIZE: f32 = 10.0;
/// A spike decays at these rates, in 1/s.
pub const SPIKE_DECAY: [f32; 2] = [40.0, 8.0];

/// A substep with a direct solve of a tree of joints costs as much as this many without.
/// It counts for less once it is in use: the two differ in stiffness, and changing between them in
/// time with a bounce would keep that going.
pub const DIRECT_COST: [f32; 2] = [10.0, 3.0];
/// Joints that the most substeps cannot hold may cost this many times those, and no direct solve
/// costs more times a tree's.
pub const MOST_DIRECT_COST: f32 = 32.0;
/// An island with a new or drifted joint is solved directly if that costs under this many times a tree.
pub const PREFERRED_DIRECT_COST: f32 = 3.0;
/// In a direct solve, the joints' springs are tuned to this many times the mechanism's mass.
pub const DIRECT_STIFFNESS: f64 = 4.0;
/// The most steps of Newton's method in a direct solve. One is enough unless a limit, a motor or
/// friction begins or ceases to hold.
pub const NEWTON_ITERATIONS: usize = 24;

/// A contact is solved from when it is this close, in m: between these, half of the collider's
/// half thickness. The least is above the gap at which touching ends.
pub const MARGINS: [f32; 2] = [0.006, 0.02];
/// The most that spinning widens the margin, in m. The solver takes a corner's arc for a line, so
/// from farther off it would stop corners that miss.
pub const MAX_SPIN_MARGIN: f32 = 0.1;
/// A patch is kept until its bodies have moved against each other by this share of the margin.
pub const REUSE_SHARE: f32 = 0.2;
/// Friction acts at the middle of a patch's points, and one that is this much farther apart than
/// the nearest counts for nothing, in m.
pub const FRICTION_FALLOFF: f32 = 0.01;
/// A new patch inherits the forces of the last if the cosine between their normals is above this.
pub const INHERIT_COSINE: f32 = 0.9;

/// A sweep stops a collider that has got this deep into something, as a share of its half
/// thickness. It may go twice as deep, which still leaves its middle on the near side.
pub const SWEEP_DEPTH: f32 = 0.25;
/// The most strides of a sweep past one collider. A body that needs more loses the rest of its step.
pub const MAX_STRIDES: usize = 400;

/// A collider's box in the tree is wider than it needs by this many margins...
pub const FAT_MARGINS: f32 = 2.5;
/// ...and long enough for this many steps of its motion, so that it seldom has to move.
pub const FAT_STEPS: f32 = 4.0;

/// Small islands are solved together up to this many bodies and constraints, which stay in the
/// processor's cache through all their substeps.
pub const BATCH_SIZE: usize = 1500;
/// For the sake of threads they may be as few as this.
pub const LEAST_BATCH_SIZE: usize = 100;
/// A world with fewer awake bodies steps on the calling thread: a hand-off would cost more.
pub const MIN_PARALLEL_BODIES: usize = 64;
/// The fewest bodies, contacts or joints that are worth handing to another thread.
pub const GRAIN: usize = 128;
/// Likewise for the solver's bundles.
pub const BUNDLE_GRAIN: usize = 4;
