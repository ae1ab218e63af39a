//! Every number of the vehicle model that was chosen rather than derived.

use glam::Vec3;

/// The iterations of the solver. It is warm started, so few are enough.
pub const PASSES: usize = 4;

/// How far a tyre rolls while its grip builds up, in m. Real ones take a few times as far, which
/// would let a parked car rock.
pub const RELAXATION_LENGTH: f32 = 0.15;
/// A tyre's damping over its stiffness, in s.
pub const TYRE_DAMPING_TIME: f32 = 0.02;
/// Slip is measured against the road's speed, but against no less than this, in m/s.
pub const LEAST_ROAD_SPEED: f32 = 1.0;
/// Well below this speed a tyre is anchored to the spot that it stands on, in m/s.
pub const STANDING_SPEED: f32 = 0.3;
/// The slip from which a tyre has only its sliding grip, unless its peak is near that.
pub const FULL_SLIP: f32 = 0.6;
/// The least share of its grip that a tyre keeps under any load.
pub const LEAST_GRIP: f32 = 0.3;

/// The share of its depth that a wheel is pushed out of its bump stop in a step...
pub const STOP_RECOVERY: f32 = 0.2;
/// ...at up to this speed, in m/s.
pub const MAX_STOP_SPEED: f32 = 1.0;
/// A wheel does not stand on a surface whose normal has a lesser cosine with the suspension.
pub const LEAST_SLOPE_COSINE: f32 = 0.2;
/// A sleeping vehicle wakes if the road under a wheel moves by this much, in m.
pub const WAKE_DISTANCE: f32 = 0.003;
/// Friction in a wheel's bearing stops a free wheel by this much, in rad/s².
pub const BEARING_DRAG: f32 = 1.0;

/// The clutch closes by itself between the idle speed and this share of the way to the top speed.
pub const CLUTCH_BITE: f32 = 0.3;
/// The clutch holds this many times the engine's peak torque.
pub const CLUTCH_RESERVE: f32 = 1.6;
/// An automatic gearbox changes down only if the engine then stays under this share of the speed
/// at which it changes up.
pub const DOWNSHIFT_MARGIN: f32 = 0.85;

/// Arcade: how many times their grip the tyres have.
pub const ARCADE_GRIP: f32 = 1.4;
/// Arcade: the share of the way up to the centre of mass at which tyres push the chassis.
pub const ARCADE_LEVER: f32 = 0.85;
/// Arcade: the share of the peak slip that traction control and anti-lock brakes allow. The rest of
/// the grip is left for steering.
pub const ARCADE_SLIP: f32 = 0.7;
/// Arcade: below this speed the brakes may lock, in m/s.
pub const ANTI_LOCK_SPEED: f32 = 1.5;
/// Arcade: a chassis that leans sideways by more than this sine is turned back...
pub const ARCADE_LEAN: f32 = 0.6;
/// ...as by a critically damped spring of this rate, in rad/s.
pub const ARCADE_RIGHTING: f32 = 8.0;

/// A chassis is neither turned back nor balanced if its locked axes leave it less than this share
/// of its inverse inertia about the roll axis. That would take a huge torque, and spin it about
/// another axis.
pub const LEAST_ROLL: f32 = 0.01;

/// A wheel whose road drops by more than this in a step looks again, in m. It looks this far aside,
/// which is across any seam that runs along or across the vehicle.
pub const CRACK_DEPTH: f32 = 0.01;
pub const CRACK_OFFSET: Vec3 = Vec3::new(0.004, 0.0, 0.007);
/// A wheel that moves by more than this share of its radius in a step looks back for a kerb...
pub const SKIPPING_TRAVEL: f32 = 0.5;
/// ...of at least this share of its radius in height.
pub const LEAST_KERB: f32 = 0.06;

/// A rider closes the gap to the right lean at this rate, in 1/s...
pub const LEAN_RATE: f32 = 4.0;
/// ...rolls no faster than this, in rad/s...
pub const MAX_ROLL_SPEED: f32 = 1.5;
/// ...and speeds the roll up by at most this much, in rad/s².
pub const ROLL_ACCELERATION: f32 = 5.0;
/// Well above this speed a rider steers by leaning, and well below it by the handlebar, in m/s.
pub const RIDING_SPEED: f32 = 3.0;
/// A rider corrects the rate of turn at this rate, in 1/s...
pub const STEERING_RATE: f32 = 15.0;
/// ...and takes a radian of steering to give this many times the weight times the wheelbase.
pub const STEERING_STIFFNESS: f32 = 4.0;
/// What error is left goes over this time, in s...
pub const TRIM_TIME: f32 = 0.3;
/// ...by up to this much steering, in radians.
pub const MAX_TRIM: f32 = 0.1;
/// A rider steers into a skid so as to end it at this rate, in 1/s.
pub const SKID_RECOVERY: f32 = 6.0;
/// A rider corners with at most this share of the tyres' grip.
pub const CORNERING_GRIP: f32 = 0.8;
/// In the hardest curve, this share of the usual slip is left for the throttle and the brakes.
pub const LEAST_SPARE_GRIP: f32 = 0.2;
/// A road whose normal has a lesser cosine with the vertical is a wall to a rider.
pub const WALL_COSINE: f32 = 0.3;

/// A tracked vehicle steers for at most this sideways acceleration, in m/s². More would spin it.
pub const TRACKED_CORNERING: f32 = 5.0;
