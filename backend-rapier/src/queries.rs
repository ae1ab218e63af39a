//! Searching Rapier's tree, and keeping it current between steps.

use physics_core::glam::Vec3;
use physics_core::{Aabb, ColliderIndex, Sweep};
use rapier3d::parry::partitioning::{Bvh, BvhNode};
use rapier3d::prelude::{ColliderHandle, QueryFilter, Ray, RayCast, RigidBodyHandle};

use crate::RapierBackend;
use crate::convert::{Place, to_bounds};
use crate::tuning::PREDICTION_DISTANCE;

impl RapierBackend {
    pub(crate) fn search_bounds(&self, bounds: &Aabb, visit: &mut dyn FnMut(ColliderIndex)) {
        let bounds = to_bounds(bounds);
        self.tree()
            .intersect_aabb(&bounds)
            .filter_map(|leaf| self.collider_at(leaf))
            .for_each(visit);
    }

    pub(crate) fn search_sweep(&self, sweep: &Sweep, visit: &mut dyn FnMut(ColliderIndex) -> f32) {
        let ray = Ray::new(sweep.ray.origin, sweep.ray.direction);
        let entry = |node: &BvhNode, reach: f32| {
            let bounds = node.aabb().add_half_extents(sweep.half_size);
            bounds.cast_local_ray(&ray, reach, true).unwrap_or(f32::MAX)
        };
        // The search leaves out what lies exactly at its reach.
        let just_past = |distance: f32| distance.next_up().min(f32::MAX);
        let visit = std::cell::RefCell::new(visit);
        self.tree().find_best(just_past(sweep.ray.max_distance), entry, |leaf, _| {
            self.collider_at(leaf).map(|collider| just_past(visit.borrow_mut()(collider)))
        });
    }

    /// Puts a new collider in the tree. Rapier would wait for the next step.
    pub(crate) fn announce_collider(&mut self, collider: ColliderHandle) {
        let bounds = to_bounds(&self.bounds_of(collider));
        self.world.broad_phase.set_aabb(&self.world.integration_parameters, collider, bounds);
    }

    /// Moves a body's colliders in the tree, with room for `travel`. Rapier would wait for the
    /// next step.
    pub(crate) fn refresh_bounds(&mut self, body: RigidBodyHandle, travel: Vec3) {
        for &collider in self.world.bodies[body].colliders() {
            let bounds = to_bounds(&self.bounds_of(collider).swept(travel));
            self.world.broad_phase.set_aabb(&self.world.integration_parameters, collider, bounds);
        }
    }

    fn bounds_of(&self, collider: ColliderHandle) -> Aabb {
        self.placed(collider).bounds().grown(0.5 * PREDICTION_DISTANCE)
    }

    /// A removed collider keeps its leaf until the next step.
    fn collider_at(&self, leaf: u32) -> Option<ColliderIndex> {
        self.colliders.get(Place(leaf)).map(|record| record.index)
    }

    fn tree(&self) -> &Bvh {
        let world = &self.world;
        let dispatcher = world.narrow_phase.query_dispatcher();
        let filter = QueryFilter::default();
        world.broad_phase.as_query_pipeline(dispatcher, &world.bodies, &world.colliders, filter).bvh
    }
}
