//! Loading: from the stored format to a running world, through the checks that a game's calls get.

use glam::{DVec3, Vec3};
use physics_core::limits::{MAX_DT, MAX_FORCE};
use physics_core::{BodyKind, Error, Pair};

use super::format;
use crate::systems::Systems;
use crate::systems::character::{CharacterRecord, Input};
use crate::systems::vehicle::{VehicleRecord, Wheel};
use crate::types::{Events, Handle, check};
use crate::world::arena::Arena;
use crate::world::contacts::WarmUp;
use crate::world::{
    FrontEnd, GuardedBackend, KinematicDrive, Store, bodies, joints, motion, rules,
};
use crate::{BodyDef, ColliderId, JointDef, WheelState, WorldDef};

/// Builds `saved` on a new engine of the same kind as `backend`, with the same threads.
pub fn world(
    backend: &GuardedBackend,
    saved: &format::World,
) -> Result<(FrontEnd, Systems), Error> {
    let (mut front, mut systems) = empty_world(backend, saved)?;
    for format::Body { def, colliders, .. } in &saved.bodies {
        check::count("colliders", colliders.len(), def.colliders.len(), def.colliders.len())?;
        let exact_position = unless_edited(def.exact_position, def.position);
        bodies::add(&mut front, BodyDef { exact_position, asleep: false, ..def.clone() })?;
    }
    for joint in &saved.joints {
        let def = JointDef { exact_position: joint.exact_position, ..joint.def.clone() };
        let index = joints::load(&mut front, &def)?.dense();
        let angle = check::range("angle", joint.angle, -MAX_FORCE, MAX_FORCE)?;
        joints::turns::resume(&mut front.store, index, angle);
    }
    for &(pair, ignore) in &saved.ignored {
        rules::set_ignore(&mut front, pair, ignore)?;
    }
    for &(pair, rule) in &saved.overrides {
        rules::set_override(&mut front, pair, Some(rule))?;
    }
    let origin = check::anywhere("origin", saved.origin)?;
    for saved in &saved.vehicles {
        systems.vehicles.load(&front.store, vehicle(saved.clone(), origin))?;
    }
    for saved in &saved.characters {
        systems.characters.load(&mut front.store, character(saved.clone(), origin))?;
    }
    for saved in &saved.actions {
        front.store.origin = check::anywhere("action's origin", saved.origin)?;
        systems.actions.add(&mut front.store, saved.body, saved.action.clone())?;
    }
    front.store.origin = origin;
    systems.actions.show_from(&front.store);
    saved.bodies.iter().try_for_each(|body| resume_body(&mut front, body))?;
    resume_step(&mut front, saved)?;
    Ok((front, systems))
}

/// An `exact` position, unless the `rounded` one beside it has been edited in the file.
fn unless_edited(exact: Option<DVec3>, rounded: Vec3) -> Option<DVec3> {
    exact.filter(|exact| exact.as_vec3() == rounded)
}

/// A world with nothing in it, that will issue the saved handles in the saved order.
fn empty_world(old: &GuardedBackend, saved: &format::World) -> Result<(FrontEnd, Systems), Error> {
    let format::World { gravity, bounds, sleeping, bounce_threshold, max_substeps, .. } = *saved;
    let threads = old.settings.threads;
    let def = WorldDef {
        backend: None,
        gravity,
        threads,
        sleeping,
        bounce_threshold,
        bounds,
        max_substeps,
    };
    let (settings, tag, tables) = (def.settings()?, saved.tag, &saved.handles);

    let mut store = Store::new(&def, tag, old.sibling(settings)?)?;
    store.dt = check::range("dt", saved.dt, 0.0, MAX_DT)?;
    let colliders = saved.bodies.iter().flat_map(|body| body.colliders.iter().copied());
    expect(&mut store.bodies, &tables.bodies, saved.bodies.iter().map(|it| it.id))?;
    expect(&mut store.colliders, &tables.colliders, colliders)?;
    expect(&mut store.joints, &tables.joints, saved.joints.iter().map(|it| it.id))?;

    let mut systems = Systems::new(tag);
    let Systems { actions, characters, vehicles } = &mut systems;
    expect(&mut vehicles.records, &tables.vehicles, saved.vehicles.iter().map(|it| it.id))?;
    expect(&mut characters.records, &tables.characters, saved.characters.iter().map(|it| it.id))?;
    expect(&mut actions.records, &tables.actions, saved.actions.iter().map(|it| it.id))?;
    Ok((FrontEnd::new(store), systems))
}

