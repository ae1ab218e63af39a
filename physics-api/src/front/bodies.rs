//! Adding, changing and removing bodies.

use glam::Vec3;
use physics_core::limits::MAX_SPEED;
use physics_core::{
    Ability, BodyIndex, BodyKind, BodySpec, BodyState, Error, MassProperties, Velocity, math,
};
use smallvec::SmallVec;

use super::FrontEnd;
use super::motion::Drive;
use crate::handle::Handle;
use crate::{
    BodyDef, BodyEvent, BodyEventKind, BodyId, ColliderDef, ColliderId, JointId, MassDef, check,
};

/// In the order of the fields, so that what each step touches shares cache lines.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct BodyRecord {
    pub state: BodyState,
    pub id: BodyId,
    pub enabled: bool,
    pub asleep: bool,
    /// Whether its last event said that it fell asleep.
    pub(super) reported_asleep: bool,
    /// Whether any of its joints has counted turns or been breakable.
    pub(super) joints_watched: bool,
    /// Its place among the loads.
    pub(super) load: Option<u32>,
    pub user_data: u64,
    /// A fixed body's mass properties are worked out only when asked for, so that adding to a
    /// level with thousands of colliders stays cheap.
    pub spec: BodySpec,
    pub mass: MassDef,
    pub(super) drive: Drive,
    pub colliders: SmallVec<[ColliderId; 1]>,
    pub joints: Vec<JointId>,
}

impl BodyRecord {
    pub fn is_dynamic(&self) -> bool {
        self.spec.kind == BodyKind::Dynamic
    }

    /// Whether forces move it.
    pub fn is_simulated(&self) -> bool {
        self.enabled && self.is_dynamic()
    }

    /// The centre of mass of a body that moves.
    pub fn center(&self) -> Vec3 {
        self.state.pose.transform_point(self.spec.mass.center)
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.state.velocity.at(point - self.center())
    }

    /// The speed that `point` gains along a unit `direction` from a unit impulse there.
    pub fn mobility(&self, point: Vec3, direction: Vec3) -> f32 {
        let lever = (point - self.center()).cross(direction);
        direction.dot(self.spec.inverse_mass() * direction)
            + lever.dot(self.spec.inverse_inertia(self.state.pose.rotation) * lever)
    }

    pub fn event(&self, kind: BodyEventKind) -> BodyEvent {
        BodyEvent { kind, body: self.id, user_data: self.user_data }
    }
}

