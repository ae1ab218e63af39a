//! The [`World`] trait. Each method is written once, on the state that every world has.

use std::sync::Arc;

use enum_dispatch::enum_dispatch;
use glam::{DVec3, Quat, Vec3};
use physics_core::{
    Aabb, Ability, Backend, ContactOverride, Error, Executor, Pose, Ray, Shape, Stage, Support,
};

use super::{Sealed, WorldState, ray_batch};
use crate::persist::format::Call;
use crate::types::check;
use crate::world::hash::StateHash;
use crate::world::queries::{ShapeCast, split};
use crate::world::{GuardedExecutor, bodies, colliders, joints, rules, sleep, streaming};
use crate::{
    Action, ActionId, BodyDef, BodyEvent, BodyId, BodyMut, BodyRef, CharacterDef, CharacterId,
    CharacterMut, CharacterRef, Chunk, ColliderDef, ColliderId, ColliderMut, ColliderRef, Contact,
    ContactEvent, ContactPair, DrawOptions, Explosion, Ignore, Iter, JointDef, JointEvent, JointId,
    JointMut, JointRef, Line, Party, QueryFilter, QueryHit, Save, SensorEvent, Simulation,
    Snapshot, VehicleDef, VehicleId, VehicleMut, VehicleRef, debug_draw,
};
#[cfg(feature = "save")]
use crate::{FileError, Recorder, persist::Journal};

