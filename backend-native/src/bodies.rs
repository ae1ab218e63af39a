//! Bodies, and the game's changes to them.

use glam::{Mat3, Vec3};
use physics_core::fallback::substeps;
use physics_core::{
    BodyIndex, BodyKind, BodySpec, BodyState, ColliderIndex, DenseIndex, LockedAxes,
    MassProperties, Pose, Slots, Velocity,
};
use smallvec::SmallVec;

use crate::NativeBackend;
use crate::solver::Rates;
use crate::sweep::{Path, Stop};
use crate::tuning::{LEAST_MOMENT, MARGINS};
use crate::workers::Findings;

#[derive(Clone)]
pub struct Body {
    pub state: BodyState,
    /// The centre of mass in the world. It is what the solver moves; the origin follows it.
    pub center: Vec3,
    pub spec: BodySpec,
    /// The game's load for this step.
    pub force: Vec3,
    pub torque: Vec3,
    /// How far its surface can advance for each radian that it turns.
    pub swing: f32,
    /// No collider of it is thinner.
    pub half_thickness: f32,
    /// The longest arm to a joint that it has had since it last had none, and how many it has.
    pub lever: f32,
    pub joints: u32,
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
        let fall = Vec3::select(
            self.spec.locked_axes.translation(),
            Vec3::ZERO,
            gravity * self.spec.gravity_scale,
        );
        if self.force == Vec3::ZERO { fall } else { fall + self.spec.inverse_mass() * self.force }
    }

    /// Its principal moments of inertia. An `f32` cannot tell one from rounding if it is tiny
    /// beside another, or beside what the mass has about a joint, so such a moment is raised.
    #[inline]
    pub fn moments(&self) -> Vec3 {
        let MassProperties { mass, principal_inertia: moments, .. } = self.spec.mass;
        let greatest = moments.max_element().max(mass * self.lever * self.lever);
        moments.max(Vec3::splat(LEAST_MOMENT * greatest))
    }

    /// Whether its inertia changes as it turns. A cube's moments differ only by rounding, and a
    /// lock supplies the torque that would make a body precess.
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

    /// How far its contacts and joints may deflect. Its arms to joints count as part of it.
    #[inline]
    pub fn tolerance(&self) -> f32 {
        let radius = self.spec.reach.max(self.lever);
        substeps::tolerance(if radius > 0.0 { radius } else { f32::MAX }, self.half_thickness)
    }

    /// How it will move in a step of `dt`, if nothing is in its way.
    ///
    /// The contact margin takes up ordinary acceleration. Counting it here would have everything
    /// that slides along a floor dive into it.
    #[inline]
    pub fn foresee(&self, gravity: Vec3, dt: f32) -> Move {
        let fall = self.acceleration(gravity) * (0.5 * dt * dt);
        let beyond_margin = fall - fall.clamp_length_max(0.5 * MARGINS[1]);
        Move {
            shift: self.state.velocity.linear * dt + beyond_margin,
            swing: self.state.velocity.angular.length() * dt * self.swing,
        }
    }
}

/// A bound on how a body's surface moves in one step.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct Move {
    /// Of the centre of mass.
    pub shift: Vec3,
    /// The most that turning adds to it.
    pub swing: f32,
}

impl Move {
    /// The most that two surfaces move against each other.
    #[inline]
    pub fn against(&self, other: &Self) -> f32 {
        self.shift.distance(other.shift) + self.swing + other.swing
    }
}

/// What the stages that go over all pairs need of a body. It is kept apart so as to stay in cache.
#[derive(Clone, Copy, Default)]
pub struct Travel {
    pub last: Move,
    pub next: Move,
}

/// What a body does in a step.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Activity {
    /// It is fixed, or kinematic and at rest.
    #[default]
    Still,
    /// It is kinematic, and moves.
    Driven,
    Asleep,
    Awake,
}

impl Activity {
    #[inline]
    pub fn moves(self) -> bool {
        matches!(self, Self::Driven | Self::Awake)
    }
}

