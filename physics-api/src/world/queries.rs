//! Ray casts, shape casts, overlaps and closest points. The backend only lists candidates, and the
//! shared geometry gives the answer, so that every engine gives the same.

use std::cmp::Ordering;

use glam::{DVec3, Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::limits::MAX_WORLD_DISTANCE;
use physics_core::query::{self, SurfaceHit};
use physics_core::{Aabb, Error, Pose, Ray, Shape, Sweep};

use super::{ColliderRecord, FrontEnd, StandardFloats};
use crate::types::{Handle, check};
use crate::{Party, QueryHit, RayCrossing};

/// The radius of the first search for a closest point, in m.
const FIRST_RADIUS: f32 = 1.0;
/// No collider is farther than this from any point, in m.
const LAST_RADIUS: f32 = 8.0 * MAX_WORLD_DISTANCE;

/// A ray or a shape that is cast along a path. Its values have been checked.
pub(crate) trait Cast {
    fn sweep(&self) -> Sweep;

    fn hit(&self, target: &Placed<'_>, max_distance: f32) -> Option<SurfaceHit>;
}

impl Cast for Ray {
    #[inline]
    fn sweep(&self) -> Sweep {
        Sweep::new(*self, Vec3::ZERO)
    }

    #[inline]
    fn hit(&self, target: &Placed<'_>, max_distance: f32) -> Option<SurfaceHit> {
        query::cast_ray(&self.max_distance(max_distance), target)
    }
}

/// A convex shape whose origin follows a ray.
pub(crate) struct ShapeCast<'a> {
    start: Placed<'a>,
    path: Ray,
}

impl<'a> ShapeCast<'a> {
    /// The cast as seen from the start of its `path`.
    pub fn checked(shape: &'a Shape, rotation: Quat, path: Ray) -> Result<Self, Error> {
        check::shape(shape)?;
        check::volume(shape, "convex to be cast")?;
        let (_, path) = split(check::ray(path)?);
        let pose = Pose::new(path.origin, check::rotation("rotation", rotation)?);
        Ok(Self { start: Placed { shape, pose }, path })
    }
}

impl Cast for ShapeCast<'_> {
    fn sweep(&self) -> Sweep {
        let bounds = self.start.bounds();
        let path = Ray::new(bounds.center(), self.path.direction);
        Sweep::new(path.max_distance(self.path.max_distance), bounds.half_size().map(padded))
    }

    fn hit(&self, target: &Placed<'_>, max_distance: f32) -> Option<SurfaceHit> {
        query::cast_shape(&self.start, self.path.direction, max_distance, target)
    }
}

/// A ray's start, and the ray as seen from there.
#[inline]
pub(crate) fn split(mut ray: Ray) -> (Vec3, Ray) {
    (std::mem::take(&mut ray.origin), ray)
}

/// A length with room for rounding, so that no engine's search drops a tie or a bare touch.
#[inline]
fn padded(length: f32) -> f32 {
    length * (1.0 + 1e-5) + 1e-4
}

/// A hit that may be the answer.
type Candidate<'a> = (&'a ColliderRecord, SurfaceHit);

#[inline]
fn is_nearer(candidate: &Candidate<'_>, nearest: &Option<Candidate<'_>>) -> bool {
    let rank = |(collider, hit): &Candidate<'_>| (hit.distance, collider.id);
    nearest.as_ref().is_none_or(|nearest| rank(candidate) < rank(nearest))
}

fn hit_order(one: &QueryHit, other: &QueryHit) -> Ordering {
    one.distance.total_cmp(&other.distance).then(one.collider.cmp(&other.collider))
}

/// The colliders that `accepts` selects from a world whose engine works.
pub(crate) struct Query<'a, F> {
    pub front: &'a FrontEnd,
    pub _floats: StandardFloats,
    /// Where its rays, shapes and hits are seen from. It should be near them.
    pub origin: DVec3,
    /// Whether sensors are candidates too.
    pub sensors: bool,
    pub accepts: F,
}

