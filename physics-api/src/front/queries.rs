//! Queries. The backend finds what is near, and the shared geometry gives the answer, so that
//! every engine gives the same.

use glam::{Quat, Vec3};
use physics_core::collide::Placed;
use physics_core::limits::MAX_DISTANCE;
use physics_core::query::{self, SurfaceHit};
use physics_core::{Aabb, Error, Pose, Ray, Shape, Sweep};

use super::{ColliderRecord, FrontEnd};
use crate::handle::Handle;
use crate::{ColliderRef, Party, QueryFilter, QueryHit, check};

/// The first search for a closest point reaches this far, in m.
const FIRST_REACH: f32 = 1.0;
/// No collider is farther than this from any point, in m.
const LAST_REACH: f32 = 8.0 * MAX_DISTANCE;

/// Something that moves along a path, with checked values.
pub(crate) trait Cast {
    fn sweep(&self) -> Sweep;

    /// Where it meets `target` within `reach`.
    fn meet(&self, target: &Placed<'_>, reach: f32) -> Option<SurfaceHit>;
}

impl Cast for Ray {
    #[inline]
    fn sweep(&self) -> Sweep {
        Sweep::new(*self, Vec3::ZERO)
    }

    #[inline]
    fn meet(&self, target: &Placed<'_>, reach: f32) -> Option<SurfaceHit> {
        query::cast_ray(&self.max_distance(reach), target)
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
        Sweep::new(path.max_distance(self.path.max_distance), bounds.half_size().map(loosened))
    }

    fn meet(&self, target: &Placed<'_>, reach: f32) -> Option<SurfaceHit> {
        query::cast_shape(&self.start, self.path.direction, reach, target)
    }
}

/// A length with room for rounding, so that no engine's search drops a tie or a bare touch.
#[inline]
fn loosened(length: f32) -> f32 {
    length * (1.0 + 1e-5) + 1e-4
}

/// A hit before it is known to be the answer.
type Found<'a> = (&'a ColliderRecord, SurfaceHit);

#[inline]
fn is_nearer(found: &Found<'_>, nearest: &Option<Found<'_>>) -> bool {
    let rank = |(collider, hit): &Found<'_>| (hit.distance, collider.id);
    nearest.as_ref().is_none_or(|nearest| rank(found) < rank(nearest))
}

impl FrontEnd {
    pub fn first_hit(
        &self,
        cast: &impl Cast,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        self.check_query(filter)?;
        let mut nearest = None;
        self.hits_along(cast, filter, |found| {
            if is_nearer(&found, &nearest) {
                nearest = Some(found);
            }
            loosened(found.1.distance)
        });
        Ok(nearest.map(query_hit))
    }

    pub fn any_hit(&self, cast: &impl Cast, filter: &QueryFilter<'_>) -> Result<bool, Error> {
        self.check_query(filter)?;
        let mut any = false;
        self.hits_along(cast, filter, |_| {
            any = true;
            0.0
        });
        Ok(any)
    }

    pub fn all_hits(
        &self,
        cast: &impl Cast,
        filter: &QueryFilter<'_>,
        hits: &mut Vec<QueryHit>,
    ) -> Result<(), Error> {
        self.check_query(filter)?;
        hits.clear();
        self.hits_along(cast, filter, |found| {
            hits.push(query_hit(found));
            f32::MAX
        });
        hits.sort_unstable_by(|one, other| {
            one.distance.total_cmp(&other.distance).then(one.collider.cmp(&other.collider))
        });
        Ok(())
    }

    /// Lists what overlaps `guest`, which has checked values.
    pub fn overlapping(
        &self,
        guest: &Placed<'_>,
        filter: &QueryFilter<'_>,
        found: &mut Vec<Party>,
    ) -> Result<(), Error> {
        self.check_query(filter)?;
        found.clear();
        self.seen_in(&guest.bounds().grown(loosened(0.0)), filter, |collider| {
            if query::overlaps(&self.placed(collider), guest, 0.0) {
                found.push(self.party(collider.id.dense()));
            }
        });
        found.sort_unstable_by_key(|party| party.collider);
        Ok(())
    }

    /// Searches ever larger boxes, until one is sure to hold the nearest collider.
    pub fn closest_point(
        &self,
        point: Vec3,
        max_distance: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<QueryHit>, Error> {
        check::point("point", point)?;
        let max_distance = check::range("max_distance", max_distance, 0.0, f32::MAX)?;
        self.check_query(filter)?;
        let (mut nearest, mut reach) = (None::<Found<'_>>, FIRST_REACH);
        loop {
            reach = reach.min(max_distance);
            self.seen_in(&Aabb::around(point, Vec3::splat(loosened(reach))), filter, |collider| {
                let limit = nearest.map_or(reach, |(_, hit)| hit.distance.max(0.0));
                if let Some(hit) = query::closest_point(point, limit, &self.placed(collider))
                    && is_nearer(&(collider, hit), &nearest)
                {
                    nearest = Some((collider, hit));
                }
            });
            if nearest.is_some() || reach >= max_distance.min(LAST_REACH) {
                return Ok(nearest.map(query_hit));
            }
            reach *= 2.0;
        }
    }

    #[inline]
    fn check_query(&self, filter: &QueryFilter<'_>) -> Result<(), Error> {
        filter.excluded()?.try_for_each(|body| self.bodies.resolve(body).map(drop))?;
        self.check_working()
    }

    /// Gives `take` the hits that `filter` sees, in any order. It returns how far to search on.
    #[inline]
    fn hits_along<'a>(
        &'a self,
        cast: &impl Cast,
        filter: &QueryFilter<'_>,
        mut take: impl FnMut(Found<'a>) -> f32,
    ) {
        let sweep = cast.sweep();
        let mut reach = sweep.ray.max_distance;
        let mut visit = |index| {
            let collider = &self.colliders[index];
            if filter.accepts(ColliderRef::of(self, collider))
                && let Some(hit) = cast.meet(&self.placed(collider), reach)
            {
                reach = reach.min(take((collider, hit)));
            }
            reach
        };
        self.backend.colliders_along(&sweep, &mut visit);
        if filter.sensors {
            self.sensors.along(&sweep, visit);
        }
    }

    /// Visits at least the colliders in `bounds` that `filter` sees, in any order.
    fn seen_in<'a>(
        &'a self,
        bounds: &Aabb,
        filter: &QueryFilter<'_>,
        mut take: impl FnMut(&'a ColliderRecord),
    ) {
        let mut visit = |index| {
            let collider = &self.colliders[index];
            if filter.accepts(ColliderRef::of(self, collider)) {
                take(collider);
            }
        };
        self.backend.colliders_in(bounds, &mut visit);
        if filter.sensors {
            self.sensors.overlapping(bounds, visit);
        }
    }
}

#[inline]
pub(crate) fn query_hit((collider, hit): Found<'_>) -> QueryHit {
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
