//! Ray casts, shape casts, overlaps and closest points. The backend only lists candidates, and the
//! shared geometry gives the answer, so that every engine gives the same.

use glam::{Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::limits::MAX_DISTANCE;
use physics_core::query::{self, SurfaceHit};
use physics_core::{Aabb, Error, Pose, Ray, Shape, Sweep};

use super::{ColliderRecord, FrontEnd, StandardFloats};
use crate::types::{Handle, check};
use crate::{Party, QueryHit};

/// The radius of the first search for a closest point, in m.
const FIRST_RADIUS: f32 = 1.0;
/// No collider is farther than this from any point, in m.
const LAST_RADIUS: f32 = 8.0 * MAX_DISTANCE;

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
    pub fn checked(shape: &'a Shape, rotation: Quat, path: Ray) -> Result<Self, Error> {
        check::shape(shape)?;
        check::volume(shape, "convex to be cast")?;
        let path = check::ray(path)?;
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

/// The colliders that `accepts` selects from a world whose engine works.
pub(crate) struct Query<'a, F> {
    pub front: &'a FrontEnd,
    pub _floats: StandardFloats,
    /// Whether sensors are candidates too.
    pub sensors: bool,
    pub accepts: F,
}

impl<'a, F: Fn(&'a ColliderRecord) -> bool> Query<'a, F> {
    pub fn solids(front: &'a FrontEnd, accepts: F) -> Self {
        Self { _floats: StandardFloats::enter(), front, sensors: false, accepts }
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

    pub fn all_hits(&self, cast: &impl Cast, hits: &mut Vec<QueryHit>) {
        hits.clear();
        self.hits_along(cast, |candidate| {
            hits.push(query_hit(candidate));
            f32::MAX
        });
        hits.sort_unstable_by(|one, other| {
            one.distance.total_cmp(&other.distance).then(one.collider.cmp(&other.collider))
        });
    }

    pub fn overlapping(&self, shape: &Shape, pose: Pose, found: &mut Vec<Party>) {
        let (store, placed) = (&self.front.store, Placed { shape, pose });
        found.clear();
        self.colliders_in(&placed.bounds().grown(padded(0.0)), |collider| {
            if query::overlaps(&store.placed(collider), &placed, 0.0) {
                found.push(store.party(collider.id.dense()));
            }
        });
        found.sort_unstable_by_key(|party| party.collider);
    }

    /// Searches ever larger boxes, until one is sure to hold the nearest collider.
    pub fn closest_point(&self, point: Vec3, max_distance: f32) -> Option<QueryHit> {
        let (mut nearest, mut radius) = (None::<Candidate<'_>>, FIRST_RADIUS);
        loop {
            radius = radius.min(max_distance);
            self.colliders_in(&Aabb::around(point, Vec3::splat(padded(radius))), |collider| {
                let limit = nearest.map_or(radius, |(_, hit)| hit.distance.max(0.0));
                let placed = self.front.store.placed(collider);
                if let Some(hit) = query::closest_point(point, limit, &placed)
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
        let (store, sweep) = (&self.front.store, cast.sweep());
        let mut max_distance = sweep.ray.max_distance;
        let mut visit = |index| {
            let collider = &store.colliders[index];
            if (self.accepts)(collider)
                && let Some(hit) = cast.hit(&store.placed(collider), max_distance)
            {
                max_distance = max_distance.min(take((collider, hit)));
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
        let store = &self.front.store;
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