impl<'a, F: Fn(&'a ColliderRecord) -> bool> Query<'a, F> {
    pub fn solids(front: &'a FrontEnd, origin: DVec3, accepts: F) -> Self {
        Self { _floats: StandardFloats::enter(), front, origin, sensors: false, accepts }
    }

    /// A hit as the game sees it.
    #[inline]
    pub fn for_game(&self, hit: QueryHit) -> QueryHit {
        hit.at(self.origin).seen_from(self.front.store.origin)
    }

    pub fn first_hit(&self, cast: &impl Cast) -> Option<QueryHit> {
        let mut nearest = None;
        self.hits_along(cast, |candidate| {
            if is_nearer(&candidate, &nearest) {
                nearest = Some(candidate);
            }
            padded(candidate.1.distance)
        });
        nearest.map(query_hit)
    }

    pub fn any_hit(&self, cast: &impl Cast) -> bool {
        let mut any = false;
        self.hits_along(cast, |_| {
            any = true;
            0.0
        });
        any
    }

    /// Unlike the others, it gives the hits [as the game sees them](Self::for_game).
    pub fn all_hits(&self, cast: &impl Cast, hits: &mut Vec<QueryHit>) {
        hits.clear();
        self.hits_along(cast, |candidate| {
            hits.push(self.for_game(query_hit(candidate)));
            f32::MAX
        });
        hits.sort_unstable_by(hit_order);
    }

    /// Likewise, every entry and exit.
    pub fn crossings(&self, ray: &Ray, crossings: &mut Vec<RayCrossing>) {
        crossings.clear();
        self.colliders_along(&ray.sweep(), |collider, max_distance| {
            let placed = self.front.store.placed(collider, self.origin);
            query::cast_ray_through(ray, &placed, |hit, is_exit| {
                crossings
                    .push(RayCrossing { hit: self.for_game(query_hit((collider, hit))), is_exit });
            });
            max_distance
        });
        // The sort is stable, because one collider's crossings may be at one distance.
        crossings.sort_by(|one, other| hit_order(&one.hit, &other.hit));
    }

    /// What overlaps a shape at its origin.
    pub fn overlapping(&self, shape: &Shape, rotation: Quat, found: &mut Vec<Party>) {
        let (store, placed) =
            (&self.front.store, Placed { shape, pose: Pose::new(Vec3::ZERO, rotation) });
        found.clear();
        self.colliders_in(&placed.bounds().grown(padded(0.0)), |collider| {
            if query::overlaps(&store.placed(collider, self.origin), &placed, 0.0) {
                found.push(store.party(collider.id.dense()));
            }
        });
        found.sort_unstable_by_key(|party| party.collider);
    }

    /// Searches ever larger boxes, until one is sure to hold the collider that is nearest to its origin.
    pub fn closest_point(&self, max_distance: f32) -> Option<QueryHit> {
        let (mut nearest, mut radius) = (None::<Candidate<'_>>, FIRST_RADIUS);
        loop {
            radius = radius.min(max_distance);
            self.colliders_in(&Aabb::around(Vec3::ZERO, Vec3::splat(padded(radius))), |collider| {
                let limit = nearest.map_or(radius, |(_, hit)| hit.distance.max(0.0));
                let placed = self.front.store.placed(collider, self.origin);
                if let Some(hit) = query::closest_point(Vec3::ZERO, limit, &placed)
                    && is_nearer(&(collider, hit), &nearest)
                {
                    nearest = Some((collider, hit));
                }
            });
            if nearest.is_some() || radius >= max_distance.min(LAST_RADIUS) {
                return nearest.map(query_hit);
            }
            radius *= 2.0;
        }
    }

    /// Gives `take` each hit, in any order. `take` returns the distance to search on to.
    #[inline]
    fn hits_along(&self, cast: &impl Cast, mut take: impl FnMut(Candidate<'a>) -> f32) {
        self.colliders_along(&cast.sweep(), |collider, max_distance| {
            let hit = cast.hit(&self.front.store.placed(collider, self.origin), max_distance);
            hit.map_or(max_distance, |hit| take((collider, hit)))
        });
    }

    /// Visits at least the accepted colliders along `sweep`, in any order. `take` gets the distance
    /// that is still searched, and returns that or a lesser one.
    #[inline]
    fn colliders_along(&self, sweep: &Sweep, mut take: impl FnMut(&'a ColliderRecord, f32) -> f32) {
        let (store, sweep) = (&self.front.store, sweep.at(self.origin));
        let mut max_distance = sweep.ray.max_distance;
        let mut visit = |index| {
            let collider = &store.colliders[index];
            if (self.accepts)(collider) {
                max_distance = max_distance.min(take(collider, max_distance));
            }
            max_distance
        };
        store.backend.colliders_along(&sweep, &mut visit);
        if self.sensors {
            self.front.sensors.tree.along(&sweep, visit);
        }
    }

    /// Visits at least the accepted colliders in `bounds`, in any order.
    fn colliders_in(&self, bounds: &Aabb, mut take: impl FnMut(&'a ColliderRecord)) {
        let (store, bounds) = (&self.front.store, &bounds.at(self.origin));
        let mut visit = |index| {
            let collider = &store.colliders[index];
            if (self.accepts)(collider) {
                take(collider);
            }
        };
        store.backend.colliders_in(bounds, &mut visit);
        if self.sensors {
            self.front.sensors.tree.overlapping(bounds, visit);
        }
    }
}

#[inline]
pub(crate) fn query_hit((collider, hit): Candidate<'_>) -> QueryHit {
    let SurfaceHit { distance, point, normal, triangle, .. } = hit;
    let def = &collider.def;
    let material_index =
        triangle.and_then(|triangle| def.material_indices().get(triangle as usize).copied());
    QueryHit {
        body: collider.body,
        collider: collider.id,
        distance,
        point,
        normal,
        triangle,
        material: material_index.map_or(def.material, |index| def.palette[usize::from(index)]),
        material_index,
    }
}
