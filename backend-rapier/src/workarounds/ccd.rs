//! Continuous collision detection (CCD).
//!
//! - **Rapier** stops a fast body at the first triangle or tile that it grazes, and loses the rest of
//!   its step. It sweeps a bullet against where other bodies end up.
//! - **The contract** lets no body pass through fixed geometry, and no bullet through anything.
//! - **The adapter** turns Rapier's CCD off. Speculative contacts stop most fast bodies. After the
//!   step it follows those that turn far by conservative advancement, and bullets by their inner spheres.
//!   [Containment](super::containment) catches the rest.

use physics_core::collide::Placed;
use physics_core::fallback::ccd::{
    BodySweep, end_centers, inner_sphere, overshoot, time_of_impact, undo_fall,
};
use physics_core::glam::Vec3;
use physics_core::{Aabb, BodyKind, DPose, Pose, Shape, math};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use rustc_hash::FxHashMap;

use super::speculative::free_acceleration;
use crate::convert::to_pose;
use crate::scene::Scene;
use crate::tuning::{MAX_PREDICTED_TURN, PREDICTION_DISTANCE};
use crate::{bodies, queries};

/// Whether a body has turned too far for speculative contacts, or a hit has swung it where they did not look.
fn has_turned_far(scene: &Scene, handle: RigidBodyHandle, dt: f32) -> bool {
    let record = &scene.bodies[handle];
    let gained = scene.world.bodies[handle].angvel().distance(record.velocity.angular);
    let arc = gained * dt * record.spec.bounding_radius;
    record.velocity.angular.length() * dt > MAX_PREDICTED_TURN
        || record.joints.is_empty() && arc > record.half_thickness.max(PREDICTION_DISTANCE)
}

/// Puts a dynamic body back to where it first swung into fixed or kinematic geometry. Runs after
/// Rapier's step, while the body's record and the pieces still tell how that began.
pub fn stop_turn(scene: &mut Scene, handle: RigidBodyHandle, dt: f32) {
    if !has_turned_far(scene, handle, dt) || !scene.is_dynamic(handle) {
        return;
    }
    let record = &scene.bodies[handle];
    let start = DPose::new(record.position, record.rotation).seen_from(scene.origin);
    let (spec, body, end) =
        (scene.bodies[handle].spec, &scene.world.bodies[handle], scene.pose(handle));
    let center = start.transform_point(spec.mass.center);
    let translation = end.transform_point(spec.mass.center) - center;
    let rotations = [start.rotation, end.rotation];
    let sweep =
        BodySweep::between(&spec.mass, [center, translation], rotations, body.angvel() * dt);
    let bounds = Aabb::around(center, Vec3::splat(spec.bounding_radius)).swept(translation);
    let (mut fraction, mut obstacle_velocity) = (1.0, Vec3::ZERO);
    for &own in body.colliders() {
        let own_spec = &scene.colliders[own].spec;
        let placed = Placed { shape: &own_spec.shape, pose: start * own_spec.pose };
        if sweep.angular_bound(&placed) < own_spec.shape.geometry().half_thickness() {
            continue;
        }
        scene.pieces.read().overlapping(&bounds, |index| {
            let other = scene.collider_handles[index];
            if scene.may_collide([own, other]) {
                let velocity = scene.world.bodies[scene.colliders[other].body].linvel();
                let mut pair = [scene.placed(other), placed];
                pair[0].pose.position -= velocity * dt;
                let sides = [
                    (scene.colliders[other].spec.one_way, pair[0].pose.rotation),
                    (own_spec.one_way, placed.pose.rotation),
                ];
                if let Some(hit) = time_of_impact(&sweep, pair, sides, velocity * dt, fraction) {
                    (fraction, obstacle_velocity) = (hit, velocity);
                }
            }
        });
    }
    if fraction < 1.0 {
        let (pose, acceleration) =
            (sweep.advance(&start, fraction), free_acceleration(body, scene.world.gravity));
        let carry = obstacle_velocity * (dt * (1.0 - fraction));
        let setback = translation * (1.0 - fraction) - carry;
        let velocity = undo_fall([body.linvel(), obstacle_velocity], acceleration, setback);
        let body = &mut scene.world.bodies[handle];
        body.set_position(to_pose(&pose), false);
        body.set_linvel(velocity, false);
        bodies::shift(scene, handle, carry);
    }
}

/// The spheres in each of a body's colliders, with their local centres.
fn inner_spheres(
    scene: &Scene,
    body: RigidBodyHandle,
) -> impl Iterator<Item = (ColliderHandle, Shape, Vec3)> {
    scene.world.bodies[body].colliders().iter().flat_map(|&own| {
        let geometry = scene.colliders[own].spec.shape.geometry();
        let (sphere, middle) = inner_sphere(geometry);
        end_centers(geometry).chain([middle]).map(move |center| (own, sphere.clone(), center))
    })
}

