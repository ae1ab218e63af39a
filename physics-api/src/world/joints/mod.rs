//! Adding, changing and removing joints.

pub(crate) mod breaking;
pub(crate) mod machines;
pub(super) mod spec;
pub(crate) mod turns;

use std::sync::Arc;

use glam::DVec3;
use physics_core::limits::MAX_FORCE;
use physics_core::{Ability, BodyIndex, DPose, Error, Freedoms, JointIndex, Machine, Pose};

use self::machines::MachineRecord;
use super::records::Turns;
use super::{BodyRecord, FrontEnd, JointRecord, Store, reshaping, sleep};
use crate::types::{Handle, check};
use crate::{BodyId, JointDef, JointId, JointKind, JointPlacement};

/// The farthest that a cart can have travelled, in m.
const MAX_TRAVEL: f32 = 1e12;

/// The points of `def` that are in the world are measured from `origin`.
pub fn add(front: &mut FrontEnd, def: &JointDef, origin: DVec3) -> Result<JointId, Error> {
    insert(front, def, origin, machines::check_frames)
}

/// Adds a saved joint, however its bodies have moved since it was made.
pub fn load(front: &mut FrontEnd, def: &JointDef) -> Result<JointId, Error> {
    insert(front, def, DVec3::ZERO, |_, _| Ok(()))
}

fn insert(
    front: &mut FrontEnd,
    def: &JointDef,
    origin: DVec3,
    check_frames: fn(JointKind, [DPose; 2]) -> Result<(), Error>,
) -> Result<JointId, Error> {
    let store = &mut front.store;
    store.joints.check_room(1)?;
    let [first, second] =
        def.attachments.map(|side| side.body().map(|body| store.bodies.resolve(body)).transpose());
    let bodies = [first?, second?];
    if bodies[0] == bodies[1] {
        let side = def.attachments[1].body().map_or("the world".into(), |body| body.to_string());
        return Err(Error::invalid("second", side, "different from the joint's first side"));
    }
    let (frames, world_position, placed) = place(store, def, bodies, origin)?;
    check_frames(def.kind, placed)?;
    let machine = def.checked_machine(origin)?;
    let angle = check::range("angle_near", def.angle_near, -MAX_FORCE, MAX_FORCE)?;
    check::range("travel_near", def.travel_near.unwrap_or(0.0) as f32, -MAX_TRAVEL, MAX_TRAVEL)?;
    check_freedoms(store, def.kind, &def.freedoms)?;
    let strength = checked_strength(store, [def.break_force, def.break_torque])?;

    let machine = machine.map(|machine| {
        let travel = match (&machine, def.travel_near) {
            (Machine::Path { spline }, None) => {
                spline.nearest(machines::cart_on_track(placed).as_vec3()).into()
            }
            (_, travel) => travel.unwrap_or(0.0),
        };
        Box::new(MachineRecord { machine, travel })
    });
    let JointDef { kind, attachments, collide, user_data, .. } = *def;
    let id = store.joints.add(|id| JointRecord {
        id,
        kind,
        attachments,
        bodies,
        frames,
        world_position,
        own_freedoms: (def.freedoms != *kind.freedoms()).then(|| Arc::new(def.freedoms)),
        collide,
        strength,
        user_data,
        turns: Turns { angle, ..Turns::default() },
        frame_offset: glam::Vec3::ZERO,
        active: false,
        machine,
    });
    bodies.into_iter().flatten().for_each(|body| store.bodies[body].joints.push(id));
    machines::locate(store, id.dense());
    turns::restart(store, id.dense());
    mark_if_tracked(store, id.dense());
    bodies.into_iter().flatten().for_each(|body| reshaping::finish(front, body));
    activate(front, id.dense());
    recheck_kinematic_contacts(&mut front.store, bodies);
    Ok(id)
}

/// The frames of `def` on these `bodies`, where the world's side is, and both frames in the world.
fn place(
    store: &Store,
    def: &JointDef,
    bodies: [Option<BodyIndex>; 2],
    origin: DVec3,
) -> Result<([Pose; 2], DVec3, [DPose; 2]), Error> {
    let poses = bodies.map(|body| body.map(|body| store.bodies[body].state.pose));
    let (frames, world_position) = def.frames(poses, origin)?;
    store.check_position("frame.position", world_position)?;
    let world = DPose::at(world_position, Pose::IDENTITY);
    Ok((frames, world_position, [0, 1].map(|side| poses[side].unwrap_or(world) * frames[side])))
}

/// Moves a joint's frames, which are relative to its bodies or to the game's origin.
pub fn set_frames(store: &mut Store, index: JointIndex, frames: [Pose; 2]) -> Result<(), Error> {
    let joint = &store.joints[index];
    let def = JointDef { placement: JointPlacement::Frames(frames), ..joint.def(store.origin) };
    let (frames, world_position, placed) = place(store, &def, joint.bodies, store.origin)?;
    if (frames, world_position) == (joint.frames, joint.world_position) {
        return Ok(());
    }
    machines::check_frames(joint.kind, placed)?;
    let joint = &mut store.joints[index];
    (joint.frames, joint.world_position) = (frames, world_position);
    store.joints[index].frame_offset = spec::weld_offset(store, &store.joints[index]);
    machines::locate(store, index);
    turns::restart(store, index);
    spec::send(store, index);
    if store.joints[index].active {
        sleep::wake_joint(store, index);
    }
    Ok(())
}

