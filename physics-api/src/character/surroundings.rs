//! What is around a character, gathered once for all the casts of a step.

use glam::Vec3;
use physics_core::collide::{Placed, collide};
use physics_core::{Aabb, BodyKind, Filter, Pose, Ray, contact, query};
use smallvec::SmallVec;

use crate::front::{BodyRecord, ColliderRecord, FrontEnd, query_hit};
use crate::handle::Handle;
use crate::{BodyId, ColliderDef, QueryHit};

pub(super) struct Obstacle<'a> {
    record: &'a ColliderRecord,
    body: &'a BodyRecord,
    pub placed: Placed<'a>,
    /// Out of its only solid side, in world axes.
    pub one_way: Option<Vec3>,
}

pub(super) struct Surroundings<'a> {
    front: &'a FrontEnd,
    /// The character's solid colliders.
    parts: SmallVec<[&'a ColliderDef; 2]>,
    /// In the order of their handles, which no engine's search can sway.
    obstacles: SmallVec<[Obstacle<'a>; 4]>,
    /// A body that casts pass through.
    pub ignored: Option<BodyId>,
}

impl<'a> Surroundings<'a> {
    /// Kinematic bodies stand where this step will leave them, so the character ends it clear.
    pub fn gather(front: &'a FrontEnd, character: &'a BodyRecord, bounds: &Aabb) -> Self {
        let mut obstacles = SmallVec::<[Obstacle<'a>; 4]>::new();
        front.backend.colliders_in(bounds, &mut |index| {
            let record = &front.colliders[index];
            let body = &front.bodies[record.body.dense()];
            if body.id == character.id || front.joined(body, character) {
                return;
            }
            let pose = if body.is_dynamic() { body.state.pose } else { front.next_pose(body) };
            let placed = Placed { shape: &record.def.shape, pose: pose * record.def.pose() };
            // Engines list more than they must, and each lists other ones.
            if front.placed(record).bounds().overlaps(bounds) {
                let one_way = record.def.one_way.map(|side| placed.pose.transform_vector(side));
                obstacles.push(Obstacle { record, body, placed, one_way });
            }
        });
        obstacles.sort_unstable_by_key(|obstacle| obstacle.record.id);
        let parts = front.collider_defs(character).filter(|part| !part.sensor).collect();
        Self { front, parts, obstacles, ignored: None }
    }

    /// Moves a dynamic body to where it is bound.
    pub fn anticipate(&mut self, body: &BodyRecord) {
        for obstacle in self.obstacles.iter_mut().filter(|it| it.body.id == body.id) {
            obstacle.placed.pose = self.front.next_pose(body) * obstacle.record.def.pose();
        }
    }

    pub fn met_by(&self, filter: Filter) -> impl Iterator<Item = &Obstacle<'a>> {
        let met = move |it: &&Obstacle<'_>| {
            filter.meets(it.record.def.filter) && Some(it.body.id) != self.ignored
        };
        self.obstacles.iter().filter(met)
    }

    /// The first thing in the way of the character at `pose`.
    pub fn cast(&self, pose: &Pose, direction: Vec3, mut reach: f32) -> Option<QueryHit> {
        let mut first = None;
        for (part, placed) in self.parts_at(pose) {
            let swept = placed.bounds().swept(direction * reach).grown(1e-3);
            for obstacle in self.met_by(part.filter) {
                if obstacle.placed.bounds().overlaps(&swept)
                    && let Some(hit) =
                        query::cast_shape(&placed, direction, reach, &obstacle.placed)
                    && (first.is_none() || hit.distance < reach)
                    && obstacle.one_way.is_none_or(|side| {
                        let gap = collide(&obstacle.placed, &placed, 0.0).gap;
                        contact::blocks(false, side.dot(hit.normal), gap)
                    })
                {
                    (first, reach) = (Some((obstacle.record, hit)), hit.distance);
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

    /// The way out of the deepest overlap, and whose it is. Dynamic bodies are left for the engine to push out, and
    /// fixed ones are passed over if the character was `clear` of them and they have not changed.
    pub fn way_out(&self, pose: &Pose, clear: bool) -> Option<(Vec3, f32, &'a BodyRecord)> {
        let matters = |obstacle: &&Obstacle<'_>| match obstacle.body.spec.kind {
            _ if obstacle.one_way.is_some() => false,
            BodyKind::Fixed => !clear || self.front.is_edited(obstacle.body),
            kind => kind == BodyKind::Kinematic,
        };
        let mut deepest = None;
        for (part, placed) in self.parts_at(pose) {
            let bounds = placed.bounds();
            let near = |it: &&Obstacle<'_>| it.placed.bounds().overlaps(&bounds);
            for obstacle in self.met_by(part.filter).filter(matters).filter(near) {
                let manifold = collide(&obstacle.placed, &placed, 0.0);
                if -manifold.gap > deepest.map_or(0.0, |(_, depth, _)| depth) {
                    deepest = Some((manifold.normal, -manifold.gap, obstacle.body));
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
