//! The substeps that a joint needs in another engine's solver, of which only the result can be seen.

use glam::Vec3;

use super::{MAX_SWING, Rate, STANDARD_GRAVITY, for_load, tolerance};
use crate::{BodyKind, BodySpec, BodyState, JointAxis, JointSpec, Pose};

/// The most phase that a body's transverse oscillation under tension may gain in a substep, in
/// radians. Beyond two it grows without bound.
pub(crate) const MAX_PHASE: f32 = 0.7;

/// The error in a position that rounding may leave, as a fraction of its greatest coordinate.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A request stands until less than this fraction of it is needed, since each change of rate moves a
/// joint's equilibrium and sets it ringing.
const HYSTERESIS: f32 = 0.6;

/// A request then decays with this time constant, in s, since a load is likely to come back.
const DECAY_TIME: f32 = 0.5;

/// How well a joint holds, and how fast it moves.
#[derive(Clone, Copy, Debug)]
pub struct JointStatus {
    /// Its position error on its locked axes, or as a rod or rope, in m. Angles count at `radius`.
    pub error: f32,
    /// The bounding radius of its smaller dynamic body, in m.
    pub radius: f32,
    /// Its error over what its load allows.
    pub overload: f32,
    /// How fast the arms from its bodies' centres of mass turn, in rad/s.
    pub swing_speed: f32,
    /// The frequency at which its tension makes a body oscillate across its arm, in rad/s. A force
    /// `F` on an arm `r` is a geometric stiffness `F r`, so `ω² = F r / I`.
    pub frequency: f32,
}

impl JointStatus {
    /// The status of a joint that bears this `force`, in N. A side is a body, or `None` for the
    /// world.
    pub fn new(spec: &JointSpec, sides: [Option<(&BodySpec, BodyState)>; 2], force: f32) -> Self {
        let coordinates =
            spec.coordinates(sides.map(|side| side.map_or(Pose::IDENTITY, |it| it.1.pose)));
        let (mut radius, mut mass, mut swing_speed, mut frequency) =
            (f32::MAX, f32::MAX, 0.0_f32, 0.0_f32);
        for (side, frame) in sides.into_iter().zip(coordinates.frames) {
            let Some((body, state)) = side.filter(|it| it.0.kind == BodyKind::Dynamic) else {
                continue;
            };
            let arm = frame.position - state.pose.transform_point(body.mass.center);
            let along = arm.normalize_or_zero();
            let inverse_inertia = body.inverse_inertia(state.pose.rotation);
            let across = Vec3::AXES.map(|axis| axis.cross(along));
            let compliance: f32 = across.iter().map(|&it| it.dot(inverse_inertia * it)).sum();
            (radius, mass) = (radius.min(body.bounding_radius), mass.min(body.mass.mass));
            swing_speed = swing_speed.max(state.velocity.angular.cross(along).length());
            frequency = frequency.max((force * arm.length() * compliance).sqrt());
        }

        let errors = spec.freedoms.iter().filter_map(|(axis, freedom)| {
            let limits = freedom.limits.filter(|limits| limits.spring.is_none())?;
            (freedom.is_locked() || axis == JointAxis::Distance).then(|| {
                let position = coordinates.position(axis);
                let excess = (limits.lower - position).max(position - limits.upper);
                excess * if axis.is_angular() { radius } else { 1.0 }
            })
        });
        let error = errors.fold(0.0, f32::max);
        let rounding = ROUNDING * coordinates.frames[1].position.abs().max_element();
        let load_ratio = force / (mass * STANDARD_GRAVITY);
        let factor = for_load(error, tolerance(radius, radius).max(rounding), load_ratio);
        Self { error, radius, overload: factor * factor, swing_speed, frequency }
    }

    /// The substeps in 1/60 s that resolve its swing and its oscillation.
    pub fn motion_rate(&self) -> f32 {
        let per_second = (self.swing_speed / MAX_SWING).max(self.frequency / MAX_PHASE);
        per_second * Rate::BASE.period() * Rate::BASE.get()
    }
}

/// The substeps in 1/60 s that a joint or its island requests, from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SubstepRequest {
    /// To keep it closed under its load.
    pub load: f32,
    /// To follow its motion.
    pub motion: f32,
}

impl SubstepRequest {
    /// The greatest of each kind among `requests`.
    pub fn greatest(requests: impl Iterator<Item = Self>) -> Self {
        let max =
            |a: Self, b: Self| Self { load: a.load.max(b.load), motion: a.motion.max(b.motion) };
        requests.fold(Self::default(), max)
    }

    /// The request after a step of `dt`, if this much is `needed` now. It rises at once.
    #[must_use]
    pub fn updated(self, needed: Self, dt: f32, max_substeps: usize) -> Self {
        let update = |last: f32, needed: f32| {
            let kept =
                if needed < HYSTERESIS * last { DECAY_TIME / (DECAY_TIME + dt) } else { 1.0 };
            (last * kept).max(needed).min(max_substeps as f32)
        };
        Self { load: update(self.load, needed.load), motion: update(self.motion, needed.motion) }
    }

    /// The rate that meets it.
    pub fn rate(self, max_substeps: usize) -> Rate {
        Rate::at_least(self.load.max(self.motion), max_substeps)
    }
}
