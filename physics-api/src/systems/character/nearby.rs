//! The colliders near a character, gathered once for all the casts of a step.
//!
//! Each stands where the step will leave it, and knows its travel. A cast that takes time is made in
//! each one's own frame, so that only relative motion counts. Poses, boxes and rays are seen from the body
//! that moves among them.

use glam::{DVec3, Vec3};
use physics_core::collide::{Placed, collide};
use physics_core::query::SurfaceHit;
use physics_core::{
    Aabb, BodyKind, DPose, Filter, Pose, Ray, SLEEP_SPEED, Velocity, contact, query,
};
use smallvec::SmallVec;

use crate::BodyId;
use crate::types::Handle;
use crate::types::Hit;
use crate::world::queries::query_hit;
use crate::world::{BodyRecord, ColliderRecord, Store};

/// A move shorter than this is over, in m.
pub const MIN_MOVE: f32 = 1e-5;
/// A dynamic body takes a character round up to this spin, and not at all at twice that, in rad/s.
const MAX_CARRYING_SPIN: f32 = 4.0;
/// A crushed character's middle stays this far from a wall, in half thicknesses.
const MIDDLE_CLEARANCE: f32 = 0.25;

pub struct Obstacle<'a> {
    pub record: &'a ColliderRecord,
    pub body: &'a BodyRecord,
    pub placed: Placed<'a>,
    bounds: Aabb,
    /// How far its nearest part moves in this step.
    pub travel: Vec3,
    /// What the character has added to the velocity of that part in this step.
    pub velocity_change: Vec3,
    /// The direction out of its only solid side, in world axes.
    pub one_way: Option<Vec3>,
    /// Whether casts pass through it.
    pub ignored: bool,
}

impl Obstacle<'_> {
    /// The velocity of the spot that the step will leave at `point`. A character's walking counts
    /// only as far as it leads `away`, since it pushes for itself.
    pub fn velocity_at(&self, point: DVec3, away: Vec3) -> Vec3 {
        let own = match &self.body.gait {
            Some(gait) if self.body.is_pushable() => {
                gait.drift + away * gait.stride.dot(away).max(0.0)
            }
            _ => self.body.velocity_at(point - self.travel.as_dvec3()),
        };
        own + self.velocity_change
    }
}

/// A straight move.
#[derive(Clone, Copy)]
pub struct Path {
    pub start: Pose,
    pub motion: Vec3,
    /// The fraction of the step that it takes, up to the step's end. At zero, all else stands still.
    pub time: f32,
    /// The gap that it keeps.
    pub skin: f32,
}

/// Where a path meets an obstacle.
#[derive(Clone, Copy)]
pub struct Impact<'a> {
    pub hit: Hit,
    /// The collider that moves along the path.
    pub part: &'a ColliderRecord,
    /// Its index among the obstacles.
    pub obstacle: usize,
    /// How much of the path is free. It is 1 for a hit that is only just beyond the end.
    pub fraction: f32,
    /// The fraction at which they would touch, without the skin.
    touch: f32,
}

