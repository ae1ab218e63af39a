//! The set of rigid bodies.

use educe::Educe;
use glam::{DVec3, Mat3, Vec3};
use physics_core::fallback::prediction::{Extent, PredictedMotion};
use physics_core::fallback::substeps;
use physics_core::{
    BodyIndex, BodyKind, BodySpec, ColliderIndex, CowVec, DBodyState, DPose, DenseIndex, Load,
    LockedAxes, MassProperties, Slots, Velocity,
};
use smallvec::SmallVec;

use super::substep_history::SubstepHistory;
use crate::tuning::{CONTACT_MARGINS, MIN_INERTIA_RATIO};

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Body {
    pub state: DBodyState,
    /// The centre of mass in the world. It is what the solver moves; the origin follows it.
    pub center: DVec3,
    pub spec: BodySpec,
    /// The game's load for this step.
    pub force: Vec3,
    pub torque: Vec3,
    /// Of its colliders, about the centre of mass.
    pub extent: Extent,
    /// No collider of the body is thinner.
    pub half_thickness: f32,
    /// The longest arm from the centre of mass to a joint. It is reset when the last joint goes.
    pub joint_arm: f32,
    pub joint_count: u32,
    pub colliders: SmallVec<[ColliderIndex; 2]>,
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    #[inline]
    pub fn acceleration(&self, gravity: Vec3) -> Vec3 {
        if !self.is_dynamic() {
            return Vec3::ZERO;
        }
        let fall = self.spec.unlocked(gravity * self.spec.gravity_scale);
        if self.force == Vec3::ZERO { fall } else { fall + self.spec.inverse_mass() * self.force }
    }

    /// The principal moments of inertia. One that is tiny beside another, or beside the inertia
    /// about a joint, is raised: an `f32` could not tell it from rounding.
    #[inline]
    pub fn moments(&self) -> Vec3 {
        let MassProperties { mass, principal_inertia: moments, .. } = self.spec.mass;
        let greatest = moments.max_element().max(mass * self.joint_arm * self.joint_arm);
        moments.max(Vec3::splat(MIN_INERTIA_RATIO * greatest))
    }

    /// Whether the body has gyroscopic motion, since its inertia changes as it rotates. A cube's
    /// moments differ only by rounding, and a locked axis cancels the gyroscopic torque.
    #[inline]
    pub fn tumbles(&self) -> bool {
        let moments = self.moments();
        self.is_dynamic()
            && !self.spec.locked_axes.intersects(LockedAxes::ROTATION)
            && moments.max_element() > moments.min_element() * (1.0 + 1e-5)
    }

    #[inline]
    pub fn inverse_inertia(&self) -> Mat3 {
        let mut spec = self.spec;
        spec.mass.principal_inertia = self.moments();
        spec.inverse_inertia(self.state.pose.rotation)
    }

    /// How the body will move in a step of `dt`, if nothing is in its way.
    #[inline]
    pub fn predict_motion(&self, gravity: Vec3, dt: f32) -> PredictedMotion {
        let (acceleration, margin) = (self.acceleration(gravity), 0.5 * CONTACT_MARGINS[1]);
        let Velocity { linear, angular } = self.state.velocity;
        PredictedMotion::new(linear, acceleration, self.angular_bound(angular * dt), margin, dt)
    }

    /// The most that a `turn` from its present pose advances its surface.
    #[inline]
    pub fn angular_bound(&self, turn: Vec3) -> f32 {
        self.extent.angular_bound(self.state.pose.inverse_transform_vector(turn))
    }

    /// How far the body's contacts and joints may deflect. Its joint arms count as part of its size.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        let radius = self.spec.bounding_radius.max(self.joint_arm);
        substeps::tolerance(if radius > 0.0 { radius } else { f32::MAX }, self.half_thickness)
    }
}

