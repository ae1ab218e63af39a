//! Adding, changing and removing bodies.

use glam::Vec3;
use physics_core::limits::MAX_SPEED;
use physics_core::{Ability, BodyIndex, BodyKind, BodySpec, Error, MassProperties, Velocity, math};
use smallvec::SmallVec;

use super::{BodyRecord, FrontEnd, KinematicDrive, Store, colliders, joints, motion};
use crate::types::Handle;
use crate::{BodyDef, BodyEventKind, BodyId, ColliderDef, MassDef};

pub fn add(front: &mut FrontEnd, mut def: BodyDef) -> Result<BodyId, Error> {
    let store = &mut front.store;
    store.bodies.check_room(1)?;
    store.colliders.check_room(def.colliders.len())?;
    let mut state = def.state()?;
    let collider_defs = def.colliders.drain(..).map(|def| colliders::checked(store, def));
    let collider_defs = collider_defs.collect::<Result<Vec<_>, _>>()?;
    let mass = def.mass.checked()?;
    let spec = complete_spec(store, def.spec(), &mass, collider_defs.iter())?;
    state.velocity = motion::allowed_velocity(&spec, state.velocity)?;

    let id = store.bodies.add(|id| BodyRecord {
        state,
        id,
        enabled: false,
        asleep: false,
        reported_asleep: false,
        has_tracked_joints: false,
        load: None,
        user_data: def.user_data,
        spec,
        mass,
        drive: KinematicDrive::Velocity,
        colliders: SmallVec::new(),
        joints: Vec::new(),
        gait: None,
    });
    for collider in collider_defs {
        colliders::attach(store, id, collider);
    }
    set_enabled(front, id.dense(), def.enabled);
    Ok(id)
}

pub fn remove(front: &mut FrontEnd, id: BodyId) -> Result<(), Error> {
    let index = front.store.bodies.resolve(id)?;
    // A body that is removed in its sleep reports no waking.
    front.store.bodies[index].reported_asleep = false;
    set_enabled(front, index, false);
    let store = &mut front.store;
    for joint in std::mem::take(&mut store.bodies[index].joints) {
        joints::detach(store, joint.dense());
    }
    for collider in store.bodies.remove(index).colliders {
        store.colliders.remove(collider.dense());
    }
    Ok(())
}

pub fn set_enabled(front: &mut FrontEnd, index: BodyIndex, enabled: bool) {
    match (front.store.bodies[index].enabled, enabled) {
        (false, true) => activate(front, index),
        (true, false) => {
            deactivate(front, index);
            for collider in front.store.bodies[index].colliders.clone() {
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
    let spec = complete_spec(store, spec, &mass, store.collider_defs(body))?;
    store.bodies[index].mass = mass;
    replace_spec(front, index, spec);
    Ok(())
}

/// Checks `spec`, and fills in what follows from the mass settings and the colliders.
pub(super) fn complete_spec<'a>(
    store: &Store,
    mut spec: BodySpec,
    mass: &MassDef,
    colliders: impl Iterator<Item = &'a ColliderDef> + Clone,
) -> Result<BodySpec, Error> {
    BodyDef::check_spec(&spec)?;
    let backend = &store.backend;
    backend.require(spec.kind == BodyKind::Kinematic, Ability::KinematicBodies)?;
    backend.require(spec.linear_damping + spec.angular_damping > 0.0, Ability::Damping)?;
    backend.require(!spec.locked_axes.is_empty(), Ability::LockedAxes)?;
    backend.require(spec.bullet, Ability::Bullets)?;
    if spec.kind == BodyKind::Fixed {
        (spec.mass, spec.bounding_radius) = Default::default();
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
    let bounding_radius = |solid: &ColliderDef| {
        solid.shape.geometry().reach_from(solid.pose().inverse_transform_point(spec.mass.center))
    };
    // A body without a solid collider has the mass of a ball of this radius. It gets the radius
    // too, so that it does not fall asleep while it spins.
    spec.bounding_radius = solids.map(bounding_radius).reduce(f32::max).unwrap_or(0.5);
    Ok(spec)
}

/// Gives a body a `spec` from [`complete_spec`].
pub(super) fn replace_spec(front: &mut FrontEnd, index: BodyIndex, spec: BodySpec) {
    let BodyRecord { spec: old, enabled, .. } = front.store.bodies[index];
    if spec == old {
        return;
    }
    let changes_kind = spec.kind != old.kind;
    if enabled && changes_kind {
        deactivate(front, index);
    }

    // The velocity is that of the centre of mass, which may have moved within the body.
    let body = &mut front.store.bodies[index];
    let arm = math::rotate(body.state.pose.rotation, spec.mass.center - old.mass.center);
    let linear = body.state.velocity.at(arm).clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
    let velocity = Velocity { linear, ..body.state.velocity };
    body.state.velocity = motion::allowed_velocity(&spec, velocity).unwrap_or(Velocity::ZERO);
    body.spec = spec;

    if changes_kind {
        body.drive = KinematicDrive::Velocity;
    }
    if enabled && changes_kind {
        activate(front, index);
    } else if enabled {
        front.store.backend.update_body(index, &spec);
        motion::send_velocity(front, index);
        joints::spec::retune_springs(&mut front.store, index);
        if spec.kind == BodyKind::Dynamic && is_much_lighter(&spec.mass, &old.mass) {
            front.lightened.insert(index);
        }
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
        for collider in front.store.bodies[index].colliders.clone() {
            colliders::deactivate(front, collider.dense());
            colliders::activate(front, collider.dense());
        }
    }
}

/// Gives a body to the backend, with its colliders and joints.
fn activate(front: &mut FrontEnd, index: BodyIndex) {
    let body = &mut front.store.bodies[index];
    body.enabled = true;
    front.store.backend.insert_body(index, &body.spec, &body.state);
    if body.spec.kind == BodyKind::Kinematic {
        front.kinematics.driven.insert(index);
    }
    for collider in body.colliders.clone() {
        colliders::activate(front, collider.dense());
    }
    for joint in front.store.bodies[index].joints.clone() {
        joints::activate(front, joint.dense());
    }
}

/// Takes a body from the backend, with its colliders and joints.
fn deactivate(front: &mut FrontEnd, index: BodyIndex) {
    front.store.wake(index);
    front.forces.remove(&mut front.store, index);
    for joint in front.store.bodies[index].joints.clone() {
        joints::deactivate(front, joint.dense());
    }
    for collider in front.store.bodies[index].colliders.clone() {
        colliders::deactivate(front, collider.dense());
    }
    front.store.backend.remove_body(index);
    front.kinematics.driven.remove(&index);
    front.store.edited.remove(&index);
    front.lightened.remove(&index);

    let body = &mut front.store.bodies[index];
    body.enabled = false;
    if std::mem::take(&mut body.reported_asleep) {
        front.store.events.pending.bodies.push(body.event(BodyEventKind::Woke));
    }
}