impl FrontEnd {
    pub fn add_body(&mut self, mut def: BodyDef) -> Result<BodyId, Error> {
        self.bodies.check_room(1)?;
        self.colliders.check_room(def.colliders.len())?;
        let mut state = def.state()?;
        let colliders =
            std::mem::take(&mut def.colliders).into_iter().map(|def| self.check_collider(def));
        let colliders = colliders.collect::<Result<Vec<_>, _>>()?;
        let mass = def.mass.checked()?;
        let spec = self.complete_spec(def.spec(), &mass, colliders.iter())?;
        state.velocity = super::motion::allowed_velocity(&spec, state.velocity)?;

        let id = self.bodies.add(|id| BodyRecord {
            state,
            id,
            enabled: false,
            asleep: false,
            reported_asleep: false,
            joints_watched: false,
            load: None,
            user_data: def.user_data,
            spec,
            mass,
            drive: Drive::Velocity,
            colliders: SmallVec::new(),
            joints: Vec::new(),
        });
        for collider in colliders {
            self.attach_collider(id, collider);
        }
        self.set_enabled(id.dense(), def.enabled);
        Ok(id)
    }

    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        let index = self.bodies.resolve(id)?;
        self.remove_fittings(id);
        // A body that is gone did not wake.
        self.bodies[index].reported_asleep = false;
        self.set_enabled(index, false);
        for joint in std::mem::take(&mut self.bodies[index].joints) {
            self.detach_joint(joint.dense());
        }
        for collider in self.bodies.remove(index).colliders {
            self.colliders.remove(collider.dense());
        }
        Ok(())
    }

    pub fn set_enabled(&mut self, index: BodyIndex, enabled: bool) {
        match (self.bodies[index].enabled, enabled) {
            (false, true) => self.enter_body(index),
            (true, false) => {
                self.withdraw_body(index);
                for collider in self.bodies[index].colliders.clone() {
                    self.end_pairs_of(collider.dense());
                }
            }
            _ => {}
        }
    }

    pub fn edit_body(
        &mut self,
        index: BodyIndex,
        edit: impl FnOnce(&mut BodySpec, &mut MassDef),
    ) -> Result<(), Error> {
        let body = &self.bodies[index];
        let (mut spec, mut mass) = (body.spec, body.mass);
        edit(&mut spec, &mut mass);
        if (spec, mass) == (body.spec, body.mass) {
            return Ok(());
        }
        let mass = mass.checked()?;
        let spec = self.complete_spec(spec, &mass, self.collider_defs(body))?;
        self.bodies[index].mass = mass;
        self.replace_spec(index, spec);
        Ok(())
    }

    pub fn mass_properties(&self, body: &BodyRecord) -> MassProperties {
        if body.spec.kind == BodyKind::Fixed {
            body.mass.properties(self.collider_defs(body))
        } else {
            body.spec.mass
        }
    }

    /// Checks `spec`, and fills in what follows from the mass settings and the colliders.
    pub(super) fn complete_spec<'a>(
        &self,
        mut spec: BodySpec,
        mass: &MassDef,
        colliders: impl Iterator<Item = &'a ColliderDef> + Clone,
    ) -> Result<BodySpec, Error> {
        check::body(&spec)?;
        self.require(spec.kind == BodyKind::Kinematic, Ability::KinematicBodies)?;
        self.require(spec.linear_damping + spec.angular_damping > 0.0, Ability::Damping)?;
        self.require(!spec.locked_axes.is_empty(), Ability::LockedAxes)?;
        self.require(spec.bullet, Ability::Bullets)?;
        if spec.kind == BodyKind::Fixed {
            (spec.mass, spec.reach) = Default::default();
            return Ok(spec);
        }

        if spec.kind == BodyKind::Dynamic {
            colliders.clone().try_for_each(ColliderDef::check_movable)?;
        }
        spec.mass = mass.properties(colliders.clone());
        if spec.kind == BodyKind::Dynamic {
            MassDef::check_movable(&spec.mass)?;
        }
        let solids = colliders.filter(|collider| !collider.sensor);
        let reach = |solid: &ColliderDef| {
            solid
                .shape
                .geometry()
                .reach_from(solid.pose().inverse_transform_point(spec.mass.center))
        };
        // A body without a surface reaches as far as the ball that it weighs like, so that it
        // does not fall asleep spinning.
        spec.reach = solids.map(reach).reduce(f32::max).unwrap_or(0.5);
        Ok(spec)
    }

    /// Gives a body a completed `spec`.
    pub(super) fn replace_spec(&mut self, index: BodyIndex, spec: BodySpec) {
        let old = self.bodies[index].spec;
        if spec == old {
            return;
        }
        let enabled = self.bodies[index].enabled;
        let changes_kind = spec.kind != old.kind;
        if enabled && changes_kind {
            self.withdraw_body(index);
        }

        let body = &mut self.bodies[index];
        let shift = math::rotate(body.state.pose.rotation, spec.mass.center - old.mass.center);
        let linear =
            body.state.velocity.at(shift).clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
        let velocity = Velocity { linear, ..body.state.velocity };
        body.state.velocity =
            super::motion::allowed_velocity(&spec, velocity).unwrap_or(Velocity::ZERO);
        body.spec = spec;

        if changes_kind {
            body.drive = Drive::Velocity;
        }
        if enabled && changes_kind {
            self.enter_body(index);
        } else if enabled {
            self.backend.update_body(index, &spec);
            self.send_velocity(index);
            self.retune_springs(index);
            if spec.kind == BodyKind::Dynamic && is_much_lighter(&spec.mass, &old.mass) {
                self.lightened.insert(index);
            }
        }
    }

    /// Engines start each step from the forces of the last, which would launch a body that has lost
    /// most of its mass. Its contacts and joints forget them by being made anew.
    pub(super) fn unload_lightened_bodies(&mut self) {
        while let Some(index) = self.lightened.pop_first() {
            for joint in self.bodies[index].joints.clone() {
                self.withdraw_joint(joint.dense());
                self.enter_joint(joint.dense());
            }
            for collider in self.bodies[index].colliders.clone() {
                self.withdraw_collider(collider.dense());
                self.enter_collider(collider.dense());
            }
        }
    }

    /// Gives a body to the backend with all that is attached to it.
    fn enter_body(&mut self, index: BodyIndex) {
        let body = &mut self.bodies[index];
        body.enabled = true;
        self.backend.insert_body(index, &body.spec, &body.state);
        if body.spec.kind == BodyKind::Kinematic {
            self.driven.insert(index);
        }
        for collider in self.bodies[index].colliders.clone() {
            self.enter_collider(collider.dense());
        }
        for joint in self.bodies[index].joints.clone() {
            self.enter_joint(joint.dense());
        }
    }

    /// Takes a body from the backend with all that is attached to it.
    fn withdraw_body(&mut self, index: BodyIndex) {
        self.wake(index);
        self.drop_load(index);
        for joint in self.bodies[index].joints.clone() {
            self.withdraw_joint(joint.dense());
        }
        for collider in self.bodies[index].colliders.clone() {
            self.withdraw_collider(collider.dense());
        }
        self.backend.remove_body(index);
        self.driven.remove(&index);
        self.edited.remove(&index);
        self.lightened.remove(&index);

        let body = &mut self.bodies[index];
        body.enabled = false;
        if std::mem::take(&mut body.reported_asleep) {
            self.pending.bodies.push(body.event(BodyEventKind::Woke));
        }
    }
}

fn is_much_lighter(new: &MassProperties, old: &MassProperties) -> bool {
    2.0 * new.mass < old.mass
        || 2.0 * new.principal_inertia.min_element() < old.principal_inertia.min_element()
}
