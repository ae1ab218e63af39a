//! Every tuning constant, with its unit and its reason.

/// Substeps in a step. Short steps of one iteration converge better than long ones of many
/// (Macklin et al., "Small Steps in Physics Simulation", 2019).
pub const SUBSTEPS: usize = 4;

/// The stiffness of a contact between dynamic bodies, in cycles per substep.
pub const CONTACT_FREQUENCY: f32 = 0.125;
/// The same against what does not give way, so that a pile cannot press a body through the floor.
pub const ANCHORED_CONTACT_FREQUENCY: f32 = 0.25;
/// Far over critical, so that a contact does not ring.
pub const CONTACT_DAMPING_RATIO: f32 = 10.0;
/// The fastest that overlapping bodies are pushed apart, in m/s.
pub const MAX_PUSH_SPEED: f32 = 3.0;
/// A patch that opens or closes faster than this has its points solved all at once, in m/s.
pub const IMPACT_SPEED: f32 = 0.1;
/// The most that locked axes multiply the mass at a contact by. A body that can only turn has none
/// but rounding to stop a push through its axis, and would be spun away.
pub const MAX_CONFINEMENT: f32 = 1000.0;
/// Passes over the points of one contact when it bounces, for when not all of them can push.
pub const BOUNCE_ITERATIONS: usize = 4;
/// A point this close to closed takes part in its contact's bounce, in m.
pub const BOUNCE_GAP: f32 = 1e-3;

/// An island with up to this many contacts and joints, in a step in which it is struck...
pub const STRUCK_ISLAND_LINKS: usize = 24;
/// ...is relaxed up to this many times in each substep.
pub const STRUCK_RELAX_PASSES: usize = 4;
/// One with joints may have this many, which is enough for a ragdoll on the ground...
pub const STRUCK_JOINTED_LINKS: usize = 48;
/// ...and gets at least this many substeps.
pub const STRUCK_JOINTED_SUBSTEPS: f32 = 8.0;
/// A blow is hard if it closes by this much in a step, in m.
pub const HARD_BLOW: f32 = 0.06;
/// A larger island with joints, up to a heap of this many links...
pub const HEAP_LINKS: usize = 1000;
/// ...gets this many substeps in a step with a hard blow.
pub const HEAP_SUBSTEPS: usize = 6;
/// The substeps in which elastic hits are passed on. A hit may come one of them early.
pub const RELAY_SUBSTEPS: f32 = 16.0;
/// The most passes over them in one substep. Each takes a hit at least one body farther.
pub const MAX_RELAYS: usize = 32;
/// A contact is a support if its load alone would give one of its bodies this, in m/s².
pub const SUPPORT_BURDEN: f32 = 1.0;
/// The passes in which a bounce reaches what holds the struck body. With a striker `r` times as
/// heavy as that, each leaves `r / (1 + r)` of what the bounce lacks.
pub const HELD_BOUNCE_PASSES: usize = 64;
/// The most relaxing passes before that, lest the blow throw the body clear of its support.
pub const HELD_RELAX_PASSES: usize = 24;
/// A joint this near a stop is held by it in that bounce, in m or radians.
pub const HELD_SLACK: f32 = 0.01;

/// An island with up to this many contacts and joints gets the substeps that they need.
pub const CAREFUL_LINKS: usize = 64;
/// The numbers of substeps to choose from. Few, so that islands share batches.
pub const SUBSTEP_LEVELS: [usize; 11] = [SUBSTEPS, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
/// A link whose load would accelerate its lighter body by less than this needs no more, in m/s².
pub const HARMLESS_BURDEN: f32 = 70.0;
/// Otherwise it may give by this much, in m...
pub const MAX_GIVE: f32 = 0.001;
/// ...and by this share of its lighter body's reach. A soft tower of small blocks would buckle.
pub const MAX_GIVE_SHARE: f32 = 0.002;
/// An island with more than this many times the substeps that it needs...
pub const DEMAND_SLACK: f32 = 1.5;
/// ...for this long, in s, without joints and with them...
pub const DEMAND_PATIENCE: [f32; 2] = [0.25, 1.5];
/// ...keeps this share of them from step to step.
pub const DEMAND_DECAY: f32 = 0.95;
/// How far a cube sinks into the floor for each time its own weight, at 60 Hz, in m.
pub const GIVE_PER_WEIGHT: f32 = 0.00035;
/// A new link that could give by more than this gets its substeps before it asks, in m.
pub const BRACED_GIVE: f32 = 0.004;
/// So does one between masses that differ by more than this.
pub const BRACED_RATIO: f32 = 9.0;
/// The most that a joint's lever should swing in a substep, in radians. The solver takes its arc
/// for a line, which costs a pendulum energy.
pub const MAX_SWING: f32 = 0.02;
/// The most substeps that swinging earns.
pub const MOST_SWING_SUBSTEPS: f32 = 32.0;

/// The stiffness of a joint, in cycles per substep. Any stiffer, and the slow stretching of a long
/// chain, which one pass hardly sees, would grow from swing to swing.
pub const JOINT_FREQUENCY: f32 = 0.25;
/// Over critical, so that a chain does not ring.
pub const JOINT_DAMPING_RATIO: f32 = 2.0;
/// The fastest that a joint is pulled back together, in m/s or rad/s.
pub const MAX_MEND_SPEED: f32 = 30.0;

/// A joint that is this far from where it should be is torn, in m or radians.
pub const TORN: f32 = 0.5;
/// The share by which a joint gives way if a body has locked axes. Some of its rows can then move
/// next to nothing, and would answer an error with a boundless impulse.
pub const CONFINED_GIVE: f32 = 1e-3;
/// A joint whose load needs less than this share of a body's inertia is left out of its
/// [strain](crate::strain). Each joint counts thrice, once for each axis.
pub const NOTICEABLE_STRAIN: f32 = 0.5;

/// A body's radius of gyration is taken to be at least this share of its arm to a joint. Any less,
/// and the slightest error there would spin it beyond what a substep can follow.
pub const LEAST_GYRATION: f32 = 0.03;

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