pub fn remove(front: &mut FrontEnd, id: JointId) -> Result<(), Error> {
    let index = front.store.joints.resolve(id)?;
    deactivate(front, index);
    detach(&mut front.store, index);
    Ok(())
}

/// Changes a joint's freedoms, if the result is valid.
pub fn edit(
    front: &mut FrontEnd,
    index: JointIndex,
    edit: impl FnOnce(&mut Freedoms),
) -> Result<(), Error> {
    let store = &mut front.store;
    let joint = &store.joints[index];
    let mut freedoms = *joint.freedoms();
    edit(&mut freedoms);
    if freedoms == *joint.freedoms() {
        return Ok(());
    }
    check_freedoms(store, joint.kind, &freedoms)?;
    let own = store.joints[index].own_freedoms.get_or_insert_with(|| freedoms.into());
    *Arc::make_mut(own) = freedoms;
    turns::restart(store, index);
    mark_if_tracked(store, index);
    if store.joints[index].active {
        spec::send(store, index);
        front.keep_awake.update_motor(store, index);
        sleep::wake_joint(store, index);
    }
    Ok(())
}

pub fn set_strength(
    store: &mut Store,
    index: JointIndex,
    strength: [Option<f32>; 2],
) -> Result<(), Error> {
    if checked_strength(store, strength)? != store.joints[index].strength {
        store.joints[index].strength = strength;
        mark_if_tracked(store, index);
        sleep::wake_joint(store, index);
    }
    Ok(())
}

/// A joint's frame on each side, in the world.
pub fn world_frames(store: &Store, joint: &JointRecord) -> [DPose; 2] {
    let states = store.side_states(joint);
    [0, 1].map(|side| states[side].pose * joint.frames[side])
}

/// Gives a joint to the backend, if both sides are enabled and one is dynamic.
pub(super) fn activate(front: &mut FrontEnd, index: JointIndex) {
    let store = &mut front.store;
    let sides = store.joints[index].bodies;
    let mut bodies = sides.iter().flatten().map(|&body| &store.bodies[body]);
    if bodies.clone().all(|body| body.enabled) && bodies.any(BodyRecord::is_dynamic) {
        store.joints[index].active = true;
        store.joints[index].frame_offset = spec::weld_offset(store, &store.joints[index]);
        spec::insert(store, index);
        front.keep_awake.update_motor(store, index);
        sleep::wake_joint(store, index);
    }
}

/// Takes a joint from the backend, if it is there.
pub(super) fn deactivate(front: &mut FrontEnd, index: JointIndex) {
    if std::mem::take(&mut front.store.joints[index].active) {
        sleep::wake_joint(&mut front.store, index);
        front.keep_awake.remove_motor(index);
        front.store.backend.remove_joint(index);
    }
}

/// Removes the record of a joint that the backend does not have.
pub(super) fn detach(store: &mut Store, index: JointIndex) {
    let joint = store.joints.remove(index);
    for body in joint.bodies.into_iter().flatten() {
        store.bodies[body].joints.retain(|&other| other != joint.id);
    }
    recheck_kinematic_contacts(store, joint.bodies);
}

/// After a step, checks the strength and counts the turns of each joint on the `moved` bodies.
pub(super) fn track(store: &mut Store, moved: &mut [BodyId]) {
    moved.sort_unstable();
    for &body in &*moved {
        for at in 0..store.bodies[body.dense()].joints.len() {
            let index = store.bodies[body.dense()].joints[at].dense();
            // Each joint is visited once, from the first of its bodies that moved.
            let mut sides = store.joints[index].attachments.iter().filter_map(|side| side.body());
            if sides.find(|side| moved.binary_search(side).is_ok()) == Some(body) {
                breaking::report_if_overloaded(store, index);
                machines::follow(store, index);
                turns::count(store, index);
            }
        }
    }
}

/// Marks the bodies of a joint that needs [`track`], so that a step looks at no other joints.
fn mark_if_tracked(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    for body in joint.bodies.into_iter().flatten() {
        store.bodies[body].has_tracked_joints |=
            joint.turns.counted || joint.is_breakable() || joint.kind == JointKind::Path;
    }
}

/// Adding or removing a joint can change whether its bodies collide. The backend handles that if
/// one is dynamic. If neither is, this makes the next step check their contacts.
fn recheck_kinematic_contacts(store: &mut Store, bodies: [Option<BodyIndex>; 2]) {
    let is_passive = |body: &BodyRecord| body.enabled && !body.is_dynamic();
    if let [Some(first), Some(second)] = bodies
        && [first, second].iter().all(|&body| is_passive(&store.bodies[body]))
    {
        store.edited.insert(second);
    }
}

fn check_freedoms(store: &Store, kind: JointKind, freedoms: &Freedoms) -> Result<(), Error> {
    kind.check(freedoms)?;
    let backend = &store.backend;
    backend.require(true, kind.ability())?;
    for (axis, freedom) in freedoms.iter() {
        if *freedom != kind.freedoms()[axis] {
            backend.require(freedom.limits.is_some(), Ability::JointLimits)?;
            backend.require(freedom.motor.is_some(), Ability::JointMotors)?;
            backend.require(spec::springs(freedom).count() > 0, Ability::JointSprings)?;
            backend.require(freedom.friction > 0.0, Ability::JointFriction)?;
        }
    }
    Ok(())
}

fn checked_strength(store: &Store, strength: [Option<f32>; 2]) -> Result<[Option<f32>; 2], Error> {
    check::strength(strength)?;
    store.backend.require(strength != [None; 2], Ability::JointReactions)?;
    Ok(strength)
}
