//! How many substeps an island needs.
//!
//! An iterative solver holds a constraint like a spring that is tuned to the lighter of its two
//! bodies. One that bears `n` times that body's weight, its *load ratio*, deflects `n` times as
//! far, and at `k` times the rate of substeps it deflects `1 / k²` as far. So each constraint
//! requests the rate that keeps it within a tolerance, and its island gets a [`Rate`].
//!
//! A rate is in substeps per unit of time, and not per step. So the length of a step changes
//! neither how stiff a scene is nor what a second of it costs.

mod joint;

pub(crate) use joint::MAX_PHASE;
pub use joint::{JointStatus, SubstepRequest};

/// The acceleration that turns a mass into the weight of a load ratio, in m/s².
pub const STANDARD_GRAVITY: f32 = 9.81;

/// How many substeps an island takes in 1/60 s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate(u32);

impl Rate {
    /// The rate of an island with no heavy load and no fast swing.
    pub const BASE: Self = Self(4);

    /// The lowest rate of at least `wanted` substeps in 1/60 s, within `max_substeps`.
    ///
    /// There are four rates to each doubling, so that islands can be solved together.
    pub fn at_least(wanted: f32, max_substeps: usize) -> Self {
        let wanted = (wanted.min(max_substeps as f32).ceil() as u32).max(Self::BASE.0);
        Self(wanted.next_multiple_of(1 << (wanted.ilog2() - 2)).min(max_substeps as u32))
    }

    /// The same with a rate for each whole number, for an island that is solved alone.
    pub fn just_above(wanted: f32, max_substeps: usize) -> Self {
        Self((wanted.ceil() as u32).max(Self::BASE.0).min(max_substeps as u32))
    }

    /// Substeps in 1/60 s.
    pub fn get(self) -> f32 {
        self.0 as f32
    }

    /// The time from one substep to the next, in s.
    pub fn period(self) -> f32 {
        1.0 / (60.0 * self.get())
    }

    /// How many substeps a step of `dt` takes. They may be a little longer than the period, so
    /// that a frame that is slightly late costs no more.
    pub fn substeps(self, dt: f32) -> usize {
        ((dt / self.period() - 0.1).ceil() as usize).max(1)
    }
}

/// How far a constraint may deflect under a load ratio of 20, in m, on a body with this bounding
/// `radius` and `half_thickness`. It follows the body's size, or towers of small blocks would buckle.
pub fn tolerance(radius: f32, half_thickness: f32) -> f32 {
    (0.002 * radius).min(0.05 * half_thickness).min(0.00075)
}

/// The least fraction of its [`tolerance`] that a constraint is held to.
pub const TIGHTEST: f32 = 0.5;

/// By what factor the rate must rise for a constraint that deflects by `deflection`.
///
/// Deflections add up along the path of a load, and the load ratio says how long that may be. So
/// the `tolerance` is wider for a light load, and narrower for a heavy one.
pub fn for_load(deflection: f32, tolerance: f32, load_ratio: f32) -> f32 {
    let scale = 20.0 / load_ratio;
    let scale = if scale < 1.0 { scale.sqrt().max(TIGHTEST) } else { scale.min(4.0) };
    (deflection / (tolerance * scale)).sqrt()
}

/// The most that a joint's arm should swing in a substep, in radians.
pub const MAX_SWING: f32 = 0.05;
