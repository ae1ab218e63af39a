//! From a joint as the game describes it to the one general joint that backends take.

use glam::Vec3;
use physics_core::{
    BodyIndex, BodyKind, EffectiveMass, Freedom, Freedoms, JointAxis, JointIndex, JointSpec,
    MachineSpec, Spring,
};

use super::machines::{self, MachineRecord};
use crate::JointKind;
use crate::types::Handle;
use crate::world::{JointRecord, Store};

/// A spring whose stiffness and damping add up to less than this is dropped. The reciprocals of
/// stiffer ones are finite.
const MIN_STIFFNESS: f32 = 1e-12;

fn of(store: &Store, joint: &JointRecord) -> JointSpec {
    let mut spec = JointSpec::default();
    (spec.bodies, spec.collide, spec.twist_near) = (joint.bodies, joint.collide, joint.turns.sent);
    let shift = if joint.machine.is_some() { 0 } else { joint.freedoms().twist_axis() };
    (spec.freedoms, spec.frames) = joint.freedoms().cycled(joint.frames, shift);
    spec.frames.iter_mut().for_each(|it| it.position = it.transform_point(joint.frame_offset));
    if spec.freedoms.locks(&JointAxis::LINEAR) {
        spec.freedoms[JointAxis::Distance] = Freedom::FREE;
    }
    if spec.freedoms.locks(&[JointAxis::AboutY, JointAxis::AboutZ]) {
        spec.freedoms[JointAxis::Swing] = Freedom::FREE;
    }
    let masses = depends_on_mass(&spec.freedoms).then(|| effective_masses(store, joint, &spec));
    if let Some(side) = joint.bodies.iter().position(Option::is_none) {
        spec.world_position = joint.world_position + spec.frames[side].position.as_dvec3();
        spec.frames[side].position = spec.world_position.as_vec3();
    }
    for &axis in JointAxis::ALL {
        let mass = || masses.as_ref().map_or(0.0, |mass_along| mass_along(axis));
        spec.freedoms[axis] = in_real_units(spec.freedoms[axis], mass);
    }
    spec
}

/// Tells the backend of a change to a joint, if it has that joint.
pub fn send(store: &mut Store, index: JointIndex) {
    if store.joints[index].active {
        let spec = of(store, &store.joints[index]);
        match store.joints[index].machine {
            Some(_) => send_machine(store, index, spec),
            None => store.backend.update_joint(index, &spec),
        }
    }
}

/// Gives a joint to the backend. A machine arrives as a joint that only links its bodies, at their
/// centres of mass, and is then made a machine.
pub(super) fn insert(store: &mut Store, index: JointIndex) {
    let spec = of(store, &store.joints[index]);
    if store.joints[index].machine.is_none() {
        return store.backend.insert_joint(index, &spec);
    }
    let mut link = spec;
    link.freedoms = Freedoms::default();
    for (frame, body) in link.frames.iter_mut().zip(spec.bodies) {
        frame.position = body.map_or(frame.position, |body| store.bodies[body].spec.mass.center);
    }
    store.backend.insert_joint(index, &link);
    send_machine(store, index, spec);
}

fn send_machine(store: &mut Store, index: JointIndex, spec: JointSpec) {
    if let Some(MachineRecord { machine, travel }) = store.joints[index].machine.as_deref() {
        let spec = MachineSpec::new(machine.clone(), spec, *travel);
        store.backend.set_machine(index, &spec);
    }
}

/// Keeps the frequencies of the springs on a body whose mass has changed.
pub fn retune_springs(store: &mut Store, body: BodyIndex) {
    for at in 0..store.bodies[body].joints.len() {
        let joint = store.bodies[body].joints[at].dense();
        if depends_on_mass(store.joints[joint].freedoms()) {
            send(store, joint);
        }
    }
}

/// A weld holds alike wherever its frames are, but no solver copes with a small body at the end of
/// a long lever. So the backend's frames are moved to within the smaller body's bounding radius.
pub(super) fn weld_offset(store: &Store, joint: &JointRecord) -> Vec3 {
    let sides = joint.bodies.into_iter().zip(joint.frames);
    let sides = sides.filter_map(|(body, frame)| Some((&store.bodies[body?].spec, frame)));
    let dynamic = sides.filter(|(spec, _)| spec.kind == BodyKind::Dynamic);
    match dynamic.min_by(|one, other| one.0.bounding_radius.total_cmp(&other.0.bounding_radius)) {
        Some((spec, frame)) if joint.kind == JointKind::Fixed => {
            let to_center = frame.inverse_transform_point(spec.mass.center);
            to_center - to_center.clamp_length_max(spec.bounding_radius)
        }
        _ => Vec3::ZERO,
    }
}

/// The springs of an axis: that of its limits, and that of its motor.
pub(super) fn springs(freedom: &Freedom) -> impl Iterator<Item = Spring> + use<> {
    let limits = freedom.limits.and_then(|limits| limits.spring);
    limits.into_iter().chain(freedom.motor.and_then(|motor| motor.spring))
}

fn depends_on_mass(freedoms: &Freedoms) -> bool {
    freedoms.iter().flat_map(|(_, freedom)| springs(freedom)).any(|spring| spring.per_mass)
}

/// The effective mass along each axis of a joint, while its locked axes are held.
fn effective_masses(
    store: &Store,
    joint: &JointRecord,
    spec: &JointSpec,
) -> impl Fn(JointAxis) -> f32 + use<> {
    let (poses, _) = store.side_poses(joint);
    let mut spec = *spec;
    if joint.machine.is_some() {
        spec.frames = machines::present_frames(joint);
    }
    let (coordinates, of_machine) =
        (spec.coordinates(poses), machines::effective_masses(store, joint));
    let sides =
        [0, 1].map(|side| spec.bodies[side].map(|it| (&store.bodies[it].spec, poses[side])));
    let mut inverse_mass = EffectiveMass::new(sides, coordinates.frames[1].position);
    for (axis, _) in spec.freedoms.iter().filter(|(_, freedom)| freedom.is_locked()) {
        inverse_mass.lock(coordinates.row(axis));
    }
    move |axis| match of_machine {
        Some(masses) => masses[usize::from(axis.is_angular())],
        None => inverse_mass.mass(coordinates.row(axis)),
    }
}

/// Turns springs by frequency into stiffness and damping, and drops what can have no effect.
fn in_real_units(mut freedom: Freedom, mass: impl Fn() -> f32) -> Freedom {
    if freedom.is_locked() {
        return Freedom::LOCKED;
    }
    let has_effect = |spring: &mut Option<Spring>| {
        *spring = spring.map(|spring| spring.on_mass(mass()));
        spring.is_none_or(|spring| spring.stiffness + spring.damping >= MIN_STIFFNESS)
    };
    freedom.limits.take_if(|limits| !has_effect(&mut limits.spring));
    freedom.motor.take_if(|motor| !has_effect(&mut motor.spring) || motor.max_effort == 0.0);
    freedom
}