#[derive(Clone, Default)]
pub struct Bodies {
    pub all: Slots<BodyIndex, Body>,
    pub travel: Vec<Travel>,
    pub activity: Vec<Activity>,
    /// Whether the last step left it slow enough to sleep, and it may.
    pub is_resting: Vec<bool>,
    /// The substeps in 1/60 s that its island was last granted.
    pub rates: Vec<Rates>,
    /// Those whose next move is not the one that was foreseen. Some may have been removed.
    pub disturbed: Vec<BodyIndex>,
    /// Those that this step simulates, in order.
    pub awake: Vec<BodyIndex>,
    /// A bit for each body, to put them in order with. All are clear between steps.
    pub marks: Vec<u64>,
    /// Those that this step took far from their foreseen move.
    pub strays: Findings<Path>,
    pub stops: Vec<Stop>,
    pub fell_asleep: Vec<BodyIndex>,
    /// The gravity and length of the step that the next moves were foreseen for.
    pub foreseen: (Vec3, f32),
}

impl Bodies {
    /// Those of two bodies that are of a `wanted` kind.
    pub fn only(
        &self,
        bodies: [Option<BodyIndex>; 2],
        wanted: impl Fn(BodyKind) -> bool,
    ) -> [Option<BodyIndex>; 2] {
        bodies.map(|body| body.filter(|&body| wanted(self.all[body].spec.kind)))
    }

    pub fn dynamic(&self, bodies: [Option<BodyIndex>; 2]) -> [Option<BodyIndex>; 2] {
        self.only(bodies, |kind| kind == BodyKind::Dynamic)
    }

    pub fn movable(&self, bodies: [Option<BodyIndex>; 2]) -> [Option<BodyIndex>; 2] {
        self.only(bodies, |kind| kind != BodyKind::Fixed)
    }
}

impl NativeBackend {
    pub(crate) fn add_body(&mut self, index: BodyIndex, spec: &BodySpec, state: &BodyState) {
        let body = Body {
            state: *state,
            center: state.pose.transform_point(spec.mass.center),
            spec: *spec,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            swing: 0.0,
            half_thickness: f32::MAX,
            lever: 0.0,
            joints: 0,
            colliders: SmallVec::new(),
        };
        let bodies = &mut self.bodies;
        let count = bodies.travel.len().max(index.slot() + 1);
        bodies.travel.resize(count, Travel::default());
        bodies.activity.resize(count, Activity::Still);
        bodies.is_resting.resize(count, false);
        bodies.marks.resize(count.div_ceil(64), 0);
        bodies.rates.resize(count, Rates::default());
        bodies.rates[index.slot()] = Rates::default();
        if body.is_dynamic() {
            self.islands.insert(index);
            bodies.activity[index.slot()] = Activity::Awake;
        }
        bodies.all.insert(index, body);
        self.launch(index, state.velocity);
    }

    pub(crate) fn change_body(&mut self, index: BodyIndex, spec: &BodySpec) {
        let body = &mut self.bodies.all[index];
        let old = std::mem::replace(&mut body.spec, *spec);
        if old.mass.center != spec.mass.center {
            let swings = body
                .colliders
                .iter()
                .map(|&collider| self.colliders[collider].swing_about(spec.mass.center));
            body.swing = swings.fold(0.0, f32::max);
            let pose = body.state.pose;
            self.teleport(index, pose);
        }
    }

    pub(crate) fn drop_body(&mut self, index: BodyIndex) {
        if self.bodies.all.remove(index).is_dynamic() {
            self.islands.remove(index);
        }
        self.bodies.travel[index.slot()] = Travel::default();
        self.bodies.activity[index.slot()] = Activity::Still;
    }

    pub(crate) fn teleport(&mut self, index: BodyIndex, pose: Pose) {
        let body = &mut self.bodies.all[index];
        body.state.pose = pose;
        body.center = pose.transform_point(body.spec.mass.center);
        for collider in body.colliders.clone() {
            self.colliders[collider].follow(&self.bodies.all[index]);
            self.fit_proxy(collider);
            self.expire_contacts(collider);
        }
    }

    pub(crate) fn launch(&mut self, index: BodyIndex, velocity: Velocity) {
        let body = &mut self.bodies.all[index];
        body.state.velocity = velocity;
        if body.spec.kind == BodyKind::Fixed {
            return;
        }
        self.bodies.disturbed.push(index);
        if body.spec.kind == BodyKind::Kinematic {
            let moves = velocity != Velocity::ZERO;
            self.bodies.activity[index.slot()] =
                if moves { Activity::Driven } else { Activity::Still };
            if moves {
                self.rouse_contacts(index);
            }
        }
    }
}
