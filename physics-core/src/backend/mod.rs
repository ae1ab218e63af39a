//! The trait that an engine implements, and what passes through it.

pub(crate) mod body;
pub(crate) mod collider;
pub mod contact;
pub(crate) mod executor;
pub(crate) mod joint;
pub(crate) mod material;
pub(crate) mod mixing;
pub(crate) mod rules;
pub(crate) mod step;
pub(crate) mod stopwatch;

use std::any::Any;

use glam::DVec3;

use crate::{
    Aabb, Ability, BodyIndex, BodySpec, BodyState, ColliderIndex, ColliderSpec, ContactPoint,
    DBodyState, DPose, Error, JointIndex, JointSpec, MachineSpec, Material, Pair, Pose, Report,
    Rule, Shape, Step, Support, Sweep, Velocity, Wrench,
};

/// What is fixed for the life of a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How many threads a step may use; at least one. Results must not depend on the number.
    pub threads: usize,
    /// Whether islands at rest fall asleep.
    pub sleeping: bool,
    /// The approach speed below which nothing bounces, in m/s.
    pub bounce_threshold: f32,
    /// The most substeps that an island may take in 1/60 s; at least one.
    pub max_substeps: usize,
}

impl Settings {
    /// The same settings for another number of threads.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { threads: 1, sleeping: true, bounce_threshold: 1.0, max_substeps: 256 }
    }
}

/// A physics engine, as the front end sees it.
///
/// The front end keeps these promises, so that a backend need not check or implement them:
///
/// - Every value is finite and within [`limits`](crate::limits), and needs no ability that the
///   backend calls [`Support::Missing`].
/// - Indices are dense and live. One may be used again as soon as it is removed.
/// - A body is inserted before its colliders and joints, and removed after them.
/// - Sensors, disabled bodies, and joints without a dynamic body never arrive. A body that changes
///   kind or dominance, or a collider that changes in anything but its material, is removed and
///   inserted anew.
/// - It calls [`wake`](Self::wake) for whatever the game disturbs, and before each step for
///   whatever a moving kinematic body touches or is jointed to, or a motor or a belt drives. The
///   backend wakes only what an awake or moving body runs into.
///
/// Two colliders collide if their bodies differ, one of those is dynamic, their filters
/// [agree](crate::Filter::meets), and no joint or [rule](Self::set_rule) forbids it. Where one is
/// [one-way](ColliderSpec::one_way), a contact that it does not [block](crate::contact::blocks)
/// neither pushes nor touches.
///
/// The front end keeps positions in double precision. It calls the methods that end in `_f64`, which
/// by default round them and call the plain ones. A backend with [`Ability::LargeWorlds`] implements
/// both, reads [`JointSpec::world_position`], and reports with [`Motion::new_f64`](crate::Motion::new_f64).
/// No backend is told of the game's origin.
///
/// Only [`step`](Self::step) can fail. An engine that fails elsewhere reports it there.
///
/// A later release adds only methods that have a default. A new shape, joint or setting comes with
/// a new [`Ability`], so a backend that does not know it is never given it.
pub trait Backend: Any + Send + Sync {
    /// A short lower-case name, such as `rapier`.
    fn name(&self) -> &'static str;

    /// Who supplies `ability`. Answer [`Support::Missing`] for any that is unknown.
    fn support(&self, ability: Ability) -> Support;

    /// Adds a body, awake and without colliders.
    fn insert_body(&mut self, body: BodyIndex, spec: &BodySpec, state: &BodyState);

    /// The same in double precision.
    fn insert_body_f64(&mut self, body: BodyIndex, spec: &BodySpec, state: &DBodyState) {
        self.insert_body(body, spec, &state.rounded());
    }

    /// Changes anything about a body but its kind. Its origin stays where it is, also if its
    /// centre of mass moves. [`set_velocity`](Self::set_velocity) follows unless it is fixed.
    fn update_body(&mut self, body: BodyIndex, spec: &BodySpec);

    /// Removes a body.
    fn remove_body(&mut self, body: BodyIndex);

    /// Puts a body's origin at `pose`. Pairs that still touch there go on touching.
    ///
    /// The front end has the last word on kinematic bodies: after each step in which one moved,
    /// this puts it exactly where it should have arrived.
    fn set_pose(&mut self, body: BodyIndex, pose: Pose);

    /// The same in double precision.
    fn set_pose_f64(&mut self, body: BodyIndex, pose: DPose) {
        self.set_pose(body, pose.rounded());
    }

    /// Sets the velocity of a kinematic or dynamic body.
    fn set_velocity(&mut self, body: BodyIndex, velocity: Velocity);

    /// Wakes a dynamic body with its island, and resets its sleep timer.
    fn wake(&mut self, body: BodyIndex);

    /// Adds a collider. It has no mass of its own.
    fn insert_collider(&mut self, collider: ColliderIndex, spec: &ColliderSpec);

    /// Adds many colliders of fixed bodies, in the [order](crate::Tree::order) that suits a tree.
    fn insert_fixed_colliders(
        &mut self,
        colliders: &[ColliderIndex],
        spec: &dyn Fn(usize) -> ColliderSpec,
    ) {
        colliders.iter().enumerate().for_each(|(at, &it)| self.insert_collider(it, &spec(at)));
    }