fn expect<H: Handle, T>(
    arena: &mut Arena<H, T>,
    table: &format::HandleTable,
    handles: impl Iterator<Item = H>,
) -> Result<(), Error> {
    arena.expect(table.generations.clone(), table.vacant.clone(), handles)
}

/// Restores what adding a body does not set: the order of its joints, its sleep and its target.
fn resume_body(front: &mut FrontEnd, saved: &format::Body) -> Result<(), Error> {
    let body = &mut front.store.bodies[saved.id.dense()];
    body.joints.sort_by_cached_key(|joint| saved.joints.iter().position(|it| it == joint));
    body.reported_asleep = saved.reported_asleep && body.is_simulated();
    body.asleep = saved.asleep && body.is_simulated() && front.store.backend.settings.sleeping;
    if body.asleep && !body.reported_asleep {
        front.drowsy.insert(saved.id.dense());
    }
    front.store.sleeping_count += usize::from(body.asleep);
    match saved.drive {
        format::Drive::Target(target) => motion::move_to(front, saved.id.dense(), target)?,
        format::Drive::Arrived if body.spec.kind == BodyKind::Kinematic => {
            body.drive = KinematicDrive::Arrived;
        }
        _ => {}
    }
    Ok(())
}

/// Restores what one step leaves for the next: pairs, forces and events.
fn resume_step(front: &mut FrontEnd, saved: &format::World) -> Result<(), Error> {
    let store = &mut front.store;
    for &sides in &saved.touching {
        front.contacts.touching.insert(checked_pair(store, sides, 0)?, ());
    }
    for &sides in &saved.sensed {
        front.sensors.overlaps.insert(checked_pair(store, sides, 1)?, ());
    }
    front.warm_up = WarmUp::run(store, &mut front.contacts)?;
    for (_, load) in &saved.loads {
        check::vector("force", load.force, f32::MAX)?;
        check::vector("torque", load.torque, f32::MAX)?;
    }
    front.forces.restore(store, &saved.loads);
    // No joint event is ever pending between steps, and a step would remove the joint of one.
    let format::Events { contacts, sensors, bodies, .. } = saved.pending.clone();
    store.events.pending = Events { contacts, sensors, bodies, joints: Vec::new() };
    Ok(())
}

fn checked_pair(store: &Store, sides: [ColliderId; 2], sensors: usize) -> Result<Pair, Error> {
    let pair = Pair::new(store.colliders.resolve(sides[0])?, store.colliders.resolve(sides[1])?);
    let [one, other] = store.bodies_of(pair);
    let count = store.colliders_of(pair).iter().filter(|side| side.def.sensor).count();
    if one.id == other.id || !one.enabled || !other.enabled || count != sensors {
        return Err(Error::invalid("pair", format_args!("{sides:?}"), "two that can meet"));
    }
    Ok(pair)
}

fn vehicle(saved: format::Vehicle, origin: DVec3) -> VehicleRecord {
    let format::Vehicle { id, chassis, def, controls, gear, engine_speed, .. } = saved;
    let wheel = |format::Wheel { state, road_speed, shear, force }| Wheel {
        ground: state.ground.map(|hit| hit.at(origin)),
        state: WheelState { ground: None, ..state },
        road_speed,
        shear,
        force,
        ..Wheel::default()
    };
    VehicleRecord {
        id,
        chassis,
        def,
        controls,
        gear,
        shift_time_left: saved.shifting,
        engine_speed,
        wheels: saved.wheels.into_iter().map(wheel).collect(),
        coupling_torques: saved.couplings,
        steering_trim: saved.steering_trim,
    }
}

fn character(saved: format::Character, origin: DVec3) -> CharacterRecord {
    let format::Character { id, body, def, crouching, crushed, ground, hits, .. } = saved;
    let format::CharacterInput {
        walk,
        crouch,
        launch,
        rotation,
        jumps,
        climb,
        water,
        water_origin,
    } = saved.wish;
    CharacterRecord {
        id,
        body,
        def,
        colliders: saved.parts,
        input: Input { walk, crouch, launch, rotation, jumps, climb, water, water_origin },
        air_velocity: saved.flight,
        crouching,
        crushed,
        ground: ground.map(|hit| hit.at(origin)),
        hits,
        last_position: unless_edited(saved.exact_arrival, saved.arrival)
            .unwrap_or(saved.arrival.as_dvec3()),
        is_clear: saved.clear,
        ride: saved.ride,
        knockback: saved.knockback,
        pace: saved.pace,
        fall_speed: saved.fall_speed,
        swimming: saved.swimming,
        hold: saved.hold.map(|hit| hit.at(origin)),
        approach: 0.0,
        skip: Vec3::ZERO,
        forecast: None,
    }
}
