//! What the front end keeps and reads of gear, rack-and-pinion, pulley and path joints.

use glam::{DVec3, Vec3};
use physics_core::fallback::machines::{Progress, Side};
use physics_core::limits::MIN_SIZE;
use physics_core::{DPose, Error, JointAxis, JointIndex, JointSpec, Machine, MachineSpec, Pose};

use crate::JointKind;
use crate::types::lever;
use crate::world::{JointRecord, Store};

#[derive(Clone)]
#[cfg_attr(feature = "save", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct MachineRecord {
    /// Its pulleys are measured from the world's centre.
    pub machine: Machine,
    /// How far along its path it is, with whole laps.
    pub travel: f64,
}

/// Refuses gears whose `frames` in the world leave the teeth no lever.
pub(super) fn check_frames(kind: JointKind, frames: [DPose; 2]) -> Result<(), Error> {
    let frames = frames.map(|frame| frame.seen_from(frames[0].position));
    let axes = frames.map(|frame| frame.transform_vector(Vec3::X));
    if kind == JointKind::Gear && lever(frames.map(|it| it.position), axes) < MIN_SIZE {
        let expected = format_args!("at least {MIN_SIZE} from each other's centres");
        return Err(Error::invalid("axes", "on one line", expected));
    }
    Ok(())
}

/// The position and the speed of `axis`, if it is one that a machine measures in its own way. Of
/// angles that differ by whole turns, it is the one nearest to `twist_near`.
pub(super) fn read(
    store: &Store,
    joint: &JointRecord,
    axis: JointAxis,
    twist_near: f32,
) -> Option<[f32; 2]> {
    let (spec, sides) = seen(store, joint, twist_near)?;
    let rows = Progress::of(&spec).begin(&spec, &sides);
    let row = rows.iter().find(|row| row.axis == Some(axis))?;
    Some([row.position, row.speed(&sides.map(|side| side.velocity()))].map(|it| it as f32))
}

/// The force of a joint on its first side, given that on its second. Only a pulley's is not opposite.
pub fn force_on_first(store: &Store, joint: &JointRecord, on_second: Vec3) -> Vec3 {
    let machine = joint.machine.as_deref().map(|record| &record.machine);
    let Some(Machine::Pulley { pulleys, ratio, .. }) = machine else { return -on_second };
    let frames = super::world_frames(store, joint);
    let [first, second] =
        [0, 1].map(|side| (pulleys[side] - frames[side].position).as_vec3().normalize_or_zero());
    first * (on_second.dot(second) / ratio)
}

/// Follows a cart along its path, after a step.
pub(super) fn follow(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    let is_path = joint.kind == JointKind::Path;
    let Some((spec, sides)) = is_path.then(|| seen(store, joint, 0.0)).flatten() else { return };
    // Its speed tells how far it went, even where the path comes near itself.
    let mut progress = Progress::of(&spec);
    progress.begin(&spec, &sides.map(|side| side.advanced(-f64::from(store.dt))));
    progress.advance(&spec, &sides, store.dt.into());
    set_travel(store, index, progress.travel());
}

/// Finds a cart on its path, when it is new or has been teleported.
pub(super) fn locate(store: &mut Store, index: JointIndex) {
    let joint = &store.joints[index];
    if let Some(MachineRecord { machine: Machine::Path { spline }, travel }) =
        joint.machine.as_deref()
    {
        let travel = spline.locate(cart_on_track(super::world_frames(store, joint)), *travel);
        set_travel(store, index, travel);
    }
}

/// The origin of the second of a joint's `frames`, relative to the first.
pub(super) fn cart_on_track([track, cart]: [DPose; 2]) -> DVec3 {
    track.rotation.as_dquat().normalize().conjugate() * (cart.position - track.position)
}

/// A joint's frames, with the first moved along its path if it has one.
pub(crate) fn present_frames(joint: &JointRecord) -> [Pose; 2] {
    match joint.machine.as_deref() {
        Some(MachineRecord { machine: Machine::Path { spline }, travel }) => {
            [joint.frames[0] * spline.pose_at(*travel as f32), joint.frames[1]]
        }
        _ => joint.frames,
    }
}

/// The mass that the travel of a gear, a rack or a pulley moves, and the moment that its angle does,
/// if its bodies are on bearings.
pub(super) fn effective_masses(store: &Store, joint: &JointRecord) -> Option<[f32; 2]> {
    let machine = &joint.machine.as_ref()?.machine;
    let frames = super::world_frames(store, joint);
    let [first, second] = [0, 1].map(|side| {
        let body = joint.bodies[side].map(|it| &store.bodies[it]).filter(|it| it.is_dynamic());
        body.map_or([0.0; 2], |body| {
            let (mass, axis) = (body.spec.mass, frames[side].transform_vector(Vec3::X));
            let local = body.state.pose.inverse_transform_vector(axis);
            let offset = body.arm_to(frames[side].position).cross(axis).length_squared();
            [mass.mass, local.dot(mass.inertia() * local) + mass.mass * offset]
        })
    });
    match *machine {
        Machine::Gear { ratio } => Some([0.0, second[1] + first[1] / (ratio * ratio)]),
        Machine::RackAndPinion { radius } => {
            let moment = first[1] + second[0] * radius * radius;
            Some([moment / (radius * radius), moment])
        }
        Machine::Pulley { ratio, .. } => {
            let masses = [first[0], second[0] / (ratio * ratio)].into_iter().filter(|&it| it > 0.0);
            Some([1.0 / masses.map(f32::recip).sum::<f32>(), 0.0])
        }
        _ => None,
    }
}

fn set_travel(store: &mut Store, index: JointIndex, travel: f64) {
    store.joints[index].machine.iter_mut().for_each(|machine| machine.travel = travel);
}

fn seen(store: &Store, joint: &JointRecord, twist_near: f32) -> Option<(MachineSpec, [Side; 2])> {
    let MachineRecord { machine, travel } = joint.machine.as_deref()?;
    let mut spec = JointSpec::default();
    (spec.bodies, spec.frames, spec.freedoms) = (joint.bodies, joint.frames, *joint.freedoms());
    (spec.twist_near, spec.world_position) = (twist_near, joint.world_position);
    let sides = Side::both(&spec, |body| (&store.bodies[body].spec, store.bodies[body].state));
    Some((MachineSpec::new(machine.clone(), spec, *travel), sides))
}