pub struct NearbyColliders<'a> {
    pub store: &'a Store,
    /// Where the body that moves among them is.
    pub origin: DVec3,
    /// The solid colliders of the body that moves among them.
    parts: SmallVec<[&'a ColliderRecord; 2]>,
    /// Sorted by handle, so that the order does not depend on the engine's search.
    pub obstacles: SmallVec<[Obstacle<'a>; 4]>,
}

impl<'a> NearbyColliders<'a> {
    /// What `mover` may meet in `bounds`, as it will stand after `dt`.
    pub fn gather(store: &'a Store, mover: &'a BodyRecord, bounds: &Aabb, dt: f32) -> Self {
        let mut obstacles = SmallVec::<[Obstacle<'a>; 4]>::new();
        let origin = mover.state.pose.position;
        store.backend.colliders_in(&bounds.at(origin), &mut |index| {
            let record = &store.colliders[index];
            let body = &store.bodies[record.body.dense()];
            let mut parts = mover.colliders.iter().map(|id| &store.colliders[id.dense()]);
            let is_ignored = parts.all(|part| part.def.sensor || store.ignores(part, record));
            if body.id == mover.id
                || is_ignored
                || body.yields_to(mover)
                || store.joint_forbids([body, mover])
            {
                return;
            }
            let mut placed = store.placed(record, origin);
            let (mut own_bounds, mut travel) = (placed.bounds(), Vec3::ZERO);
            // Each engine lists its own extra candidates, which must not count.
            if !own_bounds.overlaps(bounds) {
                return;
            }
            if let Some(end) = end_pose(body, dt) {
                travel = if body.is_dynamic() {
                    loose_travel(body, (&placed, origin), bounds.center(), dt)
                } else {
                    let nearest = bounds.center().max(own_bounds.min).min(own_bounds.max);
                    travel_of(body, &end, origin + nearest.as_dvec3())
                };
                placed = Placed::seen_from(placed.shape, &(end * record.def.pose()), origin);
                own_bounds = placed.bounds();
            }
            obstacles.push(Obstacle {
                record,
                body,
                placed,
                bounds: own_bounds,
                travel,
                velocity_change: Vec3::ZERO,
                one_way: record.def.one_way.map(|side| placed.pose.transform_vector(side)),
                ignored: false,
            });
        });
        obstacles.sort_unstable_by_key(|obstacle| obstacle.record.id);
        let parts = mover.colliders.iter().map(|id| &store.colliders[id.dense()]);
        Self { store, origin, parts: parts.filter(|part| !part.def.sensor).collect(), obstacles }
    }

    /// A point of the world, as seen from here.
    pub fn local(&self, point: DVec3) -> Vec3 {
        (point - self.origin).as_vec3()
    }

    pub fn ignore(&mut self, body: BodyId, ignored: bool) {
        self.obstacles_of(body).for_each(|obstacle| obstacle.ignored = ignored);
    }

    pub fn ignore_characters(&mut self, ignored: bool) {
        let characters = self.obstacles.iter_mut().filter(|it| it.body.is_pushable());
        characters.for_each(|obstacle| obstacle.ignored = ignored);
    }

    /// Stops ignoring what the character at `pose` is clear of.
    pub fn heed_unless_overlapping(&mut self, pose: &Pose) {
        for index in 0..self.obstacles.len() {
            let obstacle = &self.obstacles[index];
            let ignored = obstacle.ignored && self.gaps(pose, obstacle, 0.0).any(|it| it.1 < 0.0);
            self.obstacles[index].ignored = ignored;
        }
    }

    /// Notes that `body` has been given a velocity, which takes it farther by `offset`.
    pub fn speed_up(&mut self, body: BodyId, velocity_change: Vec3, offset: Vec3) {
        for obstacle in self.obstacles_of(body) {
            obstacle.velocity_change += velocity_change;
            obstacle.travel += offset;
            obstacle.placed.pose.position += offset;
            obstacle.bounds = Aabb::new(obstacle.bounds.min + offset, obstacle.bounds.max + offset);
        }
    }

    pub fn passing(&self, filter: Filter) -> impl Iterator<Item = &Obstacle<'a>> {
        self.obstacles.iter().filter(move |it| filter.meets(it.record.def.filter) && !it.ignored)
    }

    /// The first thing on `path`.
    pub fn first_impact(&self, path: &Path) -> Option<Impact<'a>> {
        let mut first = None::<Impact<'a>>;
        for part in self.parts_at(&path.start) {
            for obstacle in 0..self.obstacles.len() {
                let limit = first.map_or(f32::MAX, |it| it.touch);
                let impact = self.impact(path, &part, obstacle, limit);
                first = impact.filter(|it| it.touch < limit).or(first);
            }
        }
        first
    }

    /// The first impact with each body that `selects` takes, soonest first.
    pub fn impacts(
        &self,
        path: &Path,
        selects: impl Fn(&Obstacle<'a>) -> bool,
    ) -> SmallVec<[Impact<'a>; 2]> {
        let mut all = SmallVec::<[Impact<'a>; 2]>::new();
        for obstacle in (0..self.obstacles.len()).filter(|&it| selects(&self.obstacles[it])) {
            let parts = self.parts_at(&path.start);
            let impacts = parts.filter_map(|part| self.impact(path, &part, obstacle, f32::MAX));
            all.extend(impacts.filter(|it| it.fraction < 1.0));
        }
        all.sort_by(|a, b| a.hit.body.cmp(&b.hit.body).then(a.touch.total_cmp(&b.touch)));
        all.dedup_by_key(|it| it.hit.body);
        all.sort_by(|a, b| a.touch.total_cmp(&b.touch));
        all
    }

    /// The first thing within `max_distance` of `start`, once all else has moved.
    pub fn cast(&self, start: Pose, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let path = Path { start, motion: direction * max_distance, time: 0.0, skin: 0.0 };
        self.first_impact(&path).map(|impact| impact.hit)
    }

    /// The normal where `ray` meets the collider of `hit`.
    pub fn normal_along(&self, hit: &Hit, ray: &Ray) -> Option<Vec3> {
        let obstacle = self.obstacles.iter().find(|it| it.record.id == hit.collider)?;
        query::cast_ray(ray, &obstacle.placed).map(|hit| hit.normal)
    }

    /// Whether `ray` meets anything that is solid to the character from every side.
    pub fn is_blocked(&self, ray: &Ray) -> bool {
        let mut solids = self.parts.iter().flat_map(|part| self.passing(part.def.filter));
        solids.any(|it| it.one_way.is_none() && query::cast_ray(ray, &it.placed).is_some())
    }

    /// The normal and the separation from `obstacle` to each part at `pose` that may be in `range`.
    pub fn gaps(
        &self,
        pose: &Pose,
        obstacle: &Obstacle<'_>,
        range: f32,
    ) -> impl Iterator<Item = (Vec3, f32)> {
        let near = self.parts_at(pose).filter(move |it| {
            let meets = it.record.def.filter.meets(obstacle.record.def.filter);
            meets && obstacle.one_way.is_none() && it.bounds.grown(range).overlaps(&obstacle.bounds)
        });
        near.map(move |it| collide(&obstacle.placed, &it.placed, range))
            .map(|it| (it.normal, it.separation))
    }

    /// The normal, depth and body of the deepest penetration. Other characters do not count, nor
    /// dynamic bodies but for its `ground`. Fixed ones are skipped if the character was `clear` of them and they are unchanged.
    pub fn deepest_penetration(
        &self,
        pose: &Pose,
        clear: bool,
        ground: Option<BodyId>,
    ) -> Option<(Vec3, f32, &'a BodyRecord)> {
        let matters = |obstacle: &&Obstacle<'_>| match obstacle.body.spec.kind {
            _ if obstacle.one_way.is_some() || obstacle.body.is_pushable() => false,
            BodyKind::Fixed => !clear || self.store.is_edited(obstacle.body.id),
            kind => kind == BodyKind::Kinematic || Some(obstacle.body.id) == ground,
        };
        let mut deepest = None;
        for Part { record, placed, bounds } in self.parts_at(pose) {
            let near = |it: &&Obstacle<'_>| it.bounds.overlaps(&bounds);
            for obstacle in self.passing(record.def.filter).filter(matters).filter(near) {
                let manifold = collide(&obstacle.placed, &placed, 0.0);
                if -manifold.separation > deepest.map_or(0.0, |(_, depth, _)| depth) {
                    deepest = Some((manifold.normal, -manifold.separation, obstacle.body));
                }
            }
        }
        deepest
    }

    /// `push`, or as much of it as keeps the middle of each part clear of fixed geometry. A surface that
    /// the middle has crossed would push it out on the far side.
    pub fn within_walls(&self, pose: &Pose, push: Vec3) -> Vec3 {
        let (direction, mut length) = push.normalize_and_length();
        for Part { record, bounds, .. } in self.parts_at(pose).filter(|_| push != Vec3::ZERO) {
            let clearance = MIDDLE_CLEARANCE * record.def.shape.geometry().half_thickness();
            let ray = Ray::new(bounds.center(), direction);
            let is_wall =
                |it: &&Obstacle<'_>| it.body.spec.kind == BodyKind::Fixed && it.one_way.is_none();
            let walls = self.passing(record.def.filter).filter(is_wall);
            let hits = walls.filter_map(|wall| query::cast_ray(&ray, &wall.placed));
            let room = hits.map(|hit| hit.distance - clearance / hit.normal.dot(direction).abs());
            length = room.fold(length, f32::min);
        }
        if length > 0.0 { direction * length } else { Vec3::ZERO }
    }

    /// Looks no farther than where they would touch at the fraction `limit`.
    #[inline]
    fn impact(&self, path: &Path, part: &Part<'a>, index: usize, limit: f32) -> Option<Impact<'a>> {
        let obstacle = &self.obstacles[index];
        let offset = obstacle.travel * path.time;
        let (direction, length) = (path.motion - offset).normalize_and_length();
        let range = (length + 2.0 * path.skin).min(limit * length);
        let bounds = Aabb::new(part.bounds.min + offset, part.bounds.max + offset);
        let is_near = obstacle.bounds.overlaps(&bounds.swept(direction * range).grown(1e-3));
        let meets = part.record.def.filter.meets(obstacle.record.def.filter);
        if !is_near || length < MIN_MOVE || obstacle.ignored || !meets {
            return None;
        }
        let mut placed = part.placed;
        placed.pose.position += offset;
        let blocks = |hit: &SurfaceHit| {
            obstacle.one_way.is_none_or(|side| {
                let gap = collide(&obstacle.placed, &placed, 0.0).separation;
                contact::blocks(false, side.dot(hit.normal), gap)
            })
        };
        let hit = query::cast_shape(&placed, direction, range, &obstacle.placed).filter(blocks)?;
        let closing = (-hit.normal.dot(direction)).max(1e-3);
        Some(Impact {
            hit: query_hit((obstacle.record, hit)).at(self.origin),
            part: part.record,
            obstacle: index,
            fraction: ((hit.distance - path.skin / closing) / length).clamp(0.0, 1.0),
            touch: hit.distance / length,
        })
    }

    fn obstacles_of(&mut self, body: BodyId) -> impl Iterator<Item = &mut Obstacle<'a>> {
        self.obstacles.iter_mut().filter(move |obstacle| obstacle.body.id == body)
    }

    fn parts_at(&self, pose: &Pose) -> impl Iterator<Item = Part<'a>> {
        self.parts.iter().map(move |&record| {
            let placed = Placed { shape: &record.def.shape, pose: *pose * record.def.pose() };
            Part { record, placed, bounds: placed.bounds() }
        })
    }
}