    /// Replaces a heightfield with an edited copy. It wakes nothing, and pairs that still touch go
    /// on touching. Only asked of a backend with [`Ability::TerrainEditing`].
    fn set_terrain(&mut self, _collider: ColliderIndex, _shape: &Shape) {}

    /// Changes a collider's material, also for the pairs that already touch.
    fn set_material(&mut self, collider: ColliderIndex, material: Material);

    /// Changes the [`ContactRules`](crate::ContactRules). No pair need be looked at again: the front
    /// end inserts the colliders of one side anew, or for an override sets their materials again.
    /// Only asked of a backend with [`Ability::ContactRules`].
    fn set_rule(&mut self, _rule: &Rule) {}

    /// Removes a collider and forgets its pairs, without reporting their ends.
    fn remove_collider(&mut self, collider: ColliderIndex);

    /// The same for all the colliders of some fixed bodies.
    fn remove_fixed_colliders(&mut self, colliders: &[ColliderIndex]) {
        colliders.iter().for_each(|&collider| self.remove_collider(collider));
    }

    /// Adds a joint. The next step reports the end of any contact that it forbids.
    fn insert_joint(&mut self, joint: JointIndex, spec: &JointSpec);

    /// Changes anything about a joint but its bodies and whether they collide. It wakes nothing.
    fn update_joint(&mut self, joint: JointIndex, spec: &JointSpec);

    /// Makes a joint whose axes are all free into a machine, or changes that machine. It wakes nothing.
    /// Only called on a backend with [`Ability::MachineJoints`].
    fn set_machine(&mut self, _joint: JointIndex, _spec: &MachineSpec) {}

    /// Removes a joint. Its bodies may collide again.
    fn remove_joint(&mut self, joint: JointIndex);

    /// The mean force that a joint put on its second body, and the torque about its second frame's
    /// origin, in the last step in which it was awake; before any, zero. Only asked of a backend
    /// with [`Ability::JointReactions`].
    fn joint_reaction(&self, _joint: JointIndex) -> Wrench {
        Wrench::ZERO
    }

    /// Advances the world, and adds what happened to `report`, which arrives empty.
    ///
    /// # Errors
    ///
    /// [`Error::Engine`] if the engine failed. Nothing is called afterwards but `drop`, `name`,
    /// `support` and `blank`. One body that goes non-finite is no failure: report it as it is.
    fn step(&mut self, step: &Step<'_>, report: &mut Report) -> Result<(), Error>;

    /// A copy that gives the same bits for the same calls from here on.
    ///
    /// # Errors
    ///
    /// If it lacks [`Ability::Snapshots`], or the engine fails.
    fn duplicate(&self) -> Result<Box<dyn Backend>, Error> {
        Err(Error::unsupported(self.name(), Ability::Snapshots))
    }

    /// Becomes a [duplicate](Self::duplicate) of `other`, in the memory and with the threads that it
    /// has. If it cannot, as when `other` is of another type, it changes nothing and returns false.
    ///
    /// It makes rollback cheaper. [`Ability::ExactSaves`] needs it.
    fn copy_from(&mut self, _other: &dyn Backend) -> bool {
        false
    }

    /// All its state but the [`Settings`], for an exact save file. Equal states give equal bytes.
    /// Only asked of a backend with [`Ability::ExactSaves`].
    fn export(&self) -> Option<Vec<u8>> {
        None
    }

    /// Gives a [blank](Self::blank) world the state that [`export`](Self::export) wrote.
    ///
    /// # Errors
    ///
    /// If it cannot use `state`. It is then dropped, and another is built from the rest of the save.
    fn import(&mut self, _state: &[u8]) -> Result<(), Error> {
        Err(Error::unsupported(self.name(), Ability::Snapshots))
    }

    /// An empty world on the same engine.
    ///
    /// # Errors
    ///
    /// If it lacks [`Ability::Loading`], or the engine fails.
    fn blank(&self, _settings: &Settings) -> Result<Box<dyn Backend>, Error> {
        Err(Error::unsupported(self.name(), Ability::Loading))
    }

    /// Puts to sleep the islands that consist of these `bodies`, which are sorted and at rest. It
    /// comes after a step in a world that is being loaded, or just before one at the game's wish.
    fn put_to_sleep(&mut self, _bodies: &[BodyIndex]) {}

    /// Appends the points of a touching pair, as of the last step in which it was awake.
    fn contact_points(&self, pair: Pair, points: &mut Vec<ContactPoint>);

    /// The same, with their positions measured from `origin`.
    fn contact_points_f64(&self, pair: Pair, origin: DVec3, points: &mut Vec<ContactPoint>) {
        let first = points.len();
        self.contact_points(pair, points);
        for point in &mut points[first..] {
            point.position = (point.position.as_dvec3() - origin).as_vec3();
        }
    }

    /// Visits, once each and in any order, at least the colliders that overlap `bounds` now.
    fn colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex));

    /// The same, but it may leave out those of fixed bodies.
    fn movable_colliders_in(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        self.colliders_in(bounds, visit);
    }

    /// Visits, once each and in any order, at least the colliders that lie along `sweep` now. Each
    /// visit returns the distance beyond which colliders no longer matter.
    fn colliders_along(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32);
}

impl dyn Backend {
    /// The backend as a `B`, if it is one.
    pub fn downcast_ref<B: Backend>(&self) -> Option<&B> {
        (self as &dyn Any).downcast_ref()
    }
}
