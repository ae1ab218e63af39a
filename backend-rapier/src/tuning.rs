//! Rapier's settings and the adapter's constants.

use rapier3d::prelude::{FrictionModel, IntegrationParameters};

/// The substeps in a step. This is Rapier's default.
pub(crate) const SUBSTEPS: usize = 4;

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

/// The farthest that a fast body looks ahead, in m. Beyond it, Rapier's sweep alone guards it.
pub(crate) const MAX_LOOK_AHEAD: f32 = 20.0;

/// A path that clears a collider by more than this misses it, in m.
pub(crate) const MISS_DISTANCE: f32 = 0.001;

/// A kinematic body this close to where it should be is left there, in m.
pub(crate) const KINEMATIC_TOLERANCE: f32 = 1e-4;

/// The widest range of a hinge that Rapier is told of, in radians. It leaves a quarter turn past
/// either stop before Rapier takes the hinge to be at the other.
pub(crate) const MAX_HINGE_RANGE: f32 = std::f32::consts::PI;

/// The greatest `damping · dt`. Its exponential is still finite.
pub(crate) const MAX_DAMPING_EXPONENT: f32 = 60.0;

pub(crate) fn parameters() -> IntegrationParameters {
    IntegrationParameters {
        num_solver_iterations: SUBSTEPS,
        normalized_prediction_distance: PREDICTION_DISTANCE,
        normalized_allowed_linear_error: SWEEP_STANDOFF,
        // The default is a cap of 400 m/s.
        normalized_max_linear_velocity: f32::MAX,
        // The default model keeps no record of the friction that acted in a step.
        friction_model: FrictionModel::Coulomb,
        // Without it a motor falls short of its speed, and loaded joints stretch.
        warmstart_joints: true,
        ..IntegrationParameters::default()
    }
}