struct Part<'a> {
    record: &'a ColliderRecord,
    placed: Placed<'a>,
    bounds: Aabb,
}

/// The bounds of the colliders of `body`, if it were at `pose`.
pub fn bounds_of(store: &Store, body: &BodyRecord, pose: &Pose) -> Aabb {
    let parts = store.collider_defs(body).map(|part| part.shape.bounds(&(*pose * part.pose())));
    Aabb::of(parts.flat_map(|it| [it.min, it.max]).chain([pose.position]))
}

/// Where a step of `dt` will leave `body`, if it moves.
pub fn end_pose(body: &BodyRecord, dt: f32) -> Option<DPose> {
    // Following the tremor of a body that is settling would keep it awake.
    let is_settling =
        || body.is_dynamic() && body.spec.fastest_speed(&body.state.velocity) < 0.1 * SLEEP_SPEED;
    if body.spec.kind == BodyKind::Fixed || dt == 0.0 || is_settling() {
        return None;
    }
    Some(body.predicted_pose(dt)).filter(|end| *end != body.state.pose)
}

/// How far the part of a dynamic body that is nearest to `point` goes. Its spin counts only along
/// the normal there, as the surface of a rolling boulder goes round without getting anywhere.
fn loose_travel(
    body: &BodyRecord,
    (collider, origin): (&Placed<'_>, DVec3),
    point: Vec3,
    dt: f32,
) -> Vec3 {
    let Velocity { linear, angular } = body.state.velocity;
    let turns = angular.length() * body.spec.bounding_radius * dt > MIN_MOVE;
    let nearest = turns.then(|| query::closest_point(point, f32::MAX, collider)).flatten();
    let turning = nearest
        .map(|it| angular.cross(it.point + body.arm_to(origin)).project_onto_normalized(it.normal));
    (linear + turning.unwrap_or_default()) * dt
}

/// How far `point` goes if `body` takes it along to the pose `end`. A loose body that spins fast
/// takes nothing round with it, and only its centre counts.
pub fn travel_of(body: &BodyRecord, end: &DPose, point: DVec3) -> Vec3 {
    let (start, center) = (&body.state.pose, body.spec.mass.center);
    let spin = if body.is_dynamic() { body.state.velocity.angular.length() } else { 0.0 };
    let share = (2.0 - spin / MAX_CARRYING_SPIN).clamp(0.0, 1.0);
    let arm = center + (start.inverse_transform_point(point) - center) * share;
    start.travel_of(arm, end)
}