/// Bodies, colliders and joints that are simulated together.
///
/// This trait is sealed. To add an engine, see [`AnyWorld::with_backend`].
///
/// # Errors
///
/// Every call fails on a handle that is stale or from another world, on a value that is past the
/// [`limits`](crate::limits), and on what needs an [`Ability`] that the engine lacks. A call other
/// than [`step`](Self::step) that returns an [`Error`] has changed nothing.
#[enum_dispatch]
pub trait World: Sealed + Send + Sync {
    /// The engine's name, such as `native`.
    fn backend_name(&self) -> &'static str {
        self.state().front.store.backend.name()
    }

    /// Whether the engine or its adapter supplies `ability`.
    fn support(&self, ability: Ability) -> Support {
        self.state().front.store.backend.support(ability)
    }

    /// Advances the world by `dt` seconds, and replaces the events with those of this step and of
    /// the changes made before it. A steady `dt`, such as 1/60, gives the best results.
    ///
    /// # Errors
    ///
    /// If `dt` is past the limits, or an [action](Action::custom) fails or is the caller. Also
    /// [`Error::Engine`] if the engine fails: see there for what is left of the world.
    fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.state_mut().take_step(dt)
    }

    /// Gravity, in m/s².
    fn gravity(&self) -> Vec3 {
        self.state().front.store.gravity
    }

    /// Changes gravity, and wakes every body.
    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::SetGravity(gravity));
        self.state_mut().perform(call, |world| sleep::set_gravity(&mut world.front.store, gravity))
    }

    /// Where all `f32` positions are measured from, as seen from the world's centre. At first it is zero.
    fn origin(&self) -> DVec3 {
        self.state().front.store.origin
    }

    /// Moves the origin, so that the positions which the game gives and reads are small and exact
    /// near there. Nothing moves in the world, wakes or parts, and no result changes.
    #[doc(alias("shift_origin", "floating_origin", "rebase"))]
    fn set_origin(&mut self, origin: DVec3) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::SetOrigin(origin));
        self.state_mut().perform(call, |world| {
            let origin = check::anywhere("origin", origin)?;
            world.systems.set_origin(&mut world.front.store, origin);
            Ok(())
        })
    }

    /// Adds a body with its colliders.
    ///
    /// # Errors
    ///
    /// If a value is invalid, a dynamic body has a shape without volume, or a fixed one a velocity.
    fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let call = self.state().if_recording(|| Call::AddBody(def.clone().into()));
        self.state_mut().perform(call, |world| bodies::add(&mut world.front, def))
    }

    /// Removes a body with its colliders and joints. Its contacts end in the next step's events.
    fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveBody(body));
        self.state_mut().perform(call, |world| world.destroy_body(body))
    }

    /// Adds all the bodies of `chunk`, or none, and returns them in order. The chunk's origin is put
    /// at `position`, which is from the world's centre.
    fn add_chunk(&mut self, chunk: &Chunk, position: DVec3) -> Result<Vec<BodyId>, Error> {
        let call = self
            .state()
            .if_recording(|| Call::AddChunk(chunk.bodies().cloned().collect(), position));
        self.state_mut().perform(call, |world| streaming::add(&mut world.front, chunk, position))
    }

    /// Removes all of `bodies`, or none. For a level, that is far quicker than one by one.
    ///
    /// # Errors
    ///
    /// If one is stale, foreign or listed twice.
    #[doc(alias = "remove_chunk")]
    fn remove_bodies(&mut self, bodies: &[BodyId]) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveBodies(bodies.to_vec()));
        self.state_mut().perform(call, |world| {
            streaming::remove(&mut world.front, bodies)?;
            bodies.iter().for_each(|&body| world.systems.remove_body(body));
            Ok(())
        })
    }

    /// Moves each list of colliders in `pieces` from `body` to a new body, and returns those in order.
    ///
    /// Each new body has the pose, settings and user data of the old, and every collider keeps its
    /// handle and its velocity. The contacts and sensor overlaps of those that move end, and begin
    /// again under the new body. Joints, forces, actions and wheels stay with `body`, as do the
    /// colliders that are not listed. A mass that was set is shared out by the colliders' weights.
    ///
    /// # Errors
    ///
    /// If a piece is empty, a collider is listed twice or is not the body's, the body is a
    /// character's, or a dynamic body or piece would be left without a solid collider.
    #[doc(alias("fracture", "shatter", "detach"))]
    fn split_body(
        &mut self,
        body: BodyId,
        pieces: &[Vec<ColliderId>],
    ) -> Result<Vec<BodyId>, Error> {
        let call = self.state().if_recording(|| Call::SplitBody(body, pieces.to_vec()));
        self.state_mut().perform(call, |world| world.systems.split(&mut world.front, body, pieces))
    }

    /// A body, to read.
    fn body(&self, body: BodyId) -> Result<BodyRef<'_>, Error> {
        BodyRef::find(self.state(), body)
    }

    /// A body, to read and change.
    fn body_mut(&mut self, body: BodyId) -> Result<BodyMut<'_>, Error> {
        BodyMut::find(self.state_mut(), body)
    }

    /// Every body.
    fn bodies(&self) -> Iter<'_, BodyRef<'_>> {
        BodyRef::all(self.state())
    }

    /// The bodies that the last step simulated or drove. A renderer must update these, any others
    /// that the game has teleported, and all after a [`restore`](Self::restore) or a [`load`](Self::load).
    fn moved_bodies(&self) -> Iter<'_, BodyRef<'_>> {
        let (world, store) = (self.state(), &self.state().front.store);
        let records = store.moved.iter().filter_map(|&body| store.bodies.get(body));
        Iter::new(records.map(|record| BodyRef::new(world, record)))
    }

    /// How many bodies there are.
    fn body_count(&self) -> usize {
        self.state().front.store.bodies.count()
    }

    /// Adds a collider to a body, whose mass follows at once.
    fn add_collider(&mut self, body: BodyId, def: ColliderDef) -> Result<ColliderId, Error> {
        let call = self.state().if_recording(|| Call::AddCollider(body, def.clone().into()));
        self.state_mut().perform(call, |world| colliders::add(&mut world.front, body, def))
    }

    /// Removes a collider from its body, whose mass follows at once.
    fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveCollider(collider));
        self.state_mut().perform(call, |world| colliders::remove(&mut world.front, collider))
    }

    /// A collider, to read.
    fn collider(&self, collider: ColliderId) -> Result<ColliderRef<'_>, Error> {
        ColliderRef::find(self.state(), collider)
    }

    /// A collider, to read and change.
    fn collider_mut(&mut self, collider: ColliderId) -> Result<ColliderMut<'_>, Error> {
        ColliderMut::find(self.state_mut(), collider)
    }

    /// Sets whether two bodies or colliders pass through each other, with no contact and no sensor
    /// event. Unlike a joint, that does not link their sleep. Queries still see both.
    ///
    /// # Errors
    ///
    /// If both sides are on one body, or are materials.
    #[doc(alias("filter_contact_pair", "OnContactValidate", "collision_exception"))]
    fn set_ignore(&mut self, pair: ContactPair, ignore: Ignore) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::SetIgnore(pair, ignore));
        self.state_mut().perform(call, |world| rules::set_ignore(&mut world.front, pair, ignore))
    }

    /// What holds now for just this `pair`.
    fn ignore(&self, pair: ContactPair) -> Result<Ignore, Error> {
        rules::ignore(&self.state().front, pair)
    }

    /// Sets what a `pair` has in place of the mix of its materials, or with `None` takes that away.
    /// An override for colliders wins over one for bodies, and that over one for materials.
    ///
    /// # Errors
    ///
    /// If a value is invalid, both sides are on one body, or both are the material 0.
    #[doc(alias("material_table", "modify_solver_contacts", "OnContactAdded"))]
    fn set_contact_override(
        &mut self,
        pair: ContactPair,
        new: Option<ContactOverride>,
    ) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::SetContactOverride(pair, new));
        self.state_mut().perform(call, |world| rules::set_override(&mut world.front, pair, new))
    }

    /// The override that was set for just this `pair`.
    fn contact_override(&self, pair: ContactPair) -> Result<Option<ContactOverride>, Error> {
        rules::override_of(&self.state().front.store, pair)
    }

    /// Adds a joint. It acts while both sides are enabled and one is dynamic.
    ///
    /// # Errors
    ///
    /// If a value is invalid, both sides are the same, or its kind does not allow its freedoms.
    fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        // The recorded call holds the new handle, so it is made afterwards.
        let world = self.state_mut();
        let id = world.perform(None, |world| {
            let origin = world.front.store.origin;
            joints::add(&mut world.front, &def, origin)
        })?;
        world.journal.note(|| Call::AddJoint(id, def.into()));
        Ok(id)
    }

    /// Removes a joint.
    fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveJoint(joint));
        self.state_mut().perform(call, |world| joints::remove(&mut world.front, joint))
    }

    /// A joint, to read.
    fn joint(&self, joint: JointId) -> Result<JointRef<'_>, Error> {
        JointRef::find(self.state(), joint)
    }

    /// A joint, to read and change.
    fn joint_mut(&mut self, joint: JointId) -> Result<JointMut<'_>, Error> {
        JointMut::find(self.state_mut(), joint)
    }

    /// Every joint.
    fn joints(&self) -> Iter<'_, JointRef<'_>> {
        JointRef::all(self.state())
    }

    /// Puts wheels on a dynamic body. They act while it is enabled and dynamic, and go when it does.
    ///
    /// # Errors
    ///
    /// If a value is invalid, or the chassis is not dynamic.
    fn add_vehicle(&mut self, chassis: BodyId, def: VehicleDef) -> Result<VehicleId, Error> {
        let call = self.state().if_recording(|| Call::AddVehicle(chassis, def.clone().into()));
        self.state_mut()
            .perform(call, |world| world.systems.vehicles.add(&mut world.front.store, chassis, def))
    }

    /// Takes the wheels off a chassis, which stays.
    fn remove_vehicle(&mut self, vehicle: VehicleId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveVehicle(vehicle));
        self.state_mut()
            .perform(call, |world| world.systems.vehicles.remove(&mut world.front.store, vehicle))
    }

    /// A vehicle, to read.
    fn vehicle(&self, vehicle: VehicleId) -> Result<VehicleRef<'_>, Error> {
        VehicleRef::find(self.state(), vehicle)
    }

    /// A vehicle, to read and control.
    fn vehicle_mut(&mut self, vehicle: VehicleId) -> Result<VehicleMut<'_>, Error> {
        VehicleMut::find(self.state_mut(), vehicle)
    }

    /// Every vehicle.
    fn vehicles(&self) -> Iter<'_, VehicleRef<'_>> {
        VehicleRef::all(self.state())
    }

    /// Adds a character, with a kinematic body of its own. Removing that body removes it too.
    fn add_character(&mut self, def: CharacterDef) -> Result<CharacterId, Error> {
        let call = self.state().if_recording(|| Call::AddCharacter(def.clone().into()));
        self.state_mut().perform(call, |world| world.systems.characters.add(&mut world.front, def))
    }

    /// Removes a character with its body.
    fn remove_character(&mut self, character: CharacterId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveCharacter(character));
        self.state_mut().perform(call, |world| {
            world.destroy_body(world.systems.characters.records.lookup(character)?.body)
        })
    }

    /// A character, to read.
    fn character(&self, character: CharacterId) -> Result<CharacterRef<'_>, Error> {
        CharacterRef::find(self.state(), character)
    }

    /// A character, to read and control.
    fn character_mut(&mut self, character: CharacterId) -> Result<CharacterMut<'_>, Error> {
        CharacterMut::find(self.state_mut(), character)
    }

    /// Every character.
    fn characters(&self) -> Iter<'_, CharacterRef<'_>> {
        CharacterRef::all(self.state())
    }

    /// Makes `action` act on a body before each step, until either is removed.
    fn add_action(&mut self, body: BodyId, action: Action) -> Result<ActionId, Error> {
        let call = self.state().if_recording(|| Call::AddAction(body, action.clone()));
        self.state_mut()
            .perform(call, |world| world.systems.actions.add(&mut world.front.store, body, action))
    }

    /// Removes an action.
    fn remove_action(&mut self, action: ActionId) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::RemoveAction(action));
        self.state_mut()
            .perform(call, |world| world.systems.actions.remove(&mut world.front.store, action))
    }

    /// An action, to read.
    fn action(&self, action: ActionId) -> Result<&Action, Error> {
        Ok(self.state().systems.actions.records.lookup(action)?.shown())
    }

    /// Replaces an action, as to change a thrust or a wind.
    fn set_action(&mut self, id: ActionId, action: Action) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::SetAction(id, action.clone()));
        self.state_mut()
            .perform(call, |world| world.systems.actions.set(&mut world.front.store, id, action))
    }

    /// Every action, with its body.
    fn actions(&self) -> Iter<'_, (ActionId, BodyId)> {
        Iter::new(self.state().systems.actions.records.iter().map(|it| (it.id, it.body)))
    }

    /// Strikes the dynamic bodies and the characters that a blast reaches. Their velocities change at once.
    fn explode(&mut self, explosion: Explosion) -> Result<(), Error> {
        let call = self.state().if_recording(|| Call::Explode(explosion));
        self.state_mut().perform(call, |world| world.systems.explode(&mut world.front, explosion))
    }

    /// The contacts that began, ended or were hit in the last step, sorted by their handles.
    fn contact_events(&self) -> &[ContactEvent] {
        &self.state().front.store.events.published.contacts
    }

    /// What entered and left sensors in the last step, sorted by their handles.
    fn sensor_events(&self) -> &[SensorEvent] {
        &self.state().front.store.events.published.sensors
    }

    /// The bodies that fell asleep, woke or were lost in the last step, sorted by their handles.
    fn body_events(&self) -> &[BodyEvent] {
        &self.state().front.store.events.published.bodies
    }

    /// The joints that broke in the last step, sorted by their handles.
    fn joint_events(&self) -> &[JointEvent] {
        &self.state().front.store.events.published.joints
    }

    /// Every contact that has begun and not ended. For one body's, see
    /// [`Body::contacts`](crate::Body::contacts).
    fn contacts(&self) -> Iter<'_, Contact> {
        let front = &self.state().front;
        Iter::new(front.contacts.all(&front.store))
    }

    /// The nearest collider that `ray` enters, in the world as it is now. A ray does not see a
    /// collider that it starts inside. Of equally near ones, it finds that with the least handle.
    #[doc(alias = "raycast")]
    fn cast_ray(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<Option<QueryHit>, Error> {
        let (start, ray) = split(check::ray(ray)?);
        let query = filter.query(self.state(), ("ray.origin", start))?;
        Ok(query.first_hit(&ray).map(|hit| query.for_game(hit)))
    }

    /// What [`cast_ray`](Self::cast_ray) gives for each of the `rays`, found on as many threads as the
    /// world [has](crate::WorldDef::threads). `filter` gives the filter for the ray at each place.
    #[doc(alias("batch", "parallel"))]
    fn cast_rays<'f>(
        &self,
        rays: &[Ray],
        filter: &(dyn Fn(usize) -> QueryFilter<'f> + Sync),
    ) -> Result<Vec<Option<QueryHit>>, Error> {
        let threads = self.state().front.store.backend.settings.threads;
        ray_batch::cast_all(rays.len(), threads, |at| self.cast_ray(rays[at], filter(at)))
    }

    /// Whether `ray` enters any collider. For a line of sight, this is quicker than finding which.
    fn cast_ray_any(&self, ray: Ray, filter: QueryFilter<'_>) -> Result<bool, Error> {
        let (start, ray) = split(check::ray(ray)?);
        Ok(filter.query(self.state(), ("ray.origin", start))?.any_hit(&ray))
    }

    /// Replaces `hits` with where `ray` first enters each collider, sorted by distance and handle.
    fn cast_ray_all(
        &self,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error> {
        let (start, ray) = split(check::ray(ray)?);
        filter.query(self.state(), ("ray.origin", start)).map(|query| query.all_hits(&ray, hits))
    }

    /// Replaces `crossings` with every place where `ray` enters or leaves a collider, sorted by
    /// distance and handle. A ray that starts inside a solid has only its exit. A ray enters a mesh
    /// or a heightfield by a triangle's front, and leaves by a triangle's back.
    #[doc(alias("penetrate", "back_faces", "thickness"))]
    fn cast_ray_through(
        &self,
        ray: Ray,
        filter: QueryFilter<'_>,
        crossings: &mut Vec<crate::RayCrossing>,
    ) -> Result<(), Error> {
        let (start, ray) = split(check::ray(ray)?);
        filter.query(self.state(), ("ray.origin", start)).map(|it| it.crossings(&ray, crossings))
    }

    /// The first collider that a convex `shape`, turned by `rotation`, touches as its origin moves
    /// along `ray`. One that it overlaps at the start is hit at distance 0, unless the path leads
    /// out of that collider or along it.
    ///
    /// # Errors
    ///
    /// If a value is invalid, or the shape is a mesh, a heightfield or a plane.
    #[doc(alias = "sweep", alias = "shapecast")]
    fn cast_shape(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        let cast = ShapeCast::checked(shape, rotation, ray)?;
        let query = filter.query(self.state(), ("ray.origin", ray.origin))?;
        Ok(query.first_hit(&cast).map(|hit| query.for_game(hit)))
    }

    /// Replaces `hits` with where that shape first touches each collider, sorted by distance and
    /// handle.
    fn cast_shape_all(
        &self,
        shape: &Shape,
        rotation: Quat,
        ray: Ray,
        filter: QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error> {
        let cast = ShapeCast::checked(shape, rotation, ray)?;
        filter
            .query(self.state(), ("ray.origin", ray.origin))
            .map(|query| query.all_hits(&cast, hits))
    }

    /// Replaces `found` with the colliders that share a point with `shape` at `pose`, sorted by
    /// their handles. A mesh or a heightfield has no inside: only its triangles count.
    #[doc(alias = "intersect")]
    fn overlap_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        check::shape(shape)?;
        let pose = check::pose(["pose.position", "pose.rotation"], pose)?;
        filter
            .query(self.state(), ("pose.position", pose.position))
            .map(|query| query.overlapping(shape, pose.rotation, found))
    }

    /// Likewise for a box along the world's axes. It is their shapes that count, not their bounds.
    fn overlap_box(
        &self,
        bounds: Aabb,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        let shape = Shape::cuboid(2.0 * check::bounds(bounds)?.half_size());
        filter
            .query(self.state(), ("bounds", bounds.center()))
            .map(|query| query.overlapping(&shape, Quat::IDENTITY, found))
    }

    /// Likewise for a point.
    fn overlap_point(
        &self,
        point: Vec3,
        filter: QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        filter
            .query(self.state(), ("point", point))
            .map(|query| query.overlapping(&Shape::sphere(0.0), Quat::IDENTITY, found))
    }

    /// The spot on a collider's surface that is nearest to `point`, within `max_distance`. From
    /// inside colliders, it is the shortest way out of the one that `point` is deepest in.
    fn closest_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        check::range("max_distance", max_distance, 0.0, f32::MAX)?;
        let query = filter.query(self.state(), ("point", point))?;
        Ok(query.closest_point(max_distance).map(|hit| query.for_game(hit)))
    }

    /// Copies the whole world as it is now, with all that the engine keeps from step to step.
    ///
    /// # Errors
    ///
    /// If the engine has failed or lacks [`Ability::Snapshots`], or an action is the caller.
    fn snapshot(&self) -> Result<Snapshot, Error> {
        let world = self.state();
        world.custom_actions.check_idle("snapshot")?;
        world.check_working()?;
        Snapshot::new(&world.front, &world.systems, world.journal.mark())
    }

    /// Takes a snapshot in the place of an old one, and in its memory. On native this allocates
    /// nothing in a steady world, except to clone the game's own actions.
    ///
    /// # Errors
    ///
    /// As [`snapshot`](Self::snapshot). The old one is then as it was.
    fn snapshot_into(&self, old: &mut Snapshot) -> Result<(), Error> {
        let world = self.state();
        world.custom_actions.check_idle("snapshot")?;
        world.check_working()?;
        old.retake(&world.front, &world.systems, world.journal.mark())
    }

    /// Goes back to a snapshot that this world took on this engine. The same calls then give the same
    /// bits and events again. Handles made since are invalid, and may be issued again.
    ///
    /// # Errors
    ///
    /// If the snapshot is from another world or engine, or an action is the caller.
    #[doc(alias = "rollback")]
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.state_mut().roll_back(snapshot)
    }

    /// A hash of what moves and what touches, for finding where two runs on one engine part ways.
    #[doc(alias = "checksum")]
    fn state_hash(&self) -> u64 {
        let mut hash = StateHash::new(&self.state().front, &self.state().hashes);
        self.state().systems.hash(&mut hash);
        hash.finish()
    }

    /// The world as it is now. It goes on bit for bit on this engine, and alike on any other.
    fn save(&self) -> Save {
        Save::new(&self.state().front, &self.state().systems)
    }

    /// Replaces all that is in the world with `save`, whose handles it then takes. It keeps its engine
    /// and its threads. From the save's neutral part, this costs about as much as ten steps.
    ///
    /// # Errors
    ///
    /// If the save holds what is invalid or what the engine lacks, the engine lacks
    /// [`Ability::Loading`], or an action is the caller.
    fn load(&mut self, save: &Save) -> Result<(), Error> {
        self.state_mut().load_save(save)
    }

    /// Starts to record all that the game does to the world, in place of any recording that is under
    /// way. On the built-in engines this changes nothing in the game.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if the engine has failed.
    #[cfg(feature = "save")]
    fn record(&mut self, recorder: Recorder) -> Result<(), Error> {
        let world = self.state_mut();
        world.custom_actions.check_idle("record")?;
        world.check_working()?;
        let load = world.checkpoint()?;
        world.journal = Journal::start(recorder, world.backend_name(), load);
        Ok(())
    }

    /// Whether it is recording. A recording stops if its file cannot be written, and the game goes on.
    #[cfg(feature = "save")]
    fn is_recording(&self) -> bool {
        self.state().journal.is_open()
    }

    /// Ends the recording, if there is one, and returns what kept any of it from being written.
    #[cfg(feature = "save")]
    fn stop_recording(&mut self) -> Result<(), FileError> {
        self.state_mut().journal.close()
    }

    /// Gives `emit` the lines that show the enabled bodies as they are now, for debugging.
    #[doc(alias = "debug_render")]
    fn draw(&self, options: DrawOptions, emit: &mut dyn FnMut(Line)) -> Result<(), Error> {
        debug_draw::draw(&self.state().front, options, emit)
    }

    /// Has steps use the game's threads in place of the world's [own](crate::WorldDef::threads), or
    /// ends that. It changes no result, and lasts through restoring, loading and switching engine.
    fn set_executor(&mut self, executor: Option<Arc<dyn Executor>>) {
        self.state_mut().executor = executor.map(GuardedExecutor);
    }

    /// Sets whether steps time their stages, for [`profile`](Self::profile). At first they do not.
    /// It changes no result, and lasts through restoring, loading and switching engine.
    fn set_profiling(&mut self, profiling: bool) {
        self.state_mut().report.stopwatch.switch(profiling);
    }

    /// Where the last step's time went, if it was [profiled](Self::set_profiling). The stages add
    /// up to the whole step.
    fn profile(&self) -> &[Stage] {
        self.state().report.stopwatch.stages()
    }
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

macro_rules! on_engine {
    ($any:expr, $world:ident => $work:expr) => {
        match $any {
            #[cfg(feature = "native")]
            Self::Native($world) => $work,
            #[cfg(feature = "rapier")]
            Self::Rapier($world) => $work,
            #[cfg(feature = "ode")]
            Self::Ode($world) => $work,
            Self::Custom($world) => $work,
        }
    };
}

impl Sealed for AnyWorld {
    fn state(&self) -> &WorldState {
        on_engine!(self, world => world.state())
    }

    fn state_mut(&mut self) -> &mut WorldState {
        on_engine!(self, world => world.state_mut())
    }
}
