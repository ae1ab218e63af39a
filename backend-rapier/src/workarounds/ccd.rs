//! Continuous collision detection (CCD) for bullets and for bodies that spin fast.
//!
//! - **Rapier** sweeps a bullet against where other bodies end up, so it leaves one behind a plate
//!   that pushes it. Against fixed bodies it loses one that turns far. Speculative contacts miss a
//!   body that is hit within the step, or that swings in around a corner.
//! - **The contract** lets no body pass through fixed geometry, and no bullet through anything.
//! - **The adapter** casts inner spheres after the step, and moves such a body back to its first hit.

use physics_core::collide::Placed;
use physics_core::fallback::ccd::{inner_spheres, overshoot};
use physics_core::fallback::one_way::OneWayState;
use physics_core::glam::Vec3;
use physics_core::{BodyKind, Pose, Shape};
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};
use rustc_hash::FxHashMap;

use crate::queries;
use crate::scene::Scene;
use crate::tuning::MAX_CCD_TURN;

/// The state of one step.
#[derive(Default)]
pub struct Ccd {
    /// The awake bullets, and the bodies that turn far.
    bodies: Vec<RigidBodyHandle>,
    /// Where all awake bodies began the step.
    start_poses: FxHashMap<RigidBodyHandle, Pose>,
}

impl Ccd {
    pub fn consider(&mut self, scene: &Scene, handle: RigidBodyHandle, dt: f32) {
        let body = &scene.bodies[handle];
        if body.spec.bullet || body.velocity.angular.length() * dt > MAX_CCD_TURN {
            self.bodies.push(handle);
        }
    }

    pub fn record_start_poses(&mut self, scene: &Scene) {
        if !self.bodies.is_empty() {
            self.start_poses.extend(scene.awake.iter().map(|&body| (body, scene.pose(body))));
        }
    }

    pub fn move_back(&self, scene: &mut Scene) {
        for &handle in self.bodies.iter().rev() {
            let colliders = scene.world.bodies[handle].colliders().iter();
            let overshoots =
                colliders.filter(|&&own| scene.colliders[own].dynamic).flat_map(|&own| {
                    let (sphere, centers) =
                        inner_spheres(scene.colliders[own].spec.shape.geometry());
                    let scene = &*scene;
                    centers.filter_map(move |center| self.overshoot(scene, own, &sphere, center))
                });
            if let Some(overshoot) = overshoots.reduce(longer) {
                let body = &mut scene.world.bodies[handle];
                body.set_translation(body.translation() - overshoot, false);
                scene.bodies[handle].has_stale_bounds = true;
                queries::update_bounds(scene, handle, Vec3::ZERO);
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
    ) -> Option<Vec3> {
        let placed = scene.placed(own);
        let end = placed.pose.transform_point(center);
        let translation = self.translation(scene, scene.colliders[own].body, end);

        // The colliders that came to it, and those that it went through.
        let pairs = scene.world.narrow_phase.contact_pairs_with(own);
        let mut others = Vec::from_iter(pairs.flat_map(|pair| [pair.collider1, pair.collider2]));
        let path = placed.bounds().swept(-translation);
        queries::overlapping(scene, &path, &mut |other| others.push(scene.collider_handles[other]));
        others.sort_unstable_by_key(|other| other.into_raw_parts());
        others.dedup();

        let is_bullet = scene.bodies[scene.colliders[own].body].spec.bullet;
        let overshoots = others.into_iter().filter_map(|other| {
            let body = scene.colliders[other].body;
            let is_fixed = scene.bodies[body].spec.kind == BodyKind::Fixed;
            ((is_bullet || is_fixed) && is_solid(scene, [own, other])).then_some(())?;
            let pivot = scene.world.bodies[body].center_of_mass();
            let translation = translation - self.translation(scene, body, pivot);
            let start = Placed { shape: sphere, pose: (end - translation).into() };
            overshoot(&start, translation, &scene.placed(other), is_fixed)
        });
        overshoots.reduce(longer)
    }

    /// How far the point of `body` that is now at `end` has moved in the step.
    fn translation(&self, scene: &Scene, body: RigidBodyHandle, end: Vec3) -> Vec3 {
        let point = scene.pose(body).inverse_transform_point(end);
        self.start_poses.get(&body).map_or(Vec3::ZERO, |start| end - start.transform_point(point))
    }
}

fn is_solid(scene: &Scene, pair: [ColliderHandle; 2]) -> bool {
    let is_two_way = pair.iter().all(|&side| scene.colliders[side].spec.one_way.is_none());
    scene.may_collide(pair) && (is_two_way || scene.one_way.get(pair) == OneWayState::Blocked)
}

fn longer(one: Vec3, other: Vec3) -> Vec3 {
    if other.length_squared() > one.length_squared() { other } else { one }
}
