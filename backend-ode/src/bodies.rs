//! Bodies, as the adapter keeps them between solves.

use educe::Educe;
use physics_core::glam::DVec3;
use physics_core::{
    BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, DBodyState, DPose, JointIndex, Pose,
    Velocity,
};
use smallvec::SmallVec;

use crate::colliders;
use crate::convert::{Frame, Twist, Wrench};
use crate::engine::EngineBody;
use crate::scene::Scene;
use crate::tuning::{CLOSED_ERROR, RUNAWAY_SPEED};
use crate::workarounds::energy::Ledger;
use crate::workarounds::split_impulses::Tear;

#[derive(Educe)]
#[educe(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Body {
    pub spec: BodySpec,
    /// The centre of mass and principal axes, which ODE needs a body's frame to be.
    pub frame: Frame,
    /// The game's origin, relative to `frame`.
    pub offset: Frame,
    /// The `frame` at which it was last known to have passed through nothing fixed.
    pub checked: Frame,
    pub twist: Twist,
    /// The game's forces in this step.
    pub load: Wrench,
    /// The angular acceleration that torques gave it in the last solve, in its principal axes.
    pub spin_up: DVec3,
    pub colliders: SmallVec<[ColliderIndex; 2]>,
    pub joints: SmallVec<[JointIndex; 2]>,
    /// Whether it is in the island that is being advanced.
    pub in_island: bool,
    /// Its body in ODE, during a solve.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub in_ode: Option<EngineBody>,
    /// Whether a contact pushed it in the last solve.
    pub pushed: bool,
    /// Whether a [split impulse](crate::workarounds::split_impulses) has moved it in this step, which keeps it awake.
    pub is_being_corrected: bool,
    /// Only during a step.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub ledger: Option<Ledger>,
    /// The energy that its island has [gained](crate::workarounds::energy), in J.
    pub surplus: f32,
}

impl Body {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    /// Whether it is too fast or not finite. ODE aborts on NaN, so such a body is left out of the rest of
    /// the step, and is reported as it is.
    pub fn has_run_away(&self) -> bool {
        let limit = DVec3::splat(RUNAWAY_SPEED);
        !(self.twist.linear.abs().cmple(limit) & self.twist.angular.abs().cmple(limit)).all()
            && self.is_dynamic()
    }

    /// Its frame at `time` into the substep. Dynamic bodies are always up to date, but a kinematic
    /// one is shared by islands, and moves only when they all have.
    pub fn frame_at(&self, time: f64) -> Frame {
        if self.spec.kind == BodyKind::Kinematic && time > 0.0 {
            self.frame.advanced(self.twist, time)
        } else {
            self.frame
        }
    }

    pub fn state(&self) -> DBodyState {
        DBodyState { pose: (self.frame * self.offset).pose(), velocity: self.twist.velocity() }
    }

    /// Its settings, and its state as seen from `origin`.
    pub fn seen_from(&self, origin: DVec3) -> (&BodySpec, BodyState) {
        (&self.spec, self.state().seen_from(origin))
    }

    pub fn set_origin(&mut self, origin: Frame) {
        self.frame = origin * self.offset.inverse();
        self.checked = self.frame;
    }

    pub fn set_spec(&mut self, spec: &BodySpec) {
        let origin = self.frame * self.offset;
        self.spec = *spec;
        self.offset = offset_of(spec);
        self.set_origin(origin);
    }
}

fn offset_of(spec: &BodySpec) -> Frame {
    Frame::from(Pose::new(spec.mass.center, spec.mass.principal_axes)).inverse()
}

pub fn insert(scene: &mut Scene, index: BodyIndex, spec: &BodySpec, state: &DBodyState) {
    let mut body = Body {
        spec: *spec,
        frame: Frame::default(),
        offset: offset_of(spec),
        checked: Frame::default(),
        twist: Twist::default(),
        load: Wrench::default(),
        spin_up: DVec3::ZERO,
        colliders: SmallVec::new(),
        joints: SmallVec::new(),
        in_island: false,
        in_ode: None,
        pushed: false,
        is_being_corrected: false,
        ledger: None,
        surplus: 0.0,
    };
    body.set_origin(state.pose.into());
    if body.is_dynamic() {
        scene.islands.insert(index);
    }
    scene.bodies.insert(index, body);
    if spec.kind != BodyKind::Fixed {
        set_velocity(scene, index, state.velocity);
    }
}

pub fn remove(scene: &mut Scene, index: BodyIndex) {
    scene.moving_kinematics.remove(&index);
    if scene.bodies.remove(index).is_dynamic() {
        scene.islands.remove(index);
    }
}

pub fn set_pose(scene: &mut Scene, index: BodyIndex, pose: DPose) {
    let body = &mut scene.bodies[index];
    // A kinematic body is put on its target after each step, which it missed by rounding.
    let shift = pose.centered().relative_to(&body.state().pose.seen_from(pose.position));
    if shift.position.length().max(shift.rotation.xyz().length()) > CLOSED_ERROR {
        body.joints.iter().for_each(|&joint| scene.joints[joint].tear = Tear::Suspected);
    }
    body.set_origin(pose.into());
    colliders::fit_bounds(scene, index, 0.0);
}

pub fn set_velocity(scene: &mut Scene, index: BodyIndex, velocity: Velocity) {
    let body = &mut scene.bodies[index];
    body.twist = velocity.into();
    if body.is_dynamic() || velocity == Velocity::ZERO {
        scene.moving_kinematics.remove(&index);
    } else {
        scene.moving_kinematics.insert(index);
    }
}