/// The awake bullets of one step, which are swept against moving bodies too.
#[derive(Default)]
pub struct Bullets {
    bodies: Vec<RigidBodyHandle>,
    /// The kinematic bodies that turn, which may have swung right through a bullet.
    turning: Vec<RigidBodyHandle>,
    /// Where all awake bodies began the step.
    start_poses: FxHashMap<RigidBodyHandle, Pose>,
}

impl Bullets {
    pub fn consider(&mut self, scene: &Scene, handle: RigidBodyHandle) {
        let body = &scene.bodies[handle];
        if body.spec.kind == BodyKind::Dynamic {
            self.bodies.extend(body.spec.bullet.then_some(handle));
        } else if body.velocity.angular != Vec3::ZERO {
            self.turning.push(handle);
        }
    }

    pub fn record_start_poses(&mut self, scene: &Scene) {
        if !self.bodies.is_empty() {
            self.start_poses.extend(scene.awake.iter().map(|&body| (body, scene.pose(body))));
        }
    }

    pub fn move_back(&self, scene: &mut Scene, dt: f32) {
        for &handle in self.bodies.iter().rev() {
            let overshoots = inner_spheres(scene, handle).filter_map(|(own, sphere, center)| {
                self.overshoot(scene, own, &sphere, center, dt)
            });
            if let Some(overshoot) = overshoots.reduce(longer) {
                bodies::shift(scene, handle, -overshoot);
            }
        }
    }

    /// How far a `sphere` at this `center` in the collider `own` has gone on since its first hit.
    fn overshoot(
        &self,
        scene: &Scene,
        own: ColliderHandle,
        sphere: &Shape,
        center: Vec3,
        dt: f32,
    ) -> Option<Vec3> {
        let placed = scene.placed(own);
        let end = placed.pose.transform_point(center);
        let translation = self.translation(scene, scene.colliders[own].body, end);

        // The colliders that came to it, and those that it went through.
        let pairs = scene.world.narrow_phase.contact_pairs_with(own);
        let mut others = Vec::from_iter(pairs.flat_map(|pair| [pair.collider1, pair.collider2]));
        let path = placed.bounds().swept(-translation);
        queries::overlapping(scene, &path, &mut |other| others.push(scene.collider_handles[other]));
        for (body, spec) in
            self.turning.iter().map(|&it| (&scene.world.bodies[it], &scene.bodies[it].spec))
        {
            let swept = Aabb::around(body.center_of_mass(), Vec3::splat(spec.bounding_radius));
            others.extend(body.colliders().iter().filter(|_| swept.overlaps(&path)));
        }
        others.sort_unstable_by_key(|other| other.into_raw_parts());
        others.dedup();

        let overshoots = others.into_iter().filter_map(|other| {
            let body = scene.colliders[other].body;
            let yields = scene.colliders[own].dominates(&scene.colliders[other]);
            (!yields && !scene.is_still(body) && scene.is_solid([own, other])).then_some(())?;
            if self.turning.contains(&body) {
                return self.overshoot_on_rotor(scene, other, sphere, [end - translation, end], dt);
            }
            let center = scene.world.bodies[body].center_of_mass();
            let translation = translation - self.translation(scene, body, center);
            let start = Placed { shape: sphere, pose: (end - translation).into() };
            overshoot(&start, translation, &scene.placed(other))
        });
        overshoots.reduce(longer)
    }

    /// The same for a `path` past the collider `other` of a kinematic body that turns.
    fn overshoot_on_rotor(
        &self,
        scene: &Scene,
        other: ColliderHandle,
        sphere: &Shape,
        path: [Vec3; 2],
        dt: f32,
    ) -> Option<Vec3> {
        let collider = &scene.colliders[other];
        let (record, start) = (&scene.bodies[collider.body], self.start_poses[&collider.body]);
        let center = start.transform_point(record.spec.mass.center);
        let sweep = BodySweep::steady(center, start.rotation, record.velocity, dt);
        let obstacle = Placed { shape: &collider.spec.shape, pose: start * collider.spec.pose };
        let legs = || sweep.legs_in_frame(path.map(Pose::from));
        let end = legs().next_back()?[1].position;
        let in_frame = legs().find_map(|[from, to]| {
            let start = Placed { shape: sphere, pose: from };
            Some(overshoot(&start, to.position - from.position, &obstacle)? + (end - to.position))
        })?;
        Some(math::rotate(math::rotation(sweep.turn), in_frame))
    }

    /// How far the point of `body` that is now at `end` has moved in the step.
    fn translation(&self, scene: &Scene, body: RigidBodyHandle, end: Vec3) -> Vec3 {
        let point = scene.pose(body).inverse_transform_point(end);
        self.start_poses.get(&body).map_or(Vec3::ZERO, |start| end - start.transform_point(point))
    }
}

fn longer(one: Vec3, other: Vec3) -> Vec3 {
    if other.length_squared() > one.length_squared() { other } else { one }
}
