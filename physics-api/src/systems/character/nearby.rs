//! The colliders near a character, gathered once for all the casts of a step.

use glam::Vec3;
use physics_core::collide::{Placed, collide};
use physics_core::{Aabb, BodyKind, Filter, Pose, Ray, contact, query};
use smallvec::SmallVec;

use crate::types::Handle;
use crate::world::queries::query_hit;
use crate::world::{BodyRecord, ColliderRecord, Store};
use crate::{BodyId, ColliderDef, QueryHit};

pub(super) struct Obstacle<'a> {
    record: &'a ColliderRecord,
    body: &'a BodyRecord,
    pub placed: Placed<'a>,
    /// The direction out of its only solid side, in world axes.
    pub one_way: Option<Vec3>,
}

pub(super) struct NearbyColliders<'a> {
    store: &'a Store,
    /// The character's solid colliders.
    parts: SmallVec<[&'a ColliderDef; 2]>,
    /// Sorted by handle, so that the order does not depend on the engine's search.
    obstacles: SmallVec<[Obstacle<'a>; 4]>,
    /// A body that casts pass through.
    pub ignored: Option<BodyId>,
}

impl<'a> NearbyColliders<'a> {
    /// Kinematic bodies stand where this step will leave them, so the character ends it clear.
    pub fn gather(store: &'a Store, character: &'a BodyRecord, bounds: &Aabb) -> Self {
        let mut obstacles = SmallVec::<[Obstacle<'a>; 4]>::new();
        store.backend.colliders_in(bounds, &mut |index| {
            let record = &store.colliders[index];
            let body = &store.bodies[record.body.dense()];
            if body.id == character.id || store.joint_forbids([body, character]) {
                return;
            }
            let pose =
                if body.is_dynamic() { body.state.pose } else { body.predicted_pose(store.dt) };
            let placed = Placed { shape: &record.def.shape, pose: pose * record.def.pose() };
            // Each engine lists its own extra candidates, which must not count.
            if store.placed(record).bounds().overlaps(bounds) {
                let one_way = record.def.one_way.map(|side| placed.pose.transform_vector(side));
                obstacles.push(Obstacle { record, body, placed, one_way });
            }
        });
        obstacles.sort_unstable_by_key(|obstacle| obstacle.record.id);
        let parts = store.collider_defs(character).filter(|part| !part.sensor).collect();
        Self { store, parts, obstacles, ignored: None }
    }

    /// Moves a dynamic body to its predicted pose.
    pub fn predict(&mut self, body: &BodyRecord) {
        for obstacle in self.obstacles.iter_mut().filter(|it| it.body.id == body.id) {
            obstacle.placed.pose = body.predicted_pose(self.store.dt) * obstacle.record.def.pose();
        }
    }

    pub fn passing(&self, filter: Filter) -> impl Iterator<Item = &Obstacle<'a>> {
        let met = move |it: &&Obstacle<'_>| {
            filter.meets(it.record.def.filter) && Some(it.body.id) != self.ignored
        };
        self.obstacles.iter().filter(met)
    }

    /// The first thing in the way of the character at `pose`.
    pub fn cast(&self, pose: &Pose, direction: Vec3, mut max_distance: f32) -> Option<QueryHit> {
        let mut first = None;
        for (part, placed) in self.parts_at(pose) {
            let swept = placed.bounds().swept(direction * max_distance).grown(1e-3);
            for obstacle in self.passing(part.filter) {
                if obstacle.placed.bounds().overlaps(&swept)
                    && let Some(hit) =
                        query::cast_shape(&placed, direction, max_distance, &obstacle.placed)
                    && (first.is_none() || hit.distance < max_distance)
                    && obstacle.one_way.is_none_or(|side| {
                        let gap = collide(&obstacle.placed, &placed, 0.0).separation;
                        contact::blocks(false, side.dot(hit.normal), gap)
                    })
                {
                    (first, max_distance) = (Some((obstacle.record, hit)), hit.distance);
                }
            }
        }
        first.map(query_hit)
    }

    /// The normal where `ray` meets the collider of `hit`.
    pub fn normal_along(&self, hit: &QueryHit, ray: &Ray) -> Option<Vec3> {
        let obstacle = self.obstacles.iter().find(|it| it.record.id == hit.collider)?;
        query::cast_ray(ray, &obstacle.placed).map(|hit| hit.normal)
    }

    /// The normal, depth and body of the deepest penetration. Dynamic bodies are left for the engine
    /// to push out. Fixed ones are skipped if the character was `clear` of them and they are unchanged.
    pub fn deepest_penetration(
        &self,
        pose: &Pose,
        clear: bool,
    ) -> Option<(Vec3, f32, &'a BodyRecord)> {
        let matters = |obstacle: &&Obstacle<'_>| match obstacle.body.spec.kind {
            _ if obstacle.one_way.is_some() => false,
            BodyKind::Fixed => !clear || self.store.is_edited(obstacle.body.id),
            kind => kind == BodyKind::Kinematic,
        };
        let mut deepest = None;
        for (part, placed) in self.parts_at(pose) {
            let bounds = placed.bounds();
            let near = |it: &&Obstacle<'_>| it.placed.bounds().overlaps(&bounds);
            for obstacle in self.passing(part.filter).filter(matters).filter(near) {
                let manifold = collide(&obstacle.placed, &placed, 0.0);
                if -manifold.separation > deepest.map_or(0.0, |(_, depth, _)| depth) {
                    deepest = Some((manifold.normal, -manifold.separation, obstacle.body));
                }
            }
        }
        deepest
    }

    fn parts_at(&self, pose: &Pose) -> impl Iterator<Item = (&'a ColliderDef, Placed<'a>)> {
        self.parts
            .iter()
            .map(move |&part| (part, Placed { shape: &part.shape, pose: *pose * part.pose() }))
    }
}
