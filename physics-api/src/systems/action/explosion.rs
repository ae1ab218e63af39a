//! A blast.

use glam::{DVec3, Quat, Vec3};
use physics_core::limits::{MAX_SIZE, MAX_SPEED, MIN_SIZE};
use physics_core::{BodyIndex, BodyKind, Error, Filter, Ray, Shape, query};

use super::silhouette;
use crate::types::{Handle, check};
use crate::world::queries::Query;
use crate::world::{BodyRecord, FrontEnd};

/// A blast that throws dynamic bodies and characters away from its centre.
///
/// Each is struck at its nearest point. The impulse is in proportion to the area that it shows from
/// there, however many colliders it has, and falls evenly to zero at the radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
#[cfg_attr(feature = "save", derive(serde::Serialize))]
pub struct Explosion {
    /// In the world.
    pub center: Vec3,
    /// In m.
    pub radius: f32,
    /// At the centre, in N·s for each m². A negative one pulls inwards.
    pub impulse: f32,
    /// It reaches what a collider with this filter would meet. The default is everything.
    pub filter: Filter,
    /// Whether fixed bodies shelter what is behind them. The default is that they do not.
    pub sheltering: bool,
}

impl Explosion {
    /// A blast that reaches through walls.
    pub fn new(center: Vec3, radius: f32, impulse: f32) -> Self {
        Self { center, radius, impulse, filter: Filter::ALL, sheltering: false }
    }

    crate::types::builders! {
        /// Sets what it reaches.
        filter: Filter,
        /// Sets whether fixed bodies give shelter.
        sheltering: bool,
    }

    /// Each body that it strikes, with the impulse and where that acts.
    pub(crate) fn impulses(
        &self,
        front: &FrontEnd,
    ) -> Result<Vec<(BodyIndex, Vec3, DVec3)>, Error> {
        let origin = front.store.locate("center", self.center)?;
        let radius = check::range("radius", self.radius, MIN_SIZE, MAX_SIZE)?;
        check::range("impulse", self.impulse, -1e9, 1e9)?;
        let mut caught = Vec::new();
        let query = Query::solids(front, origin, |collider| self.filter.meets(collider.def.filter));
        query.overlapping(&Shape::sphere(radius), Quat::IDENTITY, &mut caught);
        caught.sort_unstable_by_key(|party| party.body);
        caught.dedup_by_key(|party| party.body);
        let bodies = caught.iter().map(|party| &front.store.bodies[party.body.dense()]);
        let movable = bodies.filter(|body| body.is_dynamic() || body.is_pushable());
        Ok(movable.filter_map(|body| self.strike(front, origin, body)).collect())
    }

    /// All is seen from `origin`, which is the blast's centre.
    fn strike(
        &self,
        front: &FrontEnd,
        origin: DVec3,
        body: &BodyRecord,
    ) -> Option<(BodyIndex, Vec3, DVec3)> {
        let (store, center, radius) = (&front.store, Vec3::ZERO, self.radius);
        let colliders = body.colliders.iter().map(|id| &store.colliders[id.dense()]);
        let solids = colliders.filter(|it| !it.def.sensor && self.filter.meets(it.def.filter));
        let shapes = Vec::from_iter(solids.map(|collider| store.placed(collider, origin)));
        let points = shapes.iter().filter_map(|shape| query::closest_point(center, radius, shape));
        let nearest = points.min_by(|one, other| one.distance.total_cmp(&other.distance))?;
        let distance = nearest.distance.max(0.0);
        // From inside, the way to the nearest point leads out of the body and not into it.
        let (direction, point) = if distance > 0.0 {
            (-nearest.normal, nearest.point)
        } else {
            ((-body.arm_to(origin)).normalize_or(Vec3::Y), center)
        };

        let walls = Query::solids(front, origin, |other| {
            self.filter.meets(other.def.filter)
                && store.bodies[other.body.dense()].spec.kind == BodyKind::Fixed
        });
        let path = Ray::new(center + direction * MIN_SIZE, direction);
        let path = path.max_distance(distance - 2.0 * MIN_SIZE);
        if self.sheltering && path.max_distance > 0.0 && walls.any_hit(&path) {
            return None;
        }
        let area = silhouette::area(&shapes, center, direction, radius);
        let impulse = self.impulse * area * (1.0 - distance / radius);
        let most = 0.01 * MAX_SPEED * body.spec.mass.mass;
        Some((body.id.dense(), direction * impulse.clamp(-most, most), origin + point.as_dvec3()))
    }
}