/// A body's motion in the last step, and that predicted for the next. The narrow phase reads it for
/// every pair, so it is kept apart from [`Body`] to stay in cache.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StepMotion {
    pub last: PredictedMotion,
    pub next: PredictedMotion,
}

/// What a body does in a step.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Activity {
    /// Fixed, or kinematic and at rest.
    Stationary,
    /// Kinematic, and moving.
    Kinematic,
    Asleep,
    Awake,
}

impl Activity {
    #[inline]
    pub fn moves(self) -> bool {
        matches!(self, Self::Kinematic | Self::Awake)
    }
}

#[derive(Default, Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bodies {
    pub all: Slots<BodyIndex, Body>,
    pub motions: CowVec<StepMotion>,
    pub activity: Vec<Activity>,
    /// Whether each body may sleep, and the last step left it slow enough to.
    pub is_resting: Vec<bool>,
    /// Where each body was last known to have passed through nothing fixed. A kinematic one has its
    /// pose at the start of the last step.
    pub checked_poses: CowVec<DPose>,
    /// Each body has a copy of its island's, which so survives merges and splits.
    pub substeps: CowVec<SubstepHistory>,
    /// The bodies whose predicted motion the game has made stale. Some may have been removed.
    pub disturbed: Vec<BodyIndex>,
    /// How many have a dominance other than zero. With none, no island is searched for one.
    pub ranked_count: usize,
    /// The gravity and the `dt` that the motions were predicted for.
    pub predicted_for: (Vec3, f32),
}

impl Bodies {
    pub fn insert(&mut self, index: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        let body = self.all.insert_with(index, || Body {
            state: *state,
            center: state.pose.transform_point(spec.mass.center),
            spec: *spec,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            extent: Extent::default(),
            half_thickness: f32::MAX,
            joint_arm: 0.0,
            joint_count: 0,
            colliders: SmallVec::new(),
        });
        let count = self.motions.len().max(index.slot() + 1);
        self.motions.grow(count, StepMotion::default);
        self.activity.resize(count, Activity::Stationary);
        self.is_resting.resize(count, false);
        self.checked_poses.grow(count, DPose::default);
        self.checked_poses[index.slot()] = state.pose;
        self.substeps.grow(count, SubstepHistory::default);
        self.substeps[index.slot()] = SubstepHistory::default();
        if body.is_dynamic() {
            self.activity[index.slot()] = Activity::Awake;
        }
        self.ranked_count += usize::from(spec.dominance != 0);
    }

    pub fn remove(&mut self, index: BodyIndex) {
        self.motions[index.slot()] = StepMotion::default();
        self.activity[index.slot()] = Activity::Stationary;
        self.ranked_count -= usize::from(self.all[index].spec.dominance != 0);
        self.all.discard(index);
    }

    /// Notes that the game has changed a body or its joints.
    pub fn jerk(&mut self, index: BodyIndex) {
        if self.all[index].joint_count > 0 {
            self.substeps[index.slot()].is_jerked = true;
        }
    }

    /// Stops a body whose island has fallen asleep.
    pub fn sleep(&mut self, index: BodyIndex) {
        self.all[index].state.velocity = Velocity::ZERO;
        self.motions[index.slot()] = StepMotion::default();
        self.activity[index.slot()] = Activity::Asleep;
    }

    pub fn apply_loads(&mut self, loads: &[Load]) {
        for load in loads {
            let body = &mut self.all[load.body];
            (body.force, body.torque) = (load.force, load.torque);
            self.disturbed.push(load.body);
        }
    }

    pub fn clear_loads(&mut self, loads: &[Load]) {
        for load in loads {
            let body = &mut self.all[load.body];
            (body.force, body.torque) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    /// A search for contacts starts from the dynamic body, since a fixed one may be a whole level.
    pub fn dynamic_first(&self, [one, other]: [BodyIndex; 2]) -> [BodyIndex; 2] {
        if self.all[one].is_dynamic() { [one, other] } else { [other, one] }
    }
}
