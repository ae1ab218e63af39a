//! A world on one engine: each call of [`World`] is handed to the front end.

use std::fmt;
use std::marker::PhantomData;

use glam::{Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::{Aabb, Ability, Backend, Error, Pose, Ray, Settings, Shape, Stage, Support};

use crate::front::{Call, FrontEnd, ShapeCast};
use crate::world::sealed;
use crate::{
    Action, ActionId, BodyDef, BodyEvent, BodyId, BodyMut, BodyRef, CharacterDef, CharacterId,
    CharacterMut, CharacterRef, ColliderDef, ColliderId, ColliderMut, ColliderRef, Contact,
    ContactEvent, DrawOptions, Explosion, Iter, JointDef, JointEvent, JointId, JointMut, JointRef,
    Line, Party, QueryFilter, QueryHit, Save, SensorEvent, Snapshot, VehicleDef, VehicleId,
    VehicleMut, VehicleRef, World, WorldDef, action, check, draw,
};
#[cfg(feature = "save")]
use crate::{FileError, Recorder};

/// A world on the engine `B`.
pub struct Simulation<B: Backend + ?Sized> {
    /// It holds the engine as a trait object, so that it is compiled once for all of them.
    pub(crate) front: Box<FrontEnd>,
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
        let settings = def.settings()?;
        let backend = Box::new(create(&settings)?);
        let front = Box::new(FrontEnd::new(&def, settings, backend));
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

impl<B: Backend + ?Sized> sealed::Sealed for Simulation<B> {
    fn inner(&mut self) -> sealed::Inner<'_> {
        sealed::Inner(&mut self.front)
    }
}

impl<B: Backend + ?Sized> World for Simulation<B> {
    fn backend_name(&self) -> &'static str {
        self.front.backend.name()
    }

    fn support(&self, ability: Ability) -> Support {
        self.front.backend.support(ability)
    }

    fn step(&mut self, dt: f32) -> Result<(), Error> {
        self.front.check_step(dt)?;
        self.front.report.stopwatch.restart();
        action::run_custom_actions(self, dt)?;
        self.front.journal.note(|| Call::Step(dt));
        self.front.journal.flush();
        self.front.step(dt)
    }

    fn gravity(&self) -> Vec3 {
        self.front.gravity
    }

    fn set_gravity(&mut self, gravity: Vec3) -> Result<(), Error> {
        self.front.perform(gravity, |it, ()| Call::SetGravity(it), FrontEnd::set_gravity)
    }

    fn add_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        self.front.perform(def, |def, _| Call::AddBody(def.into()), FrontEnd::add_body)
    }

    fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        self.front.perform(body, |it, ()| Call::RemoveBody(it), FrontEnd::remove_body)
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
        self.front.perform(
            def,
            |def, _| Call::AddCollider(body, def.into()),
            |front, def| front.add_collider(body, def),
        )
    }

    fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        self.front.perform(collider, |it, ()| Call::RemoveCollider(it), FrontEnd::remove_collider)
    }

    fn collider(&self, collider: ColliderId) -> Result<ColliderRef<'_>, Error> {
        Ok(ColliderRef::new(&self.front, self.front.colliders.resolve(collider)?))
    }

    fn collider_mut(&mut self, collider: ColliderId) -> Result<ColliderMut<'_>, Error> {
        let index = self.front.colliders.resolve(collider)?;
        Ok(ColliderMut::new(self.front.working()?, index))
    }

    fn add_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        self.front.perform(
            &def,
            |def, &id| Call::AddJoint(id, def.clone().into()),
            FrontEnd::add_joint,
        )
    }

    fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.front.perform(joint, |it, ()| Call::RemoveJoint(it), FrontEnd::remove_joint)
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

    fn add_vehicle(&mut self, chassis: BodyId, def: VehicleDef) -> Result<VehicleId, Error> {
        self.front.perform(
            def,
            |def, _| Call::AddVehicle(chassis, def.into()),
            |front, def| front.add_vehicle(chassis, def),
        )
    }

    fn remove_vehicle(&mut self, vehicle: VehicleId) -> Result<(), Error> {
        self.front.perform(vehicle, |it, ()| Call::RemoveVehicle(it), FrontEnd::remove_vehicle)
    }

    fn vehicle(&self, vehicle: VehicleId) -> Result<VehicleRef<'_>, Error> {
        Ok(VehicleRef::new(&self.front, self.front.vehicles.resolve(vehicle)?))
    }

    fn vehicle_mut(&mut self, vehicle: VehicleId) -> Result<VehicleMut<'_>, Error> {
        let index = self.front.vehicles.resolve(vehicle)?;
        Ok(VehicleMut::new(self.front.working()?, index))
    }

    fn vehicles(&self) -> Iter<'_, VehicleRef<'_>> {
        Iter::new(self.front.vehicles.iter().map(|record| VehicleRef::of(&self.front, record)))
    }

    fn add_character(&mut self, def: CharacterDef) -> Result<CharacterId, Error> {
        self.front.perform(def, |def, _| Call::AddCharacter(def.into()), FrontEnd::add_character)
    }

    fn remove_character(&mut self, character: CharacterId) -> Result<(), Error> {
        self.front.perform(
            character,
            |it, ()| Call::RemoveCharacter(it),
            FrontEnd::remove_character,
        )
    }

    fn character(&self, character: CharacterId) -> Result<CharacterRef<'_>, Error> {
        Ok(CharacterRef::new(&self.front, self.front.characters.resolve(character)?))
    }

    fn character_mut(&mut self, character: CharacterId) -> Result<CharacterMut<'_>, Error> {
        let index = self.front.characters.resolve(character)?;
        Ok(CharacterMut::new(self.front.working()?, index))
    }

    fn characters(&self) -> Iter<'_, CharacterRef<'_>> {
        Iter::new(self.front.characters.iter().map(|record| CharacterRef::of(&self.front, record)))
    }

    fn add_action(&mut self, body: BodyId, action: Action) -> Result<ActionId, Error> {
        self.front.perform(
            action,
            |it, _| Call::AddAction(body, it),
            |front, it| front.add_action(body, it),
        )
    }

    fn remove_action(&mut self, action: ActionId) -> Result<(), Error> {
        self.front.perform(action, |it, ()| Call::RemoveAction(it), FrontEnd::remove_action)
    }

    fn action(&self, action: ActionId) -> Result<&Action, Error> {
        Ok(&self.front.actions[self.front.actions.resolve(action)?].action)
    }

    fn set_action(&mut self, id: ActionId, action: Action) -> Result<(), Error> {
        self.front.perform(
            action,
            |it, ()| Call::SetAction(id, it),
            |front, it| front.set_action(id, it),
        )
    }

    fn actions(&self) -> Iter<'_, (ActionId, BodyId)> {
        Iter::new(self.front.actions.iter().map(|record| (record.id, record.body)))
    }

    fn explode(&mut self, explosion: Explosion) -> Result<(), Error> {
        self.front.perform(explosion, |it, ()| Call::Explode(it), FrontEnd::explode)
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

    fn snapshot(&self) -> Result<Snapshot, Error> {
        self.front.snapshot()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.front.restore(snapshot)
    }

    fn set_profiling(&mut self, profiling: bool) {
        self.front.report.stopwatch.switch(profiling);
    }

    fn profile(&self) -> &[Stage] {
        self.front.report.stopwatch.stages()
    }

    fn state_hash(&self) -> u64 {
        self.front.state_hash()
    }

    fn save(&self) -> Save {
        Save(self.front.describe().into())
    }

    fn load(&mut self, save: &Save) -> Result<(), Error> {
        self.front.load(&save.0)
    }

    #[cfg(feature = "save")]
    fn record(&mut self, recorder: Recorder) -> Result<(), Error> {
        self.front.record(recorder)
    }

    #[cfg(feature = "save")]
    fn is_recording(&self) -> bool {
        self.front.journal.is_open()
    }

    #[cfg(feature = "save")]
    fn stop_recording(&mut self) -> Result<(), FileError> {
        self.front.journal.close()
    }

    fn draw(&self, options: DrawOptions, emit: &mut dyn FnMut(Line)) -> Result<(), Error> {
        draw::draw(&self.front, options, emit)
    }
}
