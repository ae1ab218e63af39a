//! Adding, changing and removing bodies.

use glam::DVec3;
use physics_core::{BodyIndex, BodyKind, BodySpec, Error, MassProperties, RuleSide, Velocity};

use super::{
    BodyRecord, FrontEnd, KinematicDrive, Store, colliders, joints, motion, reshaping, rules,
    sleep, speed_caps,
};
use crate::types::{Handle, PreparedBody};
use crate::{BodyDef, BodyEventKind, BodyId, MassDef};

pub fn add(front: &mut FrontEnd, def: BodyDef) -> Result<BodyId, Error> {
    let store = &mut front.store;
    store.bodies.check_room(1)?;
    store.colliders.check_room(def.colliders.len())?;
    let mut body = def.prepare(store.origin)?;
    store.check_position("position", body.state.pose.position)?;
    store.backend.require_all(body.abilities())?;

    let id = add_record(store, &body, DVec3::ZERO);
    for collider in body.def.colliders.drain(..) {
        colliders::attach(store, id, || collider);
    }
    enter(front, id.dense(), &body.def);
    Ok(id)
}

/// Adds the record of a body, moved by `offset`. It is disabled, and has no colliders.
pub(super) fn add_record(store: &mut Store, body: &PreparedBody, offset: DVec3) -> BodyId {
    let mut state = body.state;
    state.pose.position += offset;
    store.bodies.add(|id| BodyRecord {
        state,
        id,
        enabled: false,
        asleep: false,
        reported_asleep: false,
        has_tracked_joints: false,
        load: None,
        user_data: body.def.user_data,
        spec: body.spec,
        mass: body.def.mass,
        drive: KinematicDrive::Velocity,
        colliders: Default::default(),
        joints: Vec::new(),
        gait: None,
    })
}

/// Lets a new body take part in the world, if its `def` says so.
pub(super) fn enter(front: &mut FrontEnd, index: BodyIndex, def: &BodyDef) {
    if def.enabled && def.asleep && sleep::may_sleep(&front.store, index) {
        sleep::make_drowsy(front, index);
    }
    set_enabled(front, index, def.enabled);
}

pub fn remove(front: &mut FrontEnd, id: BodyId) -> Result<(), Error> {
    let index = front.store.bodies.resolve(id)?;
    // A body that is removed in its sleep reports no waking.
    front.store.bodies[index].reported_asleep = false;
    front.reshaped.remove(&index);
    set_enabled(front, index, false);
    rules::forget(front, RuleSide::Body(index));
    for place in 0..front.store.bodies[index].colliders.len() {
        rules::forget(
            front,
            RuleSide::Collider(front.store.bodies[index].colliders[place].dense()),
        );
    }
    let store = &mut front.store;
    for joint in std::mem::take(&mut store.bodies[index].joints) {
        joints::detach(store, joint.dense());
    }
    store.bodies[index].colliders.iter().for_each(|it| store.colliders.discard(it.dense()));
    store.bodies.discard(index);
    Ok(())
}

pub fn set_enabled(front: &mut FrontEnd, index: BodyIndex, enabled: bool) {
    if front.store.bodies[index].enabled != enabled {
        reshaping::finish(front, index);
    }
    match (front.store.bodies[index].enabled, enabled) {
        (false, true) => activate(front, index),
        (true, false) => {
            deactivate(front, index);
            for collider in &front.store.bodies[index].colliders.clone() {
                colliders::end_pairs(front, collider.dense());
            }
        }
        _ => {}
    }
}

/// Disables a body that has diverged or left the world's bounds, and reports that `cause`.
pub(super) fn lose(front: &mut FrontEnd, index: BodyIndex, cause: BodyEventKind) {
    set_enabled(front, index, false);
    let body = &mut front.store.bodies[index];
    if cause == BodyEventKind::Diverged {
        body.state.velocity = Velocity::ZERO;
    }
    front.store.events.pending.bodies.push(body.event(cause));
}

/// Changes a body's settings or its mass, if the result is valid.
pub fn edit(
    front: &mut FrontEnd,
    index: BodyIndex,
    edit: impl FnOnce(&mut BodySpec, &mut MassDef),
) -> Result<(), Error> {
    let store = &mut front.store;
    let body = &store.bodies[index];
    let (mut spec, mut mass) = (body.spec, body.mass);
    edit(&mut spec, &mut mass);
    if (spec, mass) == (body.spec, body.mass) {
        return Ok(());
    }
    let mass = mass.checked()?;
    let spec = BodyDef::complete_spec(spec, &mass, store.collider_defs(body))?;
    store.backend.require_all(BodyDef::abilities(&spec))?;
    store.bodies[index].mass = mass;
    reshaping::finish(front, index);
    replace_spec(front, index, spec);
    Ok(())
}

