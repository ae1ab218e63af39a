//! Joints, and their reactions.

pub mod machines;
mod parts;

use physics_core::fallback::substeps::{JointStatus, SubstepRequest};
use physics_core::glam::DVec3;
use physics_core::{
    BodySpec, BodyState, EffectiveMass, Freedom, JointCoordinates, JointIndex, JointSpec, LinkId,
    Pose, Wrench,
};

use self::parts::Rows;
use crate::convert::{Frame, Twist};
use crate::engine::FeedbackRange;
use crate::scene::Scene;
use crate::solve::{self, Goal, Span};
use crate::workarounds::split_impulses::Tear;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Joint {
    pub spec: JointSpec,
    link: LinkId,
    /// Its mean load on the second body, in the step that began with `first_substep`.
    pub reaction: Wrench,
    first_substep: u64,
    pub tear: Tear,
    /// What its island last requested.
    pub request: SubstepRequest,
}

/// A joint in ODE, during a solve.
pub struct Entry {
    index: JointIndex,
    feedbacks: FeedbackRange,
    /// From its second frame to its second body's centre of mass.
    arm: DVec3,
}

pub fn insert(scene: &mut Scene, index: JointIndex, spec: &JointSpec) {
    spec.bodies.into_iter().flatten().for_each(|body| scene.bodies[body].joints.push(index));
    scene.joint_filter.insert(spec.bodies, spec.collide);
    let link = scene.islands.link(spec.bodies, ());
    scene.joints.insert(
        index,
        Joint {
            spec: *spec,
            link,
            reaction: Wrench::ZERO,
            first_substep: 0,
            tear: Tear::Suspected,
            request: SubstepRequest::default(),
        },
    );
}

pub fn update(scene: &mut Scene, index: JointIndex, spec: &JointSpec) {
    let joint = &mut scene.joints[index];
    if !joint.spec.has_frames_of(spec) {
        joint.tear = Tear::Suspected;
    }
    joint.spec = *spec;
}

pub fn remove(scene: &mut Scene, index: JointIndex) {
    scene.machines.remove(index);
    let Joint { spec, link, .. } = scene.joints.remove(index);
    scene.islands.unlink(link);
    scene.joint_filter.remove(spec.bodies, spec.collide);
    for body in spec.bodies.into_iter().flatten() {
        scene.bodies[body].joints.retain(|other| *other != index);
    }
}

/// The greatest [leverage](EffectiveMass::leverage) on any axis that a joint holds or drives.
pub fn leverage(scene: &Scene, index: JointIndex) -> f32 {
    let (freedoms, (mass, coordinates)) =
        (&scene.joints[index].spec.freedoms, effective_mass(scene, index));
    let axes = freedoms.iter().filter(|(_, freedom)| **freedom != Freedom::FREE);
    axes.map(|(axis, _)| mass.leverage(freedoms, &coordinates, axis)).fold(1.0, f32::max)
}

/// The effective mass of its bodies at its second frame, and the coordinates that give its rows.
fn effective_mass(scene: &Scene, index: JointIndex) -> (EffectiveMass, JointCoordinates) {
    let (spec, sides) = seen_from_nearby(scene, index);
    let sides = sides.map(|side| side.map(|(body, state)| (body, state.pose)));
    let coordinates =
        spec.coordinates(sides.map(|side| side.map_or(Pose::IDENTITY, |(_, pose)| pose)));
    (EffectiveMass::new(sides, coordinates.frames[1].position), coordinates)
}

/// Its error and motion, under its load of the last step.
pub fn status(scene: &Scene, index: JointIndex) -> JointStatus {
    let (spec, sides) = seen_from_nearby(scene, index);
    JointStatus::new(&spec, sides, scene.joints[index].reaction.force.length())
}

/// A joint and its bodies in single precision, as seen from a dynamic one.
fn seen_from_nearby(
    scene: &Scene,
    index: JointIndex,
) -> (JointSpec, [Option<(&BodySpec, BodyState)>; 2]) {
    let spec = &scene.joints[index].spec;
    let bodies = spec.bodies.map(|body| body.map(|body| &scene.bodies[body]));
    let dynamic = bodies.into_iter().flatten().find(|body| body.is_dynamic());
    let origin = dynamic.expect("a joint has a dynamic body").frame.position;
    (spec.seen_from(origin), bodies.map(|body| body.map(|body| body.seen_from(origin))))
}

/// Puts a joint into ODE.
pub fn add_to_engine(
    scene: &mut Scene,
    index: JointIndex,
    span: Span,
    goal: Goal,
) -> Option<Entry> {
    let sides = scene.joints[index].spec.bodies;
    if sides.into_iter().flatten().any(|body| scene.bodies[body].has_run_away()) {
        return None;
    }
    // ODE reverses a joint's signs when a side is the world, so the world gets a body too.
    let position = scene.joints[index].spec.world_position;
    let world = Frame { position, ..Frame::default() };
    let in_ode = sides.map(|body| match body {
        Some(body) => solve::engine_body(scene, body, span, goal),
        None => scene.engine.add_kinematic(world, Twist::default()),
    });
    let spec = &scene.joints[index].spec;
    let bodies = sides.map(|body| body.map(|body| &scene.bodies[body]));
    let centers = bodies.map(|body| body.map_or(world, |body| body.frame_at(span.start)));
    let frames = [0, 1].map(|side| {
        bodies[side].map_or(Frame::default(), |body| body.offset)
            * Frame::from(spec.local_frames()[side])
    });
    let placed = [0, 1].map(|side| centers[side] * frames[side]);
    let has_split_impulse = goal == Goal::Motion && scene.joints[index].tear != Tear::Closed;
    let has_locks = bodies.iter().flatten().any(|body| !body.spec.locked_axes.is_empty());
    let confined = has_locks.then(|| effective_mass(scene, index));
    let rows = Rows { spec, in_ode, frames, placed, span, goal, has_split_impulse, confined };
    let feedbacks = scene.engine.with_feedback(|engine| rows.add_to(engine));
    Some(Entry { index, feedbacks, arm: centers[1].position - placed[1].position })
}

/// Records the load of a joint, which acted for `length`.
pub fn read_reaction(scene: &mut Scene, entry: &Entry, length: f64) {
    let joint = &mut scene.joints[entry.index];
    if std::mem::replace(&mut joint.first_substep, scene.clock.first_substep) != joint.first_substep
    {
        joint.reaction = Wrench::ZERO;
    }
    let (load, fraction) = (scene.engine.load(&entry.feedbacks), length / scene.clock.dt);
    joint.reaction.force += (load.force * fraction).as_vec3();
    joint.reaction.torque += ((load.torque + entry.arm.cross(load.force)) * fraction).as_vec3();
}
