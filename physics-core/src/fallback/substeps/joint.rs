//! The rule for a joint in another engine's solver, of which only the outcome can be seen.

use glam::Vec3;

use super::{MAX_SWING, Rate, STANDARD_GRAVITY, for_load, tolerance};
use crate::{BodyKind, BodySpec, BodyState, JointAxis, JointSpec, Pose};

/// The most phase that a body's quiver under tension may gain in a substep, in radians. Beyond two
/// it grows without bound.
const MAX_QUIVER: f32 = 0.7;

/// The error in a position that rounding may leave, as a fraction of its greatest coordinate.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A request stands until less than this fraction of it is needed, since each change of rate
/// moves a joint's equilibrium and sets it ringing...
const HYSTERESIS: f32 = 0.6;

/// ...and then fades in this time, in s, since a load that has just eased is likely to come back.
const FADING: f32 = 0.5;

/// How a joint is faring.
#[derive(Clone, Copy, Debug)]
pub struct JointReview {
    /// How far it is out on its locked axes, or as a rod or rope, in m. Angles count at `radius`.
    pub error: f32,
    /// The bounding radius of its smaller dynamic body, in m.
    pub radius: f32,
    /// Its error over what its load allows.
    pub overload: f32,
    /// How fast the arms from its bodies' centres of mass turn, in rad/s.
    pub swing: f32,
    /// The frequency at which its pull makes a body quiver across its arm, in rad/s. A pull `F` on
    /// an arm `r` is a geometric stiffness `F r`, so `ω² = F r / I`.
    pub quiver: f32,
}

impl JointReview {
    /// Of a joint that bears this `force`, in N. A side is a body, or `None` for the world.
    pub fn new(spec: &JointSpec, sides: [Option<(&BodySpec, BodyState)>; 2], force: f32) -> Self {
        let stance = spec.stance(sides.map(|side| side.map_or(Pose::IDENTITY, |it| it.1.pose)));
        let (mut radius, mut mass, mut swing, mut quiver) = (f32::MAX, f32::MAX, 0.0_f32, 0.0_f32);
        for (side, frame) in sides.into_iter().zip(stance.frames) {
            let Some((body, state)) = side.filter(|it| it.0.kind == BodyKind::Dynamic) else {
                continue;
            };
            let arm = frame.position - state.pose.transform_point(body.mass.center);
            let along = arm.normalize_or_zero();
            let inverse_inertia = body.inverse_inertia(state.pose.rotation);
            let across = Vec3::AXES.map(|axis| axis.cross(along));
            let compliance: f32 = across.iter().map(|&it| it.dot(inverse_inertia * it)).sum();
            (radius, mass) = (radius.min(body.reach), mass.min(body.mass.mass));
            swing = swing.max(state.velocity.angular.cross(along).length());
            quiver = quiver.max((force * arm.length() * compliance).sqrt());
        }

        let errors = spec.freedoms.iter().filter_map(|(axis, freedom)| {
            let limits = freedom.limits.filter(|limits| limits.spring.is_none())?;
            (freedom.is_locked() || axis == JointAxis::Distance).then(|| {
                let position = stance.position(axis);
                let excess = (limits.lower - position).max(position - limits.upper);
                excess * if axis.is_angular() { radius } else { 1.0 }
            })
        });
        let error = errors.fold(0.0, f32::max);
        let rounding = ROUNDING * stance.frames[1].position.abs().max_element();
        let load_ratio = force / (mass * STANDARD_GRAVITY);
        let factor = for_load(error, tolerance(radius, radius).max(rounding), load_ratio);
        Self { error, radius, overload: factor * factor, swing, quiver }
    }

    /// The substeps in 1/60 s that follow its swing and its quiver.
    pub fn motion_rate(&self) -> f32 {
        let per_second = (self.swing / MAX_SWING).max(self.quiver / MAX_QUIVER);
        per_second * Rate::BASE.period() * Rate::BASE.get()
    }
}

/// The substeps in 1/60 s that a joint or its island requests, from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointRequest {
    /// To keep it closed under its load.
    pub load: f32,
    /// To follow its motion.
    pub motion: f32,
}

impl JointRequest {
    /// The greater of each.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self { load: self.load.max(other.load), motion: self.motion.max(other.motion) }
    }

    /// The request after a step of `dt`, if this much is `needed` now. It rises at once.
    #[must_use]
    pub fn followed(self, needed: Self, dt: f32, max_substeps: usize) -> Self {
        let follow = |last: f32, needed: f32| {
            let kept = if needed < HYSTERESIS * last { FADING / (FADING + dt) } else { 1.0 };
            (last * kept).max(needed).min(max_substeps as f32)
        };
        Self { load: follow(self.load, needed.load), motion: follow(self.motion, needed.motion) }
    }

    /// The rate that meets it.
    pub fn rate(self, max_substeps: usize) -> Rate {
        Rate::at_least(self.load.max(self.motion), max_substeps)
    }
}
