//! Saving: from a running world to the stored format.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;
use physics_core::Pair;
use physics_core::limits::MAX_FORCE;

use super::exact::Exact;
use super::format;
use crate::JointDef;
use crate::systems::Systems;
use crate::systems::action::ActionRecord;
use crate::systems::character::{CharacterRecord, Input};
use crate::systems::vehicle::{VehicleRecord, Wheel};
use crate::types::{Events, Handle};
use crate::world::arena::Arena;
use crate::world::{BodyRecord, FrontEnd, JointRecord, KinematicDrive, Store, rules};

/// A whole world, from [`World::save`](crate::World::save). Any world can
/// [`load`](crate::World::load) it. With the feature `save` it goes to and from files.
///
/// It has a neutral part, from which any engine goes on alike. It may also have one engine's own
/// state, such as the last forces at each contact, from which that engine goes on bit for bit.
#[derive(Clone)]
pub struct Save {
    pub(crate) world: Arc<format::World>,
    pub(crate) exact: Option<Exact>,
}

impl Save {
    pub(crate) fn new(front: &FrontEnd, systems: &Systems) -> Self {
        Self { world: world(front, systems).into(), exact: Exact::of(front, systems) }
    }

    /// The engine on which it goes on bit for bit. There is none for a save that was read from JSON,
    /// or that another version of this library wrote.
    pub fn exact_backend(&self) -> Option<&str> {
        self.exact.as_ref()?.backend()
    }

    /// The neutral part alone. Its file is smaller, and loading checks every value in it.
    #[must_use]
    pub fn neutral(&self) -> Self {
        Self { world: Arc::clone(&self.world), exact: None }
    }

    /// The call that loads it in a replay.
    pub(crate) fn to_call(&self) -> format::Call {
        #[cfg(feature = "save")]
        if let Some(state) = self.stored_state() {
            return format::Call::LoadExact(Arc::clone(&self.world), state);
        }
        format::Call::Load(Arc::clone(&self.world))
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Save")
            .field("bodies", &self.world.bodies.len())
            .finish_non_exhaustive()
    }
}

/// The neutral part.
pub(crate) fn world(front: &FrontEnd, systems: &Systems) -> format::World {
    let (store, settings) = (&front.store, &front.store.backend.settings);
    let sides = |pair: Pair| store.colliders_of(pair).map(|collider| collider.id);
    let Events { contacts, sensors, bodies, joints } = store.events.pending.clone();
    format::World {
        tag: store.tag,
        gravity: store.gravity,
        bounds: store.bounds,
        sleeping: settings.sleeping,
        bounce_threshold: settings.bounce_threshold,
        dt: store.dt,
        bodies: store.bodies.iter().map(|record| body(store, record)).collect(),
        joints: store.joints.iter().map(joint).collect(),
        vehicles: systems
            .vehicles
            .records
            .iter()
            .map(|it| vehicle(it.clone(), store.origin))
            .collect(),
        characters: systems
            .characters
            .records
            .iter()
            .map(|it| character(it.clone(), store.origin))
            .collect(),
        actions: systems.actions.records.iter().cloned().map(action).collect(),
        loads: front.forces.by_handle(store).collect(),
        touching: front.contacts.touching.pairs().map(sides).collect(),
        sensed: front.sensors.overlaps.pairs().map(sides).collect(),
        pending: format::Events { contacts, sensors, bodies, joints },
        handles: format::HandleTables {
            bodies: handle_table(&store.bodies),
            colliders: handle_table(&store.colliders),
            joints: handle_table(&store.joints),
            vehicles: handle_table(&systems.vehicles.records),
            characters: handle_table(&systems.characters.records),
            actions: handle_table(&systems.actions.records),
        },
        max_substeps: settings.max_substeps,
        origin: store.origin,
        ignored: rules::all_ignored(front).collect(),
        overrides: rules::all_overrides(store).collect(),
    }
}

fn body(store: &Store, body: &BodyRecord) -> format::Body {
    let def = store.body_def(body, DVec3::ZERO);
    let drive = match body.drive {
        KinematicDrive::Velocity => format::Drive::Velocity,
        KinematicDrive::Target(target) => format::Drive::Target(target),
        KinematicDrive::Arrived => format::Drive::Arrived,
    };
    let BodyRecord { id, asleep, reported_asleep, .. } = *body;
    let (colliders, joints) = (body.colliders.to_vec(), body.joints.clone());
    format::Body { id, def, colliders, joints, drive, asleep, reported_asleep }
}

fn joint(joint: &JointRecord) -> format::Joint {
    let def = JointDef { angle_near: 0.0, exact_position: None, ..joint.def(DVec3::ZERO) };
    // An angle that was loaded at the limit can round past it, and must load again.
    let angle = joint.turns.angle.clamp(-MAX_FORCE, MAX_FORCE);
    format::Joint { id: joint.id, def, angle, exact_position: if_rounded(joint.world_position) }
}

/// `position`, unless single precision holds it.
fn if_rounded(position: DVec3) -> Option<DVec3> {
    (position.as_vec3().as_dvec3() != position).then_some(position)
}

fn vehicle(vehicle: VehicleRecord, origin: DVec3) -> format::Vehicle {
    let VehicleRecord { id, chassis, def, controls, gear, engine_speed, .. } = vehicle;
    let wheel = |wheel @ Wheel { road_speed, shear, force, .. }| format::Wheel {
        state: wheel.state(origin),
        road_speed,
        shear,
        force,
    };
    format::Vehicle {
        id,
        chassis,
        def,
        controls,
        gear,
        shifting: vehicle.shift_time_left,
        engine_speed,
        wheels: vehicle.wheels.into_iter().map(wheel).collect(),
        couplings: vehicle.coupling_torques,
        steering_trim: vehicle.steering_trim,
    }
}

fn character(character: CharacterRecord, origin: DVec3) -> format::Character {
    let CharacterRecord { id, body, def, crouching, crushed, ground, hits, .. } = character;
    let Input { walk, crouch, launch, rotation, jumps, climb, water, water_origin } =
        character.input;
    format::Character {
        id,
        body,
        def,
        parts: character.colliders,
        wish: format::CharacterInput {
            walk,
            crouch,
            launch,
            rotation,
            jumps,
            climb,
            water,
            water_origin,
        },
        flight: character.air_velocity,
        crouching,
        crushed,
        ground: ground.map(|hit| hit.seen_from(origin)),
        hits,
        arrival: character.last_position.as_vec3(),
        exact_arrival: if_rounded(character.last_position),
        clear: character.is_clear,
        ride: character.ride,
        knockback: character.knockback,
        pace: character.pace,
        fall_speed: character.fall_speed,
        swimming: character.swimming,
        hold: character.hold.map(|hit| hit.seen_from(origin)),
    }
}

fn action(ActionRecord { id, body, action, origin, .. }: ActionRecord) -> format::BodyAction {
    format::BodyAction { id, body, action, origin }
}

fn handle_table<H: Handle, T>(arena: &Arena<H, T>) -> format::HandleTable {
    let (generations, vacant) = arena.handle_table();
    format::HandleTable { generations, vacant }
}