/// Gives a body a complete `spec`.
pub(super) fn replace_spec(front: &mut FrontEnd, index: BodyIndex, spec: BodySpec) {
    let BodyRecord { spec: old, enabled, .. } = front.store.bodies[index];
    if spec == old {
        return;
    }
    let changes_kind = spec.kind != old.kind;
    let is_replaced = enabled && (changes_kind || spec.dominance != old.dominance);
    let load = front.forces.on(&front.store.bodies[index]);
    if is_replaced {
        deactivate(front, index);
    }

    let body = &mut front.store.bodies[index];
    body.set_spec(spec);
    if changes_kind {
        body.drive = KinematicDrive::Velocity;
    }
    if is_replaced {
        activate(front, index);
        front.forces.add(&mut front.store, index, load.force, load.torque);
    } else {
        send_spec(front, index, &old.mass);
    }
}

/// Tells the backend of a body's new settings, if it has that body with an `old` mass.
pub(super) fn send_spec(front: &mut FrontEnd, index: BodyIndex, old: &MassProperties) {
    let BodyRecord { spec, enabled: true, .. } = front.store.bodies[index] else { return };
    front.store.backend.update_body(index, &spec);
    speed_caps::update(front, index);
    motion::send_velocity(front, index);
    joints::spec::retune_springs(&mut front.store, index);
    if spec.kind == BodyKind::Dynamic && is_much_lighter(&spec.mass, old) {
        front.lightened.insert(index);
    }
}

fn is_much_lighter(new: &MassProperties, old: &MassProperties) -> bool {
    2.0 * new.mass < old.mass
        || 2.0 * new.principal_inertia.min_element() < old.principal_inertia.min_element()
}

/// Engines warm start from the impulses of the last step, which would launch a body that has lost
/// most of its mass. Its contacts and joints drop those impulses by being made anew.
pub(super) fn reset_warm_starts(front: &mut FrontEnd) {
    while let Some(index) = front.lightened.pop_first() {
        for joint in front.store.bodies[index].joints.clone() {
            joints::deactivate(front, joint.dense());
            joints::activate(front, joint.dense());
        }
        for collider in &front.store.bodies[index].colliders.clone() {
            colliders::deactivate(front, collider.dense());
            colliders::activate(front, collider.dense());
        }
    }
}

/// Gives a body to the backend, with its colliders and joints.
fn activate(front: &mut FrontEnd, index: BodyIndex) {
    let body = &mut front.store.bodies[index];
    body.enabled = true;
    front.store.backend.insert_body_f64(index, &body.spec, &body.state);
    if body.spec.kind == BodyKind::Kinematic {
        front.kinematics.driven.insert(index);
    }
    // Only a body that is added asleep is asleep here, and it wakes nothing.
    let activate = if body.asleep { colliders::insert } else { colliders::activate };
    for collider in &body.colliders.clone() {
        activate(front, collider.dense());
    }
    for joint in front.store.bodies[index].joints.clone() {
        joints::activate(front, joint.dense());
    }
    speed_caps::update(front, index);
}

/// Takes a body from the backend, with its colliders and joints.
fn deactivate(front: &mut FrontEnd, index: BodyIndex) {
    front.store.wake(index);
    for collider in &front.store.bodies[index].colliders.clone() {
        colliders::deactivate(front, collider.dense());
    }
    withdraw(front, index);
}

/// The same for a body whose colliders have gone already.
pub(super) fn withdraw(front: &mut FrontEnd, index: BodyIndex) {
    front.forces.remove(&mut front.store, index);
    for joint in front.store.bodies[index].joints.clone() {
        joints::deactivate(front, joint.dense());
    }
    front.store.backend.remove_body(index);
    front.kinematics.driven.remove(&index);
    front.store.edited.remove(&index);
    front.lightened.remove(&index);
    front.drowsy.remove(&index);
    front.capped.remove(&index);

    let body = &mut front.store.bodies[index];
    body.enabled = false;
    if std::mem::take(&mut body.reported_asleep) {
        front.store.events.pending.bodies.push(body.event(BodyEventKind::Woke));
    }
}
