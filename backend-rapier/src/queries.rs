//! Searching Rapier's AABB tree, and keeping it current. Rapier updates it only in a step.

use physics_core::glam::Vec3;
use physics_core::{Aabb, ColliderIndex, Sweep};
use rapier3d::parry::partitioning::{Bvh, BvhNode};
use rapier3d::prelude::{ColliderHandle, QueryFilter, Ray, RayCast, RigidBodyHandle};

use crate::convert::{ArenaIndex, to_bounds};
use crate::scene::Scene;
use crate::tuning::PREDICTION_DISTANCE;

pub fn overlapping(scene: &Scene, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
    let bounds = to_bounds(bounds);
    tree(scene).intersect_aabb(&bounds).filter_map(|leaf| collider_at(scene, leaf)).for_each(visit);
}

pub fn along(scene: &Scene, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
    let ray = Ray::new(sweep.ray.origin, sweep.ray.direction);
    let entry = |node: &BvhNode, max_distance: f32| {
        let bounds = node.aabb().add_half_extents(sweep.half_size);
        bounds.cast_local_ray(&ray, max_distance, true).unwrap_or(f32::MAX)
    };
    // The search leaves out what lies exactly at its greatest distance.
    let just_past = |distance: f32| distance.next_up().min(f32::MAX);
    let visit = std::cell::RefCell::new(visit);
    tree(scene).find_best(just_past(sweep.ray.max_distance), entry, |leaf, _| {
        collider_at(scene, leaf).map(|collider| just_past(visit.borrow_mut()(collider)))
    });
}

/// Puts a new collider in the tree.
pub fn insert_bounds(scene: &mut Scene, collider: ColliderHandle) {
    let bounds = to_bounds(&bounds_of(scene, collider));
    scene.world.broad_phase.set_aabb(&scene.world.integration_parameters, collider, bounds);
}

/// Moves a body's colliders in the tree, with room for a `translation`.
pub fn update_bounds(scene: &mut Scene, body: RigidBodyHandle, translation: Vec3) {
    for &collider in scene.world.bodies[body].colliders() {
        let bounds = to_bounds(&bounds_of(scene, collider).swept(translation));
        scene.world.broad_phase.set_aabb(&scene.world.integration_parameters, collider, bounds);
    }
}

fn bounds_of(scene: &Scene, collider: ColliderHandle) -> Aabb {
    scene.placed(collider).bounds().grown(0.5 * PREDICTION_DISTANCE)
}

/// A removed collider keeps its leaf until the next step.
fn collider_at(scene: &Scene, leaf: u32) -> Option<ColliderIndex> {
    scene.colliders.get(ArenaIndex(leaf)).map(|record| record.index)
}

fn tree(Scene { world, .. }: &Scene) -> &Bvh {
    let (dispatcher, filter) = (world.narrow_phase.query_dispatcher(), QueryFilter::default());
    world.broad_phase.as_query_pipeline(dispatcher, &world.bodies, &world.colliders, filter).bvh
}
