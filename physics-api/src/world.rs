//! The [`World`] trait and the two types that implement it.

use std::fmt;
use std::marker::PhantomData;

use enum_dispatch::enum_dispatch;
use glam::{Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::{Aabb, Ability, Backend, Error, Pose, Ray, Settings, Shape, Support};

use crate::front::{FrontEnd, ShapeCast};
use crate::{
    BodyDef, BodyEvent, BodyId, BodyMut, BodyRef, ColliderDef, ColliderId, ColliderMut,
    ColliderRef, Contact, ContactEvent, DrawOptions, Iter, JointDef, JointEvent, JointId, JointMut,
    JointRef, Line, Party, QueryFilter, QueryHit, SensorEvent, WorldDef, check, draw,
};

mod sealed {
    pub trait Sealed {}
}

/// Bodies, colliders and joints that are simulated together.
///
/// A call that returns an [`Error`] has changed nothing. Every call that takes a handle fails if
/// the handle is stale or from another world, and every value is checked against the
/// [`limits`](crate::limits).
///
/// This trait is sealed. To add an engine, see [`AnyWorld::with_backend`].
#[enum_dispatch]
pub trait World: sealed::Sealed + Send + Sync {
    /// The engine's name, such as `native`.
    fn backend_name(&self) -> &'static str;

    /// Whether the engine or its adapter supplies `ability`.
    fn support(&self, ability: Ability) -> Support;

    /// Advances the world by `dt` seconds, and replaces the events with those of this step and of
    /// the changes made before it. A steady `dt`, such as 1/60, gives the best results.
    fn step(&mut self, dt: f32) -> Result<(), Error>;

    /// Gravity, in m/s².
    fn gravity(&self) -> Vec3;

    /// Changes gravity, and wakes every body.
    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error>;

    /// Adds a body with its colliders.
    fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error>;

    /// Removes a body with its colliders and joints. Its contacts end in the next step's events.
    fn remove_body(&mut self, body: BodyId) -> Result<(), Error>;

    /// A body, to read.
    fn body(&self, body: BodyId) -> Result<BodyRef<'_>, Error>;

    /// A body, to read and change.
    fn body_mut(&mut self, body: BodyId) -> Result<BodyMut<'_>, Error>;

    /// Every body.
    fn bodies(&self) -> Iter<'_, BodyRef<'_>>;

    /// The bodies that the last step simulated or drove: those that a renderer must update.
    fn moved_bodies(&self) -> Iter<'_, BodyRef<'_>>;

    /// How many bodies there are.
    fn body_count(&self) -> usize;

    /// Adds a collider to a body, whose mass follows at once.
    fn add_collider(&mut self, body: BodyId, def: ColliderDef) -> Result<ColliderId, Error>;

    /// Removes a collider from its body, whose mass follows at once.
    fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error>;

    /// A collider, to read.
    fn collider(&self, collider: ColliderId) -> Result<ColliderRef<'_>, Error>;

    /// A collider, to read and change.
    fn collider_mut(&mut self, collider: ColliderId) -> Result<ColliderMut<'_>, Error>;

    /// Adds a joint. It acts while both sides are enabled and one is dynamic.
    fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error>;

    /// Removes a joint.
    fn remove_joint(&mut self, joint: JointId) -> Result<(), Error>;

    /// A joint, to read.
    fn joint(&self, joint: JointId) -> Result<JointRef<'_>, Error>;

    /// A joint, to read and change.
    fn joint_mut(&mut self, joint: JointId) -> Result<JointMut<'_>, Error>;

    /// Every joint.
    fn joints(&self) -> Iter<'_, JointRef<'_>>;

    /// The contacts that began, ended or were hit in the last step, sorted by their handles.
    fn contact_events(&self) -> &[ContactEvent];

    /// What entered and left sensors in the last step, sorted by their handles.
    fn sensor_events(&self) -> &[SensorEvent];

    /// The bodies that fell asleep, woke or were lost in the last step, sorted by their handles.
    fn body_events(&self) -> &[BodyEvent];

    /// The joints that broke in the last step, sorted by their handles.
    fn joint_events(&self) -> &[JointEvent];

    /// Every contact that has begun and not ended. For one body's, see
    /// [`Body::contacts`](crate::Body::contacts).
    fn contacts(&self) -> Iter<'_, Contact>;

    /// The nearest collider that `ray` enters, in the world as it is now. A ray does not see a
    /// collider that it starts inside. Of equally near ones, it finds that with the least handle.
    fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<QueryHit>, Error>;

    /// Whether `ray` enters any collider. For a line of sight, this is quicker than finding which.
    fn cast_ray_any(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<bool, Error>;

    /// Replaces `hits` with where `ray` first enters each collider, sorted by distance and handle.
    fn cast_ray_all(
        &self,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error>;

    /// The first collider that a convex `shape`, turned by `rotation`, touches as its origin moves
    /// along `ray`. One that it overlaps at the start is hit at distance 0, unless the path leads
    /// out of that collider or along it.
    fn cast_shape(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error>;

    /// Replaces `hits` with where that shape first touches each collider, sorted by distance and
    /// handle.
    fn cast_shape_all(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error>;

    /// Replaces `found` with the colliders that share a point with `shape` at `pose`, sorted by
    /// their handles. A mesh or a heightfield has no inside: only its triangles count.
    fn overlap_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error>;

    /// Likewise for a box along the world's axes. It is their shapes that count, not their bounds.
    fn overlap_box(
        &self,
        bounds: Aabb,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error>;

    /// Likewise for a point.
    fn overlap_point(
        &self,
        point: Vec3,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error>;

    /// The spot on a collider's surface that is nearest to `point`, within `max_distance`. From
    /// inside colliders, it is the shortest way out of the one that `point` is deepest in.
    fn closest_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error>;

    /// Gives `emit` the lines that show the enabled bodies as they are now, for debugging.
    fn draw(&self, options: DrawOptions, emit: &mut dyn FnMut(Line)) -> Result<(), Error>;
}

/// A world on whichever engine was chosen. Start with [`AnyWorld::new`].
#[enum_dispatch(World)]
#[derive(Debug)]
#[non_exhaustive]
pub enum AnyWorld {
    /// On our own engine.
    #[cfg(feature = "native")]
    Native(Simulation<physics_backend_native::NativeBackend>),
    /// On Rapier.
    #[cfg(feature = "rapier")]
    Rapier(Simulation<physics_backend_rapier::RapierBackend>),
    /// On the Open Dynamics Engine.
    #[cfg(feature = "ode")]
    Ode(Simulation<physics_backend_ode::OdeBackend>),
    /// On an engine from [`AnyWorld::with_backend`].
    Custom(Simulation<dyn Backend>),
}

impl sealed::Sealed for AnyWorld {}

/// A world on the engine `B`.
pub struct Simulation<B: Backend + ?Sized> {
    /// It holds the engine as a trait object, so that it is compiled once for all of them.
    front: Box<FrontEnd>,
    engine: PhantomData<B>,
}

impl<B: Backend> Simulation<B> {
    /// An empty world on the engine that `create` makes, whichever `def` names.
    ///
    /// # Errors
    ///
    /// If `def` is invalid, or `create` fails.
    pub fn new(
        def: WorldDef,
        create: impl FnOnce(&Settings) -> Result<B, Error>,
    ) -> Result<Self, Error> {
        let backend = Box::new(create(&def.settings()?)?);
        let front = Box::new(FrontEnd::new(&def, backend));
        front.require(def.sleeping, Ability::Sleep)?;
        Ok(Self { front, engine: PhantomData })
    }

    pub(crate) fn erased(self) -> Simulation<dyn Backend> {
        Simulation { front: self.front, engine: PhantomData }
    }
}

impl<B: Backend + ?Sized> fmt::Debug for Simulation<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Simulation")
            .field("backend", &self.backend_name())
            .field("bodies", &self.body_count())
            .finish_non_exhaustive()
    }
}

impl<B: Backend + ?Sized> sealed::Sealed for Simulation<B> {}

impl<B: Backend + ?Sized> World for Simulation<B> {
    fn backend_name(&self) -> &'static str {
        self.front.backend.name()
    }

    fn support(&self, ability: Ability) -> Support {
        self.front.backend.support(ability)
    }

    fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.front.working()?.step(dt)
    }

    fn gravity(&self) -> Vec3 {
        self.front.gravity
    }

    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        self.front.working()?.set_gravity(gravity)
    }

    fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        self.front.working()?.add_body(def)
    }

    fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        self.front.working()?.remove_body(body)
    }

    fn body(&self, body: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef::new(&self.front, self.front.bodies.resolve(body)?))
    }

    fn body_mut(&mut self, body: BodyId) -> Result<BodyMut<'_>, Error> {
        let index = self.front.bodies.resolve(body)?;
        Ok(BodyMut::new(self.front.working()?, index))
    }

    fn bodies(&self) -> Iter<'_, BodyRef<'_>> {
        Iter::new(self.front.bodies.iter().map(|record| BodyRef::of(&self.front, record)))
    }

    fn moved_bodies(&self) -> Iter<'_, BodyRef<'_>> {
        let records = self.front.moved.iter().filter_map(|&body| self.front.bodies.get(body));
        Iter::new(records.map(|record| BodyRef::of(&self.front, record)))
    }

    fn body_count(&self) -> usize {
        self.front.bodies.count()
    }

    fn add_collider(&mut self, body: BodyId, def: ColliderDef) -> Result<ColliderId, Error> {
        self.front.working()?.add_collider(body, def)
    }

    fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        self.front.working()?.remove_collider(collider)
    }

    fn collider(&self, collider: ColliderId) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef::new(&self.front, self.front.colliders.resolve(collider)?))
    }

    fn collider_mut(&mut self, collider: ColliderId) -> Result<ColliderMut<'_>, Error> {
        let index = self.front.colliders.resolve(collider)?;
        Ok(ColliderMut::new(self.front.working()?, index))
    }

    fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        self.front.working()?.add_joint(&def)
    }

    fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.front.working()?.remove_joint(joint)
    }

    fn joint(&self, joint: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef::new(&self.front, self.front.joints.resolve(joint)?))
    }

    fn joint_mut(&mut self, joint: JointId) -> Result<JointMut<'_>, Error> {
        let index = self.front.joints.resolve(joint)?;
        Ok(JointMut::new(self.front.working()?, index))
    }

    fn joints(&self) -> Iter<'_, JointRef<'_>> {
        Iter::new(self.front.joints.iter().map(|record| JointRef::of(&self.front, record)))
    }

    fn contact_events(&self) -> &[ContactEvent] {
        &self.front.events.contacts
    }

    fn sensor_events(&self) -> &[SensorEvent] {
        &self.front.events.sensors
    }

    fn body_events(&self) -> &[BodyEvent] {
        &self.front.events.bodies
    }

    fn joint_events(&self) -> &[JointEvent] {
        &self.front.events.joints
    }

    fn contacts(&self) -> Iter<'_, Contact> {
        Iter::new(self.front.contacts())
    }

    fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<QueryHit>, Error> {
        self.front.first_hit(&check::ray(ray)?, &filter)
    }

    fn cast_ray_any(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<bool, Error> {
        self.front.any_hit(&check::ray(ray)?, &filter)
    }

    fn cast_ray_all(
        &self,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error> {
        self.front.all_hits(&check::ray(ray)?, &filter, hits)
    }

    fn cast_shape(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        self.front.first_hit(&ShapeCast::checked(shape, rotation, ray)?, &filter)
    }

    fn cast_shape_all(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error> {
        self.front.all_hits(&ShapeCast::checked(shape, rotation, ray)?, &filter, hits)
    }

    fn overlap_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        check::shape(shape)?;
        let pose = check::pose(["pose.position", "pose.rotation"], pose)?;
        self.front.overlapping(&Placed { shape, pose }, &filter, found)
    }

    fn overlap_box(
        &self,
        bounds: Aabb,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        let shape = &Shape::cuboid(2.0 * check::bounds(bounds)?.half_size());
        self.front.overlapping(&Placed { shape, pose: bounds.center().into() }, &filter, found)
    }

    fn overlap_point(
        &self,
        point: Vec3,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        let pose = check::point("point", point)?.into();
        self.front.overlapping(&Placed { shape: &Shape::sphere(0.0), pose }, &filter, found)
    }

    fn closest_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        self.front.closest_point(point, max_distance, &filter)
    }

    fn draw(&self, options: DrawOptions, emit: &mut dyn FnMut(Line)) -> Result<(), Error> {
        draw::draw(&self.front, options, emit)
    }
}
