//! Keeping Rapier's origin near what moves.
//!
//! - **Rapier** has positions in `f32`. At 9 km, a body at 0.1 m/s does not move at all.
//! - **The contract** has a scene behave alike anywhere.
//! - **The adapter** keeps each position in `f64`. When most awake bodies are far from Rapier's
//!   origin, it moves that among them, and places every body anew.

use physics_core::glam::{DVec3, Vec3};
use physics_core::{Aabb, DPose, Geometry, Pose};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use smallvec::SmallVec;

use crate::convert::to_pose;
use crate::scene::Scene;
use crate::tuning::{ORIGIN_GAIN, ORIGIN_LEAD, ORIGIN_RANGE};
use crate::{bodies, joints};

/// At most this many of the awake bodies decide where the origin goes.
const SAMPLE: usize = 32;
/// The origin keeps to a grid of this size, in m, so that a position which an `f32` held stays exact.
const GRID: f64 = 8.0;

/// Returns whether the origin has moved, for which Rapier will wake every body.
pub fn follow(scene: &mut Scene) -> bool {
    let Some(origin) = better_origin(scene) else { return false };
    scene.origin = origin;
    for handle in Vec::from_iter(scene.body_handles.iter().map(|(_, &handle)| handle)) {
        let record = &mut scene.bodies[handle];
        let pose = DPose::new(record.position, *scene.world.bodies[handle].rotation());
        let pose = pose.seen_from(origin);
        let unchecked = record.checked_pose.position - scene.world.bodies[handle].translation();
        record.checked_pose.position = pose.position + unchecked;
        record.has_stale_bounds = true;
        bodies::place(scene, handle, pose);
        for collider in scene.world.bodies[handle].colliders().to_vec() {
            center_plane(scene, collider);
        }
    }
    let to_world = scene.joints.iter().filter(|(_, joint)| joint.spec.bodies.contains(&None));
    for (index, spec) in Vec::from_iter(to_world.map(|(index, joint)| (index, joint.spec))) {
        joints::update(scene, index, spec);
    }
    true
}

/// Slides a plane along itself to lie under Rapier's origin, as Rapier finds contacts in its space.
pub fn center_plane(scene: &mut Scene, handle: ColliderHandle) {
    let record = &scene.colliders[handle];
    if !matches!(record.spec.shape.geometry(), Geometry::Plane) {
        return;
    }
    let Pose { position, rotation } = scene.placed(handle).pose;
    let slide = -position.reject_from_normalized(physics_core::math::rotate(rotation, Vec3::Y));
    if slide.length() > ORIGIN_RANGE {
        let (body, slide) = (record.body, scene.pose(record.body).inverse_transform_vector(slide));
        let pose = &mut scene.colliders[handle].spec.pose;
        pose.position += slide;
        scene.world.colliders[handle].set_position_wrt_parent(to_pose(pose));
        scene.move_pieces(body);
    }
}

/// A box in the world as seen from Rapier's origin, with room for what rounding has done to it.
pub fn bounds_in_engine(scene: &Scene, bounds: &Aabb) -> Aabb {
    let rounding = bounds.min.abs().max(bounds.max.abs()) + scene.origin.as_vec3().abs();
    let rounding = rounding * (2.0 * f32::EPSILON);
    Aabb::new(bounds.min - rounding, bounds.max + rounding).at(-scene.origin)
}

fn better_origin(scene: &Scene) -> Option<DVec3> {
    let awake = || scene.awake.iter().copied().chain(scene.world.islands.active_bodies());
    let excess = |body: RigidBodyHandle, origin: DVec3| {
        let record = &scene.bodies[body];
        let colliders = scene.world.bodies[body].colliders().iter();
        let touches = colliders.take(SAMPLE).any(|&it| scene.colliders[it].touching > 0);
        let lead = if touches { 0.0 } else { ORIGIN_LEAD * record.velocity.linear.length() };
        center(scene, body).distance(origin) as f32 - lead
    };
    // The front end keeps kinematic bodies exact wherever they are.
    let is_dynamic = |&body: &_| {
        let exists = scene.world.bodies.contains(body) && scene.bodies.get(body).is_some();
        exists && scene.is_dynamic(body)
    };
    let count = awake().filter(is_dynamic).count();
    let sample = awake().filter(is_dynamic).step_by(1 + count / SAMPLE);
    let mut sample = SmallVec::<[_; SAMPLE]>::from_iter(sample);
    let mut median_excess = |origin: DVec3| {
        sample.sort_by(|&one, &other| excess(one, origin).total_cmp(&excess(other, origin)));
        sample.get(sample.len().saturating_sub(1) / 2).map(|&body| (body, excess(body, origin)))
    };
    let (body, now) = median_excess(scene.origin).filter(|&(_, excess)| excess > ORIGIN_RANGE)?;
    let origin = (center(scene, body) / GRID).round() * GRID;
    (median_excess(origin)?.1 * ORIGIN_GAIN < now).then_some(origin)
}

fn center(scene: &Scene, body: RigidBodyHandle) -> DVec3 {
    let record = &scene.bodies[body];
    DPose::new(record.position, record.rotation).transform_point(record.spec.mass.center)
}
